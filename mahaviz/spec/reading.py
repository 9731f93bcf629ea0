"""The settings that correct how a file is read. A field's name is also its query key."""

from dataclasses import dataclass

from mahaviz.spec.fields import Choice, Number, Settings, Switch, Text, setting

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
_LINE = Number(1, 10**12, whole=True)


@dataclass(frozen=True)
class ReadOptions(Settings):
    """Corrections to how a file is read. None means: work it out from the file."""

    encoding: str | None = setting(None, Text(), "such as utf-8, cp949 or shift_jis", "NAME")
    separator: str | None = setting(None, Choice(SEPARATORS), "what separates the cells of a line")
    decimal: str | None = setting(None, Choice(("point", "comma")), "the decimal mark")
    # The line or sheet row of the column names, from 1; 0 says that there is none.
    header_row: int | None = setting(
        None,
        Number(0, 10_000, whole=True),
        "the line of the column names, from 1; 0 if there is none",
        "N",
    )
    header_rows: int | None = setting(
        None, Number(1, 5, whole=True), "the number of lines that make up the names", "N"
    )
    first_row: int | None = setting(None, _LINE, "the line of the first row of data", "N")
    last_row: int | None = setting(None, _LINE, "the line of the last row of data", "N")
    totals: str | None = setting(
        None, Choice(("skip", "keep")), "what to do with rows that sum up others (default: skip)"
    )
    transpose: bool = setting(False, Switch(), "take the file's columns as rows")
    sheet: str | None = setting(None, Text(), "the sheet of a workbook", "NAME")
    suffixes: str | None = setting(
        None, Choice(("numbers", "text")), "what cells such as 1.2M are (default: numbers)"
    )
    durations: str | None = setting(
        None,
        Choice(("seconds", "text")),
        "what cells such as 1:06:35 are (default: seconds, but for times of day)",
    )
    ratings: str | None = setting(
        None, Choice(("numbers", "text")), "what words such as Agree are (default: numbers)"
    )
    detection_limits: str | None = setting(
        None,
        Choice(("half", "limit", "missing")),
        "what a cell such as <0.1 is (default: half its limit)",
    )
    missing_codes: str | None = setting(
        None,
        Choice(("missing", "numbers")),
        "what codes such as -99 and 999 are (default: missing)",
    )
    date_order: str | None = setting(
        None,
        Choice(("day_first", "month_first", "year_first")),
        "how a date such as 05/01/26 is written",
    )
