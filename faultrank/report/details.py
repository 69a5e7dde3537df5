"""What the page tells of one file: its most complex methods, what it is coupled to, and its past fixes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from heapq import nlargest
from itertools import permutations

from msgspec import Struct

from extractor.discovery.tree import nearest
from extractor.history.commits import History
from extractor.history.past import Fix
from extractor.linking.system import File, Function, System
from extractor.metrics import flow
from faultrank.jobs.rank_tree import TreeRanking
from faultrank.output.terminal import printable

_METHODS_SHOWN = 5
_LINKS_SHOWN = 6
_FIXES_SHOWN = 8
_LONGEST_SUMMARY = 200
_FEWEST_SHARED_COMMITS = 3

Tallies = Mapping[str, Counter[str]]  # for each file, a count for each other file


class Method(Struct, array_like=True, gc=False):
    name: str
    line: int
    cyclomatic: int
    nesting: int
    lines: int


class Links(Struct, array_like=True, gc=False):
    count: int
    strongest: list[tuple[int, int]]  # a file's position in the ranking, and the references or commits that it shares


class PastFix(Struct, array_like=True, gc=False):
    date: str
    commit: str
    summary: str


class Details(Struct, gc=False):
    problem: str
    methods: list[Method]
    uses: Links
    used_by: Links
    changes_with: Links
    fix_count: int | None  # None with no history
    fixes: list[PastFix]  # the latest first


def details_of(ranking: TreeRanking) -> Iterator[Details]:
    """In the order of the ranking's files."""
    positions = {path: at for at, path in enumerate(ranking.tables["file"]["file"])}
    files = {file.source.path: file for file in ranking.system.files}
    uses, used_by = _references(ranking.system)
    together = _shared_commits(ranking.record.history, list(files)) if ranking.record else {}

    def links(tallies: Tallies, path: str) -> Links:
        own = tallies.get(path, Counter())
        return Links(len(own), [(positions[other], count) for other, count in own.most_common(_LINKS_SHOWN)])

    for path in positions:
        fixes = ranking.fixes.get(path, [])
        yield Details(
            problem=printable(files[path].facts.problem),
            methods=_most_complex(files[path]),
            uses=links(uses, path),
            used_by=links(used_by, path),
            changes_with=links(together, path),
            fix_count=len(fixes) if ranking.record else None,
            fixes=[_past_fix(fix) for fix in reversed(fixes[-_FIXES_SHOWN:])],
        )


def _most_complex(file: File) -> list[Method]:
    def described(function: Function) -> Method:
        facts = function.facts
        paths, depth = flow.cyclomatic(facts.flow), flow.nesting(facts.flow).deepest
        return Method(printable(facts.name), facts.line, paths, depth, facts.last_line - facts.line + 1)

    bodies = (function for function in file.functions if function.facts.has_body)
    return list(map(described, nlargest(_METHODS_SHOWN, bodies, key=lambda each: flow.cyclomatic(each.facts.flow))))


def _references(system: System) -> tuple[Tallies, Tallies]:
    """Both ways. A call leads to the file with the body, which in C++ is seldom the one with the class."""
    bodies = defaultdict(list)
    for function in (function for file in system.files for function in file.functions if function.facts.has_body):
        source = function.file.source
        bodies[source.language, function.facts.owner, function.facts.member].append(source.path)
    uses: Tallies = defaultdict(Counter)
    used_by: Tallies = defaultdict(Counter)
    for file in system.files:
        path = file.source.path
        for use in (use for piece in file.pieces for use in piece.code.uses if use.bound):
            if places := bodies.get((file.source.language, use.owner, use.member)):
                target = places[0] if len(places) == 1 else nearest(path, places)
            else:
                target = file.known[use.owner].file.source.path if use.owner in file.known else path
            if target != path:
                uses[path][target] += len(use.lines)
                used_by[target][path] += len(use.lines)
    return uses, used_by


def _shared_commits(history: History, among: list[str]) -> Tallies:
    paths = history.paths(among)
    pairs: Counter[tuple[str, ...]] = Counter()
    for commit in history.commits:
        if commit.counts:
            pairs.update(permutations((paths[each.file] for each in commit.edits if each.file in paths), 2))
    together: Tallies = defaultdict(Counter)
    for (path, other), count in pairs.items():
        if count >= _FEWEST_SHARED_COMMITS:
            together[path][other] = count
    return together


def _past_fix(fix: Fix) -> PastFix:
    summary = fix.fault.summary or fix.commit.subject
    cut = summary if len(summary) <= _LONGEST_SUMMARY else f"{summary[:_LONGEST_SUMMARY]}…"
    return PastFix(fix.commit.date.isoformat(), fix.commit.id[:10], printable(cut))
