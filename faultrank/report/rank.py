"""The report of `rank`. The answer and the caveats are plain HTML; scripts add the map, the budget and the table."""

from collections import Counter
from heapq import nlargest
from pathlib import Path

from extractor.metrics.history import HISTORY_CATALOGUE
from extractor.running.memory import collector_paused
from faultrank.jobs.changes import ChangedRanking
from faultrank.jobs.mandelbug_view import mandelbug_view
from faultrank.jobs.rank_tree import TreeRanking
from faultrank.jobs.tables import LABELS
from faultrank.output.terminal import printable
from faultrank.report.details import details_of
from faultrank.report.page import packed, render
from faultrank.report.rows import Rows, add_counts, add_mandelbugs, levels_of
from predictor.models.estimators import Linear
from predictor.models.model import Model
from predictor.ranking.ranking import Ranking

_SCRIPTS = ["elements", "squarify", "map", "budget", "table", "drawer", "start"]
_COMPARED_WITH_SIZE = 20
_WEIGHTS_SHOWN = 12
_PARCEL = 250  # files whose details are packed together


@collector_paused()
def rank_page(ranking: Ranking) -> str:
    levels = levels_of(ranking)
    # People read files or classes, so a ranking of modules is planned in their files.
    main = levels["file" if ranking.level == "module" and "file" in levels else ranking.level]
    tree = ranking if isinstance(ranking, TreeRanking) else None
    details = list(details_of(tree)) if tree and "file" in levels else []
    if details:
        add_counts(levels["file"], details)
    mandelbugs = mandelbug_view(tree) if tree else None
    if mandelbugs:
        add_mandelbugs(levels, ranking, mandelbugs)
    model_notes = [note for note in ranking.notes if note.startswith("Model: ")]
    return render(
        "rank",
        ["rank", "map", "drawer"],
        _SCRIPTS,
        subject=_subject(ranking),
        ranking=ranking,
        tree=tree,
        since=ranking.since if isinstance(ranking, ChangedRanking) else None,
        main=main,
        whole=levels.get("file", main),
        modules=levels.get("module") if main.kind != "module" else None,
        mandelbugs=mandelbugs,
        model_notes=[note.removeprefix("Model: ") for note in model_notes],
        notes=[note for note in ranking.notes if note not in model_notes],
        weights=_weights(ranking.model),
        overlap=_overlap_with_size(main),
        troubled=[file.facts for file in tree.system.files if file.facts.parse != "ok"] if tree else [],
        left_out=Counter((file.module, file.role) for file in tree.tree.left_out).most_common() if tree else [],
        fades=any(HISTORY_CATALOGUE[name].is_recent for name in HISTORY_CATALOGUE.keys() & ranking.model.feature_names),
        parcels=[packed(details[at : at + _PARCEL]) for at in range(0, len(details), _PARCEL)],
        parcel_size=_PARCEL,
        data=packed({"levels": list(levels.values()), "main": main.kind, "subject": printable(_subject(ranking))}),
    )


def _subject(ranking: Ranking) -> str:
    """Without the folders above it, which are no reader's business."""
    if not isinstance(ranking, TreeRanking):
        return Path(ranking.source).name
    inner = ranking.record.history.prefix.count("/") if ranking.record else 0
    return "/".join(ranking.tree.path.parts[-1 - inner :])


def _weights(model: Model) -> list[tuple[str, str, float]]:
    """Name, label and weight. Only standardised features have weights that can be compared."""
    if not isinstance(model.estimator, Linear) or model.scaling == "raw":
        return []
    weighted = zip(model.feature_names, model.estimator.weights, strict=True)
    heaviest = nlargest(_WEIGHTS_SHOWN, weighted, key=lambda pair: abs(pair[1]))
    return [(name, LABELS.get(name, name), weight) for name, weight in heaviest]


def _overlap_with_size(level: Rows) -> tuple[int, int] | None:
    """How many of the first rows would be there in a list by size, and of how many."""
    count = min(_COMPARED_WITH_SIZE, len(level.rows) // 4)
    largest = nlargest(count, level.rows, key=lambda row: row.lines)
    return (sum(row.rank <= count for row in largest), count) if count > 1 and largest[0].lines else None
