"""Settings written as the flags of the command line."""

import csv
import io


def flag_of(setting: str) -> str:
    return "--" + setting.removeprefix("search_").replace("_", "-")


def flag_words(setting: str, value: object) -> list[str]:
    """The words that give a setting its value. None is quoted for a shell yet."""
    flag = flag_of(setting)
    if value is True:
        return [flag]
    if isinstance(value, tuple | list):
        line = io.StringIO()
        csv.writer(line).writerow(value)
        value = line.getvalue().removesuffix("\r\n")
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return [f"{flag}={text}"] if text.startswith("-") else [flag, text]
