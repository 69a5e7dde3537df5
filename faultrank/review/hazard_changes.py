"""Finds the hazards that a change brought in and removed, by checking the units that differ on both sides of it."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from extractor.bodies.building import UnitSource, unit_sources
from extractor.diffing.differences import Differences
from extractor.diffing.inventory import Inventory
from extractor.discovery.roles import language_of
from extractor.facts import Language
from extractor.running.digests import digest
from extractor.running.memory import collector_paused
from extractor.snapshot import Snapshot
from extractor.snapshot.comparing import in_languages_of
from faultrank.hazard_search.result import Hazards
from faultrank.hazard_search.search import search_units
from faultrank.review.hazard_pairing import unpaired
from faultrank.rules.encoding import decode_findings, encode_findings
from faultrank.rules.rule import Finding


class UnitSummary(NamedTuple):
    """The digest, language and paths of a Java file, or of a C++ header with its sources.

    Comparing two of these shows whether those files must be checked for hazards again in another revision.
    """

    key: bytes
    language: Language
    files: tuple[str, ...]


class HazardChanges(NamedTuple):
    """What a change did to the hazards of a tree. In each list, the likeliest to matter comes first."""

    new: Sequence[Finding] = ()
    removed: Sequence[Finding] = ()  # with the files and lines of the merge base
    unchecked: Sequence[str] = ()  # the files whose hazards are not known on one side


def summarise_units(snapshot: Snapshot) -> list[UnitSummary]:
    """Returns a digest and the paths of each Java file, and each C++ header with its sources, of an open snapshot."""
    return list(_units(snapshot))


@collector_paused()
def compare_hazards(
    head: Snapshot,
    differences: Differences,
    inventory: Inventory,
    old_units: Sequence[UnitSummary],
    open_base: Callable[[], Snapshot],
) -> HazardChanges:
    """Returns the hazards that a change brought in and removed, by comparing `head` with the merge base.

    Only code that differs is checked. `inventory` and `old_units` describe the merge base, and `open_base` opens it if
    the cache lacks its hazards.
    """
    languages = {language_of(path) for each in differences.changed for path in each.files}
    if not languages:
        return HazardChanges()
    head = in_languages_of(head, {file.path for file in head.tree.files if file.language in languages})
    units, ignored = _units(head), sorted(set(head.tree.settings.ignore))
    at_hand = {*head.paths, *differences.touched}  # a sparse checkout lacks other files, which did not change
    differing = [
        each
        for each in sorted(set(old_units) ^ units.keys())
        if each.language in languages and not at_hand.isdisjoint(each.files)
    ]
    after = search_units(head, [units[each] for each in differing if each in units], ignored)
    before = _earlier_hazards(head, inventory, [each for each in differing if each not in units], ignored, open_base)

    unknown = before.unchecked | after.unchecked | _unknown_on_one_side(head, differences, inventory, languages)
    unchecked = _affected_by(unknown, differing, differences)
    # A silenced hazard is still there, so adding or removing the comment changes nothing.
    removed, new = unpaired([*before.findings, *before.silenced], [*after.findings, *after.silenced], differences)

    def reported(findings: list[Finding], side: Hazards) -> list[Finding]:
        silenced = set(map(id, side.silenced))
        return [each for each in findings if id(each) not in silenced and each.entity.file not in unchecked]

    return HazardChanges(reported(new, after), reported(removed, before), sorted(unchecked))


def _units(snapshot: Snapshot) -> dict[UnitSummary, UnitSource]:
    sources = unit_sources(snapshot.tree, snapshot.system, snapshot.run)
    return {UnitSummary(each.key, each.language, tuple(each.files)): each for each in sources}


def _earlier_hazards(
    head: Snapshot,
    inventory: Inventory,
    units: Sequence[UnitSummary],
    ignored: Sequence[str],
    open_base: Callable[[], Snapshot],
) -> Hazards:
    """Returns the hazards in these units of the merge base."""
    if not units:
        return Hazards()
    store = head.run.cache.store("hazards of a merge base", tuple[bytes, bytes])
    key = digest(inventory.commit, repr(ignored), *(digest(each.key, *each.files) for each in units))
    if saved := store.get(key):
        return Hazards(decode_findings(saved[0]), silenced=decode_findings(saved[1]))
    base = open_base()
    paths = {path for each in units for path in each.files}
    base = in_languages_of(base, paths)
    sources = _units(base)
    wanted = [source for each, source in sources.items() if paths.intersection(each.files)]
    found = search_units(base, wanted, ignored)
    if not found.unchecked and sources.keys() >= set(units):
        with suppress(UnicodeEncodeError):  # a path that is not valid Unicode cannot be saved
            store.put(key, (encode_findings(found.findings), encode_findings(found.silenced)))
    return found


def _unknown_on_one_side(
    head: Snapshot, differences: Differences, inventory: Inventory, languages: Collection[Language | None]
) -> set[str]:
    """Returns the files that exist on both sides, but were read, measured or parsed on only one."""
    old = {path: outline.parse for path, outline in inventory.outlines.items()}
    new = {file.source.path: file.facts.parse for file in head.system.files}
    exists_now = {file.path for file in (*head.tree.files, *head.tree.left_out)}
    unknown = {*differences.not_compared, *differences.compared_whole}
    for path in old.keys() | new.keys():
        if path not in differences.touched:  # as in a sparse checkout
            is_unknown = (old.get(path, "failed") == "failed") != (new.get(path, "failed") == "failed")
        else:
            is_unknown = path in inventory.digests and path in exists_now and (path in old) != (path in new)
        if is_unknown:
            unknown.add(path)
    return {path for path in unknown if language_of(path) in languages}


def _affected_by(unknown: Collection[str], differing: Sequence[UnitSummary], differences: Differences) -> set[str]:
    """Returns the files whose hazards may differ only because the `unknown` files could not be checked."""
    if not unknown:
        return set()
    moves = differences.renamed.items()
    unknown = {*unknown, *(path for move in moves if any(each in unknown for each in move) for path in move)}
    languages = set(map(language_of, unknown))
    affected = unknown & differences.touched
    for unit in differing:
        # A unit whose own code is the same differs through what it uses, and that may be an unknown file.
        is_indirect = unit.language in languages and differences.code_changed.isdisjoint(unit.files)
        if is_indirect or unknown.intersection(unit.files):
            affected.update(unit.files)
    return affected
