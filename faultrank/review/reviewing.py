"""Builds a Review from the differences between a tree and its baseline."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from extractor.coverage.counting_tests import are_most_named_by_tests, count_tests, find_tests, is_test_data
from extractor.coverage.matching import Coverage
from extractor.coverage.reports import Report
from extractor.diffing.differences import Differences
from extractor.entities import Entity, file_entity
from extractor.history.blame import lines_written_by
from extractor.snapshot import Snapshot
from extractor.snapshot.comparing import changes_since, in_languages_of
from faultrank.review.attaching import attach_findings, attach_hazards
from faultrank.review.baseline import Baseline
from faultrank.review.branches import MergeBase
from faultrank.review.hazard_changes import compare_hazards
from faultrank.review.omissions import omissions_of
from faultrank.review.rescoring import score_changed_methods
from faultrank.review.review import ChangeSize, DiffLevel, Review, ReviewRow, RiskChange, TreeTotals, risk_changes_at
from faultrank.rules.changes.base import Change, Edit, findings_in

_DELETED_LINE_WEIGHT = 0.25  # less than an added line, because later fixes are traced to added lines
_SMALLEST_TOP_SHARE = 0.001  # methods that rank even higher get no more weight
_FEWEST_CHANGES = 20  # that must exist before a change's size is compared with them


def build_review(
    source: str,
    head: Snapshot,
    base: MergeBase,
    baseline: Baseline,
    level: DiffLevel,
    reports: Sequence[Report],
    open_base: Callable[[], Snapshot],
) -> Review:
    """Compares the tree `head` with the baseline, scores what changed, and runs the rules on the change.

    `reports` are test coverage reports, and `open_base` opens the merge base if its hazards are not cached.
    """
    coverage = Coverage.of(reports, head)
    differences = changes_since(head, baseline.inventory)
    rows = sorted(_rows(head, baseline, differences), key=_review_order)
    hazards = compare_hazards(head, differences, baseline.inventory, baseline.units, open_base)
    attach_hazards(hazards, rows)
    rows.sort(key=lambda row: row.difference.is_same_code or not row.findings)  # rows with a new hazard lead
    change = _change(head, base, rows, baseline, differences)
    findings = [*hazards.new, *attach_findings(findings_in(change), rows)]

    unchanged = _unchanged_scores(head, baseline, differences)
    earlier = [file_entity(each.source) for each in baseline.inventory.outlines.values()]
    earlier += [file for file in unchanged if file.file in differences.renamed.values()]
    levels: list[DiffLevel] = ["file", "module"]
    risk_changes = {each: risk_changes_at(rows, each, unchanged, earlier) for each in levels}
    measured = in_languages_of(head, differences.outlines)
    _add_tests([*rows, *risk_changes.get(level, ())], measured, coverage)
    test_counts = [row.tests for row in rows if row.tests is not None and row.coverage is None]
    sample = [count for each in {row.language for row in rows} for count in baseline.test_counts.get(each, ())]

    lines = {path: outline.lines for path, outline in baseline.inventory.outlines.items()}
    before = TreeTotals(float(baseline.scores.sum()), sum(lines.values()))
    growth = sum(each.lines for each in differences.outlines.values())
    growth -= sum(lines.get(path, 0) for path in differences.touched - differences.not_compared.keys())
    known = lines | {new: lines.get(old, 0) for old, new in differences.renamed.items()}
    known |= {path: outline.lines for path, outline in differences.outlines.items()}
    return Review(
        source=source,
        base=base,
        level=level,
        rows=rows,
        findings=findings,
        hazards=hazards,
        risk_changes=risk_changes,
        lines={file: known.get(file.file, 0) for file in (*unchanged, *(each.entity for each in risk_changes["file"]))},
        before=before,
        after=TreeTotals(before.score + math.fsum(row.rise for row in rows), before.lines + growth),
        size=None if base.is_release else _size(sum(row.lines_changed for row in rows), baseline.sizes),
        omissions=omissions_of(differences, head.tree),
        warns_of_no_tests=change.has_tests and are_most_named_by_tests(test_counts, lambda: sample),
        model=baseline.model,
        notes=[*baseline.notes, *coverage.notes],
    )


def _rows(head: Snapshot, baseline: Baseline, differences: Differences) -> list[ReviewRow]:
    outlines, ascending = baseline.inventory.outlines | differences.outlines, np.sort(baseline.scores)
    scores = score_changed_methods(head, baseline, differences)
    rows = []
    for difference, score in zip(differences.changed, scores, strict=True):
        was, path = difference.before and difference.before.method, difference.entity.file
        before = float(baseline.scores[was.row]) if was else None
        higher = max((each for each in (score, before) if each is not None), default=None)
        top_share = None
        if higher is not None and len(ascending) and not difference.is_same_code:
            top_share = 1 - float(np.searchsorted(ascending, higher)) / len(ascending)
        source = outlines[differences.renamed.get(path, path)].source
        rows.append(ReviewRow(difference, file_entity(source), source.language, score, before, top_share))
    names = Counter(_class_and_name(row.entity) for row in rows)
    for row in rows:
        row.is_overloaded = row.entity.level == "method" and names[_class_and_name(row.entity)] > 1
    return rows


def _class_and_name(entity: Entity) -> tuple[str, str]:
    return entity.parent.name if entity.parent else "", entity.name


def _review_order(row: ReviewRow) -> tuple[bool, float, str, int]:
    """Sorts the most changed lines first, weighted by risk. Moved and renamed code comes last.

    A line counts twice in the riskiest tenth of the methods, three times in the top 1%, and four times at most.
    """
    lines = len(row.difference.added) + _DELETED_LINE_WEIGHT * len(row.difference.deleted)
    weight = 1 if row.top_share is None else 1 - math.log10(max(row.top_share, _SMALLEST_TOP_SHARE))
    is_same_code = row.difference.is_same_code
    return is_same_code, 0 if is_same_code else -lines * weight, row.entity.file, row.entity.line


def _change(
    head: Snapshot, base: MergeBase, rows: Sequence[ReviewRow], baseline: Baseline, differences: Differences
) -> Change:
    """Returns the change in the form that the rules look at. Moved and renamed code needs no check."""
    edits = []
    for row in (row for row in rows if not row.difference.is_same_code):
        was = row.difference.before and row.difference.before.method
        path = base.prefix + (row.difference.before or row).entity.file
        writers = partial(lines_written_by, head.tree.path, base.commit, path, row.difference.deleted)
        edits.append(Edit(row.difference, row.is_risky, baseline.fixes.get(was.row) if was else None, writers))
    tests = {file.path for file in find_tests(head.tree)}
    renamed = frozenset(
        part.written_name.rpartition(" ")[2]
        for each in differences.changed
        if each.before and each.after and each.before.written_name != each.after.written_name
        for part in (each.before, each.after)
    )
    changed_tests = (differences.code_changed & tests).union(filter(is_test_data, differences.other_files))
    new_files = differences.touched.difference(baseline.inventory.digests, differences.renamed.values())
    return Change(edits, differences.touched, changed_tests, bool(tests), baseline.companions, renamed, new_files)


def _unchanged_scores(head: Snapshot, baseline: Baseline, differences: Differences) -> dict[Entity, float]:
    """Returns the total score of the unchanged methods in each of today's files. A moved method keeps its score."""
    scores, earlier = dict.fromkeys(head.paths, 0.0), baseline.inventory.outlines
    owners = {row: differences.renamed.get(path, path) for path, outline in earlier.items() for row in outline.rows}
    owners |= {was.method.row: now.entity.file for was, now in differences.unchanged if was.method}
    changed = {each.before.method.row for each in differences.changed if each.before and each.before.method}
    for row, score in enumerate(baseline.scores.tolist()):
        if row not in changed and owners[row] in scores:
            scores[owners[row]] += score
    return {file_entity(file): scores[file.path] for file in head.tree.files}


def _add_tests(listed: Sequence[ReviewRow | RiskChange], head: Snapshot, coverage: Coverage) -> None:
    if present := [each for each in listed if each.change != "removed"]:
        for each, tests in zip(present, count_tests(head, [each.entity for each in present]), strict=True):
            each.tests, each.coverage = tests, coverage.share(each.entity)


def _size(lines: int, earlier: Sequence[int]) -> ChangeSize | None:
    if len(earlier) < _FEWEST_CHANGES or not lines:
        return None
    return ChangeSize(sum(size < lines for size in earlier) / len(earlier), len(earlier))
