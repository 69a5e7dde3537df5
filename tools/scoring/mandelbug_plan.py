"""Gives the order of the plan for Mandelbugs with and without its hazards, from one measuring of the tree."""

from functools import lru_cache
from pathlib import Path

from faultrank.api.tree_ranking import tree_to_rank
from faultrank.ranking.hazards import with_hazards
from predictor.models.model import load_model
from predictor.targets import MANDELBUG
from tools.scoring.reading_order import Span

WITH_HAZARDS, WITHOUT_HAZARDS = HAZARD_ORDERS = "With hazards", "Without hazards"


@lru_cache(maxsize=1)
def mandelbug_orders(clone: Path, commit: str) -> dict[str, list[Span]]:
    """Returns all methods in both orders, by the order's name. The model was fitted to other projects."""
    with tree_to_rank(clone, {"rev": commit}, None, MANDELBUG, load_model("method-mandelbug")) as tree:
        by_score = tree.ranked("method", "density")
        rankings = {WITHOUT_HAZARDS: by_score, WITH_HAZARDS: with_hazards(by_score)}
    return {
        name: [Span(each.file, *each.span) for each in ranking.tables["method"]["entity"]]
        for name, ranking in rankings.items()
    }
