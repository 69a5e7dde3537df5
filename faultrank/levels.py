"""What differs between methods, classes, files and modules when they are ranked and explained."""

from typing import NamedTuple

from predictor.tables.table import Level


class LevelTraits(NamedTuple):
    """How the rows of one level are scored, compared with their siblings and related to other code."""

    scored_at: Level  # the level of the rows that a bundled model scores, and whose scores add up to this level's
    sibling_group: Level | None  # rows in the same file or module are siblings; with None, all rows are
    related_at: Level  # the level at which the history of nearby code and of used code is counted
    file_history_at: Level  # the level whose history is read for a metric such as "fixes in its file"


TRAITS: dict[Level, LevelTraits] = {
    "method": LevelTraits(scored_at="method", sibling_group="file", related_at="file", file_history_at="file"),
    "class": LevelTraits(scored_at="class", sibling_group="module", related_at="class", file_history_at="class"),
    "file": LevelTraits(scored_at="file", sibling_group="module", related_at="file", file_history_at="file"),
    "module": LevelTraits(scored_at="file", sibling_group=None, related_at="file", file_history_at="module"),
}
