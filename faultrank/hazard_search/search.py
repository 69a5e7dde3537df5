"""Finds the hazards of a Snapshot. Every command that shows hazards calls this."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import cast

from extractor.bodies.building import UnitSource, unit_sources
from extractor.discovery.tree import Tree
from extractor.linking.system import System
from extractor.measure import Binding
from extractor.running.background import in_background
from extractor.running.memory import collector_paused
from extractor.snapshot import Snapshot
from faultrank.hazard_search.locating import Located, locate
from faultrank.hazard_search.matching import match_units
from faultrank.hazard_search.result import Hazards
from faultrank.hazard_search.silencing import SilencingComment, problem_with_name, silencing_comments
from faultrank.rules.catalogue import rules_of_kind
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding

_Matched = tuple[list[Finding], dict[str, str]]  # the result of `match_units`


@collector_paused()
def find_hazards(snapshot: Snapshot) -> Hazards:
    """Returns the likely races, deadlocks and leaks of a snapshot.

    It needs no history. The result is kept on the snapshot, which must be open at the first call.
    """
    snapshot = snapshot.with_binding(Binding.CPP)
    if find_hazards not in snapshot.memo:
        tree, system, run = snapshot.tree, snapshot.system, snapshot.run
        run.begin("Looking for hazards")
        wait = cast("Callable[[], _Matched] | None", snapshot.memo.pop(searching_in_background, None))
        matched = wait() if wait else match_units(unit_sources(tree, system, run), _rules(tree.settings.ignore), run)
        snapshot.memo[find_hazards] = _sorted_hazards(tree, system, matched, tree.settings.ignore)
    return cast("Hazards", snapshot.memo[find_hazards])


@contextmanager
def searching_in_background(snapshot: Snapshot) -> Iterator[None]:
    """Runs the hazard rules in other processes during the block, so that `find_hazards` only waits for their result.

    Ranking keeps one core busy, and this uses the others.
    """
    snapshot = snapshot.with_binding(Binding.CPP)
    with collector_paused():
        sources = unit_sources(snapshot.tree, snapshot.system, snapshot.run)
    with in_background(partial(match_units, sources, _rules(snapshot.tree.settings.ignore)), snapshot.run) as wait:
        snapshot.memo[searching_in_background] = wait
        try:
            yield
        finally:
            snapshot.memo.pop(searching_in_background, None)


@collector_paused()
def find_hazards_in(snapshot: Snapshot, paths: Collection[str]) -> Hazards:
    """Returns the hazards in some files of an open snapshot, and in C++ also in their headers or sources."""
    snapshot = snapshot.with_binding(Binding.CPP)
    sources = unit_sources(snapshot.tree, snapshot.system, snapshot.run)
    wanted = [source for source in sources if any(path in paths for path in source.files)]
    return search_units(snapshot, wanted, snapshot.tree.settings.ignore)


@collector_paused()
def search_units(snapshot: Snapshot, sources: Sequence[UnitSource], ignored: Collection[str]) -> Hazards:
    """Finds the hazards in only a part of an open snapshot: the groups of files in `sources`.

    `ignored` names the rules that are turned off.
    """
    paths = {path for source in sources for path in source.files}
    part = replace(snapshot.tree, files=[file for file in snapshot.tree.files if file.path in paths])
    return _sorted_hazards(part, snapshot.system, match_units(sources, _rules(ignored), snapshot.run), ignored)


def _rules(ignored: Collection[str]) -> list[type[HazardRule]]:
    return [rule for rule in rules_of_kind(HazardRule) if rule.name not in ignored]


@collector_paused()
def _sorted_hazards(tree: Tree, system: System, result: _Matched, ignored: Collection[str]) -> Hazards:
    """Locates and sorts what the rules matched, and sets aside what comments silence."""
    matched, failures = result
    files = {file.source.path: file for file in system.files}
    # A rule can reach one line by several paths, and a C++ unit can hold a header that is not measured.
    distinct = {(*_position(each), each.details.message()): each for each in matched if each.entity.file in files}
    comments = list(silencing_comments(tree))
    silenced = {
        (each.file, line, each.rule) for each in comments for line in range(each.line, each.last_covered_line + 1)
    }
    located = sorted((locate(each, files[each.entity.file]) for each in distinct.values()), key=_order)
    shown = [each.finding for each in located if _position(each.finding) not in silenced]
    hidden = [each.finding for each in located if _position(each.finding) in silenced]
    warnings = _failure_notes(failures)
    notes = [*warnings, *_silencing_notes(sorted(set(ignored)), comments, len(hidden))]
    return Hazards(shown, notes, frozenset(failures), hidden, warnings)


def _position(finding: Finding) -> tuple[str, int, str]:
    return finding.entity.file, finding.line, finding.rule.name


def _order(located: Located) -> tuple[float, tuple[str, int, str], str]:
    return -located.weight, _position(located.finding), located.finding.details.message()


def _failure_notes(failures: Mapping[str, str]) -> list[str]:
    named = "; ".join(f"{path} ({reason})" for path, reason in sorted(failures.items()))
    return [f"Files that could not be checked for hazards: {named}."] if failures else []


def _silencing_notes(ignored: Sequence[str], comments: Sequence[SilencingComment], count: int) -> Iterator[str]:
    if ignored:
        yield f"Rules that faultrank.toml turns off: {', '.join(ignored)}."
    if count:
        yield f"Hazards that comments silence: {count:,}."
    for comment in comments:
        if problem := problem_with_name(comment.rule):
            stop = "" if problem.endswith("?") else "."
            yield f"The comment at {comment.file}:{comment.line} silences nothing, because {problem}{stop}"
