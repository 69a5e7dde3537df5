"""Recognises from a column's name whether it holds an identifier, a fault label, the size or a metric."""

import re
from collections.abc import Collection, Iterable

from predictor.tables.sheets import fold

# Column names as `fold` normalises them, the most preferred first.
LEVEL_NAMES = {
    "method": ("method", "methodname", "function", "functionname"),
    "class": ("class", "classname"),
    "file": ("file", "filename", "filepath", "path", "sourcefile"),
    "module": ("module", "modulename", "component", "package", "directory", "folder"),
}
CODE_LINE_NAMES = ("sloc", "countlinecode", "loc", "loctotal", "nloc", "ncloc", "linesofcode", "numberoflinesofcode")
SIZE_NAMES = (*CODE_LINE_NAMES, "codelines", "tloc", "locexecutable", "kloc", "size", "countline", "lines")
LABEL_NAMES = (
    *("realbugcount", "realbug", "faults", "faultcount", "bugs", "bugcount", "bug", "defects", "defectcount"),
    *("numberofbugs", "fault", "faulty", "defect", "defective", "isdefective", "buggy", "isbuggy", "label", "post"),
)
# Names that mean the fault label only if the column holds yes and no.
FLAG_LABEL_NAMES = ("class", "target", "outcome", "y", "problems")

_IDENTIFIER = re.compile(
    r"|id|index|row|no|nr|key|name|version|release|revision|project|language|role|parse|problem|rank|score|year|date|timestamp"
    r"|(start|end|first|last)?line(number|no)?|(file|class|module|method|row|commit)(id|no|number)|unnamed\d+"
)
_OUTCOME = re.compile(r"(?<!de)bug|defect|(?<!de)fault|failure|postrelease|^(label|post|errorcount|errordensity)$")
# Halstead's estimate of bugs and counts of earlier faults are known beforehand, so they are metrics.
_KNOWN_BEFORE_RELEASE = re.compile(r"halstead|until|prior(?!it)|previous|^prev|^past|earlier|before|prerelease")


def is_identifier(name: str) -> bool:
    """Returns whether a column's name shows that it identifies rows (an id, path or version) and is not a metric."""
    folded = fold(name.partition(" (column ")[0])
    return bool(_IDENTIFIER.fullmatch(folded)) or any(folded in names for names in LEVEL_NAMES.values())


def is_outcome(name: str) -> bool:
    """Returns whether a column's name shows that it holds the faults to predict, such as `bugs` or `defective`.

    Counts that are known beforehand, such as `previous_bugs`, do not count.
    """
    return bool(_OUTCOME.search(fold(name))) and not _KNOWN_BEFORE_RELEASE.search(fold(name))


def resembles_label(name: str, label: str) -> bool:
    """Returns whether a column seems to count the same thing as the label, like `major_incidents` and `incidents`."""
    stem = re.sub(r"^(has|is|num(berof)?)|(s|count)$", "", fold(label))
    is_named = re.search(f"(?<!de){re.escape(stem)}", fold(name))  # "default" must not match "fault"
    return len(stem) > 3 and bool(is_named) and not _KNOWN_BEFORE_RELEASE.search(fold(name))


def find(wanted: Iterable[str], columns: Collection[str]) -> str | None:
    """Returns the column that matches the earliest of the `wanted` names, ignoring case and punctuation, or None.

    The result is spelled as in `columns`.
    """
    for name in wanted:
        if name in columns:
            return name
        if match := next((column for column in columns if fold(column) == fold(name)), None):
            return match
    return None


def listed(names: Iterable[str], most: int = 8) -> str:
    """Joins names for a message, as in "a, b and c". A long list is cut after `most` names, with "and N more"."""
    everything = list(names)
    if len(everything) > most + 1:
        return f"{', '.join(everything[:most])} and {len(everything) - most:,} more"
    return " and ".join(filter(None, [", ".join(everything[:-1]), *everything[-1:]]))
