"""`faultrank.hazards`: lists the likely races, deadlocks and leaks of a source tree."""

from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from extractor.measure import Binding
from faultrank.api.options import AnyPath, TreeOptions, snapshot_of
from faultrank.errors import input_errors
from faultrank.hazard_search.result import Hazards
from faultrank.hazard_search.search import find_hazards
from faultrank.output.hazards import hazards_frame

if TYPE_CHECKING:
    import pandas as pd


def hazards(path: AnyPath, **options: Unpack[TreeOptions]) -> "pd.DataFrame":
    """Returns a row for each likely race, deadlock or leak in the tree at `path`, the likeliest to matter first.

    A row has the `rule` that found it, its place, a `message`, and the `related` places that show it.
    """
    return hazards_frame(hazards_of_tree(path, **options))


@input_errors()
def hazards_of_tree(path: AnyPath, **options: Unpack[TreeOptions]) -> Hazards:
    """Returns the hazards of the tree at `path`, with the whole summary in their notes. It does not load pandas."""
    with snapshot_of(path, options) as snapshot:
        found = find_hazards(snapshot)
        return replace(found, notes=[*snapshot.with_binding(Binding.CPP).system.notes, *found.notes])
