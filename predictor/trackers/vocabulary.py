"""The trackers' words for columns, values and months, in every language that is known."""

from functools import cache

from grammars import load
from predictor.tables.sheets import fold


@cache
def column_names() -> dict[str, list[str]]:
    """For each part of a report, the best first. A translated key must come before the English "id"."""
    names = {}
    for part, english in load("trackers")["columns"].items():
        other = [name for words in load("tracker_languages").values() for name in words["columns"].get(part, ())]
        names[part] = [*other, *english] if part == "id" else [*english, *other]
    return names


@cache
def value_meanings() -> dict[str, str]:
    sections = [words["values"] for words in (*load("tracker_languages").values(), load("trackers"))]
    return {fold(value): meaning for section in sections for meaning, values in section.items() for value in values}


@cache
def label_meanings() -> dict[str, str]:
    return {fold(value): meaning for meaning, values in load("trackers")["labels"].items() for value in values}


@cache
def month_starts() -> dict[str, int]:
    tables = [words.get("months", {}) for words in (load("trackers"), *load("tracker_languages").values())]
    return {start: month for table in tables for start, month in table.items()}
