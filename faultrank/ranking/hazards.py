"""Adds a tree's hazards to its ranking. They change no score, but they come first in a plan for Mandelbugs."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from extractor.measure import Binding
from extractor.names import counted
from faultrank.hazard_search.result import Hazards
from faultrank.hazard_search.search import find_hazards, find_hazards_in
from faultrank.ranking.tree_ranking import TreeRanking
from predictor.targets import MANDELBUG


def with_hazards(ranking: TreeRanking, only_in: Collection[str] | None = None) -> TreeRanking:
    """Returns the ranking with the hazards of its tree, which must still be open, or `only_in` some files.

    No score changes, but in a plan for Mandelbugs the methods with a hazard move to the top.
    """
    if ranking.hazards:
        return ranking
    hazards = find_hazards(ranking.snapshot) if only_in is None else find_hazards_in(ranking.snapshot, only_in)
    tables = ranking.tables
    # The ranking may not have needed the compiler, whose warnings matter for hazards.
    warnings = ranking.snapshot.with_binding(Binding.CPP).system.warnings
    notes = [each for each in warnings if each not in ranking.notes.measuring]
    # A plan speaks only of its own methods' hazards, however much of the tree was checked.
    is_of_tree = not ranking.is_plan or ranking.target is MANDELBUG
    notes += hazards.notes if is_of_tree else hazards.warnings
    if hazards.findings and is_of_tree:
        notes.append(f"The tree has {counted(len(hazards.findings), 'hazard')}, which `faultrank hazards` lists.")
        if ranking.is_plan:
            tables = {**tables, "method": _hazards_first(tables["method"], hazards)}
            notes.append("Methods with a hazard come first, whatever their scores.")
    summary = ranking.notes._replace(measuring=[*ranking.notes.measuring, *notes])
    return replace(ranking, tables=tables, notes=summary, hazards=hazards)


def _hazards_first(methods: pd.DataFrame, hazards: Hazards) -> pd.DataFrame:
    """Returns the methods that have hazards in the order of those hazards, and then the others as they were."""
    first_seen = dict.fromkeys(finding.entity for finding in hazards.findings)
    places = {entity: place for place, entity in enumerate(first_seen)}
    keys = [places.get(entity, len(places)) for entity in methods["entity"]]
    ordered = methods.iloc[sorted(range(len(keys)), key=keys.__getitem__)].reset_index(drop=True)
    return ordered.assign(rank=range(1, len(ordered) + 1))
