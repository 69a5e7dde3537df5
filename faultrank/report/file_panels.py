"""Builds the data for the side panel that the report opens for one file."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd
from msgspec import Struct

from extractor.history.entity_history import Fix
from faultrank.output.terminal import printable
from faultrank.report_data.data import FileDetails

_LINKS_SHOWN = 6
_LONGEST_SUMMARY = 200


class Links(Struct, array_like=True, gc=False):
    """The files related to one file by dependency or by co-change: how many there are, and the strongest few."""

    count: int
    strongest: list[tuple[int, int]]  # a file's position in the ranking, and the references or commits that it shares


class PastFix(Struct, array_like=True, gc=False):
    """One earlier fix of a file."""

    date: str
    commit: str
    summary: str


class FilePanel(Struct, gc=False):
    """What the side panel shows about one file: its parse problem, its links and its fixes."""

    problem: str
    uses: Links
    used_by: Links
    changes_with: Links
    fixes: list[PastFix] | None  # the latest first; None with no history
    method_fixes: dict[int, list[PastFix]]  # by the method's position in the page


def panels(
    paths: Sequence[str], details: Mapping[str, FileDetails], methods: pd.DataFrame | None
) -> Iterator[FilePanel]:
    """Yields a FilePanel for each of `paths`, which are the ranking's files in order.

    `methods` has the columns `file` and `fixes`, in the page's order.
    """
    of_methods: dict[str, dict[int, list[PastFix]]] = defaultdict(dict)
    for at, (path, fixes) in enumerate([] if methods is None else methods[["file", "fixes"]].to_numpy()):
        if fixes:
            of_methods[path][at] = _latest_first(fixes)
    positions = {path: at for at, path in enumerate(paths)}

    def links(own: Counter[str]) -> Links:
        return Links(len(own), [(positions[other], count) for other, count in own.most_common(_LINKS_SHOWN)])

    for path in paths:
        file = details[path]
        yield FilePanel(
            problem=printable(file.problem),
            uses=links(file.uses),
            used_by=links(file.used_by),
            changes_with=links(file.changes_with),
            fixes=None if file.fixes is None else _latest_first(file.fixes),
            method_fixes=of_methods[path],
        )


def _latest_first(fixes: list[Fix]) -> list[PastFix]:
    return list(map(_past_fix, reversed(fixes)))


def _past_fix(fix: Fix) -> PastFix:
    summary = fix.fault.summary or fix.commit.subject
    cut = summary if len(summary) <= _LONGEST_SUMMARY else f"{summary[:_LONGEST_SUMMARY]}…"
    return PastFix(fix.commit.date.isoformat(), fix.commit.id[:10], printable(cut))
