"""What differs between methods, classes, files and modules when they are ranked and explained."""

from typing import NamedTuple

from extractor.levels import Level


class LevelTraits(NamedTuple):
    """How the rows of one level are scored, compared with their siblings and related to other code."""

    scored_at: Level  # the level of the rows that a bundled model scores, and whose scores add up to this level's
    sibling_group: Level | None  # rows in the same file or module are siblings; with None, all rows are
    related_at: Level  # the level at which the history of nearby code and of used code is counted
    file_history_at: Level  # the level whose history is read for a metric such as "fixes in its file"
    is_inside_file: bool  # True if a row has a name and a line in a file; False if it is known by its path


TRAITS: dict[Level, LevelTraits] = {
    "method": LevelTraits("method", "file", related_at="file", file_history_at="file", is_inside_file=True),
    "class": LevelTraits("class", "module", related_at="class", file_history_at="class", is_inside_file=True),
    "file": LevelTraits("file", "module", related_at="file", file_history_at="file", is_inside_file=False),
    "module": LevelTraits("file", None, related_at="file", file_history_at="module", is_inside_file=False),
}
