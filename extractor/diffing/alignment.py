"""Aligning two sequences in about linear time, as the patience diff does.

`difflib` alone takes quadratic time on a table of numbers, in which every item repeats.
"""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

Match = tuple[int, int]  # an index into the old sequence, and one into the new

_RUN_LENGTHS = (1, 4, 16)  # where no item is unique, a run of several often is
_SMALL = 2_500  # the product of two lengths up to which difflib is quick


def align(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Match]:
    """Returns pairs of an old and a new index for equal items that are in the same order in both sequences.

    It is a heuristic, and may not find the longest such list.
    """
    matches: list[Match] = []
    pending = [(0, len(old), 0, len(new))]
    while pending:
        old_start, old_end, new_start, new_end = pending.pop()
        while old_start < old_end and new_start < new_end and old[old_start] == new[new_start]:
            matches.append((old_start, new_start))
            old_start, new_start = old_start + 1, new_start + 1
        while old_start < old_end and new_start < new_end and old[old_end - 1] == new[new_end - 1]:
            old_end, new_end = old_end - 1, new_end - 1
            matches.append((old_end, new_end))
        one, other = old[old_start:old_end], new[new_start:new_end]
        if set(one).isdisjoint(other):
            continue
        if anchors := [(old_start + a, new_start + b) for a, b in _anchors(one, other)]:
            matches += anchors
            bounds = [(old_start - 1, new_start - 1), *anchors, (old_end, new_end)]
            pending += [(a + 1, c, b + 1, d) for (a, b), (c, d) in pairwise(bounds) if a + 1 < c and b + 1 < d]
        else:  # both are so repetitive that any cut is as good as another
            old_middle, new_middle = (old_start + old_end) // 2, (new_start + new_end) // 2
            pending += [(old_start, old_middle, new_start, new_middle), (old_middle, old_end, new_middle, new_end)]
    # A rare item that trades places with a common one looks as if everything between them had moved.
    in_place = [(at, at) for at, (was, now) in enumerate(zip(old, new, strict=False)) if was == now]
    return max(sorted(matches), in_place, key=len)


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Match]:
    """Returns some matches to start from: preferably items, or runs of items, that each side has exactly once."""
    for length in _RUN_LENGTHS:
        in_old, in_new = _unique_runs(old, length), _unique_runs(new, length)
        if shared := [(at, in_new[run]) for run, at in in_old.items() if run in in_new]:
            return longest_in_order(shared)
        if len(old) * len(new) <= _SMALL:
            blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
            return [(a + step, b + step) for a, b, size in blocks for step in range(size)]
    return []


def _unique_runs(items: Sequence[Hashable], length: int) -> dict[Hashable, int]:
    starts: dict[Hashable, int] = {}
    for at, run in enumerate(zip(*(items[skipped:] for skipped in range(length)), strict=False)):
        starts[run] = -1 if run in starts else at
    return {run: at for run, at in starts.items() if at >= 0}


def longest_in_order(matches: Sequence[Match]) -> list[Match]:
    """Returns the longest subsequence of (old, new) index pairs whose new indexes rise.

    The given matches must be sorted by their old index.
    """
    ends: list[int] = []  # for each length, the chain that ends on the lowest new index
    previous = []
    for at, (_, index) in enumerate(matches):
        length = bisect_left(ends, index, key=lambda end: matches[end][1])
        previous.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [at]
    chain, at = [], ends[-1] if ends else -1
    while at >= 0:
        chain.append(matches[at])
        at = previous[at]
    return chain[::-1]
