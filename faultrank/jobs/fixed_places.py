"""The files or classes that faults lie in, under their names in the tree or at an earlier revision."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from extractor.discovery.tree import Tree
from extractor.errors import SourceError
from extractor.history.commits import Commit, Fault, History
from extractor.history.log import read_history
from extractor.history.past import Fix
from extractor.history.places import Place
from extractor.history.renames import numbers_in
from extractor.linking.system import System
from extractor.measure import measure
from faultrank.jobs.records import Survey, Unit
from faultrank.jobs.samples import earlier_tree, require_text
from faultrank.jobs.trees import TreeOptions, run_for

Fixes = list[tuple[Fix, Place]]


def fixes_in(tree: Tree, history: History, faults: Sequence[Fault], unit: Unit, options: TreeOptions) -> Fixes:
    """`history` ends where the tree is."""
    system = measure(tree, run_for(options)) if unit == "class" else System([], [])
    return [(fix, place) for place, own in Survey(tree, system, history, unit).fixes(faults).items() for fix in own]


def fixes_since(
    commit: str, tree: Tree, history: History, faults: Sequence[Fault], unit: Unit, options: TreeOptions
) -> tuple[Fixes, list[str]]:
    """In the tree of `commit` for the files that it had, and in today's for the newer ones; with any notes."""
    try:
        with earlier_tree(tree, commit, options) as then:
            earlier = read_history(tree.path, commit, run_for(options), years=0)
            if unit == "class":
                require_text(then, earlier)
            had = earlier.paths(file.path for file in then.files)
            old = {ours: theirs for ours, theirs in numbers_in(earlier, history).items() if theirs in had}
            fixes = fixes_in(then, earlier, _renumbered(faults, old), unit, options)
    except SourceError as error:
        note = f"Names are those of today's tree, as that of --since cannot be read: {error}."
        return fixes_in(tree, history, faults, unit, options), [note]
    new = {file: file for file in history.files.values() if file not in old}
    return fixes + fixes_in(tree, history, _renumbered(faults, new), unit, options), []


def _renumbered(faults: Sequence[Fault], numbers: Mapping[int, int]) -> list[Fault]:
    """With only their changes to these files."""

    def part(commit: Commit) -> Commit:
        changes = [structs.replace(each, file=numbers[each.file]) for each in commit.changes if each.file in numbers]
        return structs.replace(commit, changes=changes)

    return [replace(fault, commits=tuple(map(part, fault.commits))) for fault in faults]
