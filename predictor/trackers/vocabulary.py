"""The trackers' words for columns, values and months, in every language that is known."""

from collections.abc import Iterator, Sequence
from functools import cache

from grammars import load
from predictor.tables.sheets import fold


class Vocabulary:
    """The column names and field values that are recognised in one export: in English and its header's language.

    Languages are kept apart because one's name for the summary can be another's name for the category.
    """

    def __init__(self, header: Sequence[str]) -> None:
        languages = _languages_of({fold(name) for name in header})
        self.columns = _column_names(languages)
        own = _meanings("values", languages)
        # An administrator names the types and statuses, so they need not be in the language of the header.
        self.values = _values_in_all_languages() | own
        # A label such as "double" or "fel" must not be read in a language that the project does not use.
        self.labels = {word: meaning for word, meaning in self.values.items() if word in own or not word.isascii()}
        self.links = _meanings("links", languages)
        self.reproducibility = {fold(word): value for value, word in _words("reproducibility", languages)}


@cache
def all_column_names() -> dict[str, list[str]]:
    """Returns the column names of each report field in every known language. They are used to find a header."""
    return _column_names(tuple(load("tracker_languages")))


@cache
def words_for_duplicate() -> frozenset[str]:
    """Returns the words for "duplicate" and "duplicate of" in every known language, in lower case."""
    languages = tuple(load("tracker_languages"))
    words = [*_english("values"), *_words("values", languages), *_words("links", languages)]
    return frozenset(word.lower().rstrip(":") for meaning, word in words if meaning in ("duplicate", "duplicate_of"))


@cache
def label_meanings() -> dict[str, str]:
    """Returns the meaning of each recognised English issue label, keyed by the normalised label."""
    return {fold(word): meaning for meaning, word in _english("labels")}


def is_surely_fixed(resolution: str) -> bool:
    """Returns whether a resolution shows a fix, unlike "Done", which a cancelled report may have too."""
    return fold(resolution) in map(fold, load("trackers")["surely_fixed"])


@cache
def month_starts() -> dict[str, int]:
    """Returns the month's number for the first letters of each month's name, in every known language."""
    calendars = [sources["calendar"] for sources in load("tracker_languages").values() if "calendar" in sources]
    return {start: month for table in (load("trackers"), *calendars) for start, month in table["months"].items()}


def _languages_of(header: set[str]) -> tuple[str, ...]:
    """Finds the languages that name the most columns. One foreign word in an English header is a custom field."""
    counts = {language: len(header & _folded_columns(language)) for language in load("tracker_languages")}
    english = {part for part, name in _english("columns") if fold(name) in header}
    needed = max(*counts.values(), 2 if "summary" in english else 1)
    return tuple(language for language, count in counts.items() if count == needed)


@cache
def _folded_columns(language: str) -> frozenset[str]:
    return frozenset(fold(name) for _, name in _words("columns", [language]))


@cache
def _column_names(languages: tuple[str, ...]) -> dict[str, list[str]]:
    """Lists the best name first. A translated key must come before the English "id"."""
    names = {}
    for part, english in load("trackers")["columns"].items():
        other = [name for each, name in _words("columns", languages) if each == part]
        names[part] = [*other, *english] if part == "id" else [*english, *other]
    return names


@cache
def _meanings(table: str, languages: tuple[str, ...]) -> dict[str, str]:
    return _by_word([*_words(table, languages), *_english(table)])


@cache
def _values_in_all_languages() -> dict[str, str]:
    """Returns the values of all languages, except MantisBT's, which are always in the language of the header."""
    return _by_word(list(_words("values", tuple(load("tracker_languages")), without="mantis")))


def _by_word(words: list[tuple[str, str]]) -> dict[str, str]:
    """Maps each word to its meaning. A word for both the status "resolved" and the resolution "fixed" means fixed."""
    return {fold(word): meaning for meaning, word in sorted(words, key=lambda pair: pair[0] != "neutral")}


def _english(table: str) -> Iterator[tuple[str, str]]:
    return ((key, word) for key, words in load("trackers")[table].items() for word in words)


def _words(table: str, languages: Sequence[str], without: str = "") -> Iterator[tuple[str, str]]:
    """Yields each key of a table with each of its words in these languages."""
    for language in languages:
        for source, tables in load("tracker_languages")[language].items():
            if source != without:
                yield from ((key, word) for key, words in tables.get(table, {}).items() for word in words)
