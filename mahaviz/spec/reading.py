"""The settings that correct how a file is read. A field's name is also its query key."""

from dataclasses import dataclass

from mahaviz.spec.fields import Choice, Number, Settings, Text, setting

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}


@dataclass(frozen=True)
class ReadOptions(Settings):
    """Corrections to how a file is read. None means: work it out from the file."""

    encoding: str | None = setting(None, Text(), "such as utf-8, cp949 or shift_jis", "NAME")
    separator: str | None = setting(None, Choice(SEPARATORS), "what parts the cells of a line")
    decimal: str | None = setting(None, Choice(("point", "comma")), "the decimal mark")
    # The line or sheet row of the column names, from 1; 0 says that there is none.
    header_row: int | None = setting(
        None,
        Number(0, 10_000, whole=True),
        "the line of the column names, from 1; 0 if there is none",
        "N",
    )
    sheet: str | None = setting(None, Text(), "the sheet of a workbook", "NAME")
    missing_codes: str | None = setting(
        None,
        Choice(("missing", "numbers")),
        "what codes such as -99 and 999 are (default: missing under the adaptive model only)",
    )
