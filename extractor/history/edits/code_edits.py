"""Finds which differences between two versions of a file change its code, and not only comments or spacing."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from extractor.facts import Language
from extractor.lexing.code_lines import code_lines, unwrapped

# The start of a literal that may span lines. A pattern that begins with a rare character is found much sooner.
_LONG_LITERAL = {"java": re.compile('"""'), "cpp": re.compile(r'"(?<=R")[^\s()\\]{0,16}\(')}


class Span(NamedTuple):
    """A range of lines in the old version, and the range that replaces it in the new one, as slice bounds."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def code_edits(old: list[str], new: list[str], spans: Sequence[Span], language: Language) -> list[Span]:
    """Returns the line ranges whose code differs between two versions, given those of a diff that ignored spacing.

    Such a diff misses a changed space in a string, and a line that an edit elsewhere made part of a comment. Those
    spans are added.
    """
    gaps = list(_gaps(spans, len(old), len(new)))
    old_code, new_code = _code_near_edits(old, new, gaps, language)
    edits = []
    lost, gained = [], []
    for span in sorted([*spans, *(line for gap in gaps for line in _unequal_lines(old_code, new_code, gap))]):
        removed = unwrapped(old_code[span.old_start : span.old_end])
        added = unwrapped(new_code[span.new_start : span.new_end])
        if removed != added:
            edits.append(span)
            lost.append(removed)
            gained.append(added)
    # When lines are wrapped anew or a comment moves, a diff may pair the wrong lines, and the edits cancel out.
    may_cancel = len(edits) > 1 and _have_same_characters(lost, gained)
    return [] if may_cancel and unwrapped(_code(old, language)) == unwrapped(_code(new, language)) else edits


def _have_same_characters(*sides: list[str]) -> bool:
    one, other = ("".join(side).replace(" ", "") for side in sides)
    return len(one) == len(other) and sorted(one) == sorted(other)


def _gaps(spans: Sequence[Span], old_length: int, new_length: int) -> Iterator[Span]:
    """Yields the ranges of lines before, between and after the spans."""
    old_start = new_start = 0
    for span in spans:
        yield Span(old_start, span.old_start, new_start, span.new_start)
        old_start, new_start = span.old_end, span.new_end
    yield Span(old_start, old_length, new_start, new_length)


def _unequal_lines(old: list[str], new: list[str], gap: Span) -> Iterator[Span]:
    before, after = old[gap.old_start : gap.old_end], new[gap.new_start : gap.new_end]
    if before != after:
        for index, (first, second) in enumerate(zip(before, after, strict=False)):
            if first != second:
                yield Span(
                    gap.old_start + index, gap.old_start + index + 1, gap.new_start + index, gap.new_start + index + 1
                )


def _code_near_edits(old: list[str], new: list[str], gaps: list[Span], language: Language) -> tuple[list[str], ...]:
    """Returns both versions' `code_lines`, but with "" for most unchanged lines. Lexing all is ten times slower.

    A run of lines is skipped only if it is the same in both versions, and no token can reach into it or out of it.
    """
    skipped: list[Span] = []
    old_start = new_start = 0
    for gap in gaps:
        same = old[gap.old_start : gap.old_end]
        if not same or same != new[gap.new_start : gap.new_end]:
            continue
        before = "\n".join(old[old_start : gap.old_start]), "\n".join(new[new_start : gap.new_start])
        text = "" if gap is gaps[-1] else "\n".join(same)  # nothing follows the last
        if any(map(_LONG_LITERAL[language].search, (*before, text))):
            break
        first = max(_lines_to_close(before[0], same), _lines_to_close(before[1], same))
        last = len(same) - _open_lines(text)
        if first < last:
            old_start, new_start = gap.old_start + last, gap.new_start + last
            skipped.append(Span(gap.old_start + first, old_start, gap.new_start + first, new_start))
    return (
        _code_without(old, [(span.old_start, span.old_end) for span in skipped], language),
        _code_without(new, [(span.new_start, span.new_end) for span in skipped], language),
    )


def _may_be_open(text: str, end: int) -> bool:
    """Says whether a comment or a continued line may go on past the line that ends at `end`."""
    opened = text.rfind("/*", 0, end)
    return (opened >= 0 and text.find("*/", opened + 2, end) < 0) or text.endswith(("\\", "\\\r"), 0, end)


def _lines_to_close(before: str, lines: list[str]) -> int:
    """Returns how many of the first lines may belong to a token that began before them."""
    if not _may_be_open(before, len(before)):
        return 0
    in_comment = "/*" in before and "*/" not in before.rpartition("/*")[2]
    for count, line in enumerate(lines, 1):
        in_comment = "*/" not in line.rpartition("/*")[2] if "/*" in line else in_comment and "*/" not in line
        if not (in_comment or _may_be_open(line, len(line))):
            return count
    return len(lines)


def _open_lines(text: str) -> int:
    """Returns how many of the last lines may belong to a token that goes on after them."""
    end = len(text)
    while end > 0 and _may_be_open(text, end):
        is_continued = text.endswith(("\\", "\\\r"), 0, end)
        end = text.rfind("\n", 0, end if is_continued else text.rfind("/*", 0, end))
    return text.count("\n", max(end, 0)) + (end < 0)


def _code_without(lines: list[str], skipped: list[tuple[int, int]], language: Language) -> list[str]:
    starts, ends = [0, *(end for _, end in skipped)], [*(start for start, _ in skipped), len(lines)]
    read = _code([line for start, end in zip(starts, ends, strict=True) for line in lines[start:end]], language)
    code = [""] * len(lines)
    done = 0
    for start, end in zip(starts, ends, strict=True):
        code[start:end] = read[done : done + end - start]
        done += end - start
    return code


def _code(lines: list[str], language: Language) -> list[str]:
    return code_lines("\n".join([*lines, ""]), language)
