"""Finds the line of today's file that stands for an edit, also where the edit only deleted code."""

from extractor.diffing.difference import Difference


def first_changed_line(difference: Difference) -> int:
    """Returns the first line that was added, or else the place of the first that was deleted."""
    return difference.added[0] if difference.added else place_of_deleted_line(difference, difference.deleted[0])


def place_of_deleted_line(difference: Difference, line: int) -> int:
    """Returns the line of today's file that is about where a deleted line was."""
    before, after = difference.before, difference.after
    if not (before and after and after.tokens):
        return line if after is None else max(after.entity.line, 1)
    old, new = (sorted({token.line for token in part.tokens}) for part in (before, after))
    deleted, added = set(difference.deleted), set(difference.added)
    kept_above = sum(each < line and each not in deleted for each in old)
    kept = [each for each in new if each not in added][:kept_above]
    return next((each for each in new if not kept or each > kept[-1]), new[-1])
