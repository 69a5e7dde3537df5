"""The report of `rank`. The answer and the caveats are plain HTML; scripts add the map, the budget and the table."""

from collections import Counter
from heapq import nlargest
from pathlib import Path

from extractor.metrics import Needs
from extractor.running.memory import collector_paused
from faultrank.learning.choice import history_features
from faultrank.output.terminal import printable
from faultrank.output.wording import labels_of, model_line, model_sentences, summary
from faultrank.ranking.details import Details
from faultrank.ranking.ranking import Ranking
from faultrank.report.details import panels
from faultrank.report.page import packed, render
from faultrank.report.rows import Rows, add_counts, add_mandelbugs, levels_of
from predictor.models.estimators import Linear

_SCRIPTS = ["elements", "squarify", "map", "budget", "table", "drawer", "start"]
_COMPARED_WITH_SIZE = 20
_WEIGHTS_SHOWN = 12
_MANDELBUG_CAVEAT = (
    "Mandelbug labels are machine-suggested, so take this as a guide to where to look. "
    "`faultrank backtest --target mandelbug` tests the ranking on this repository."
)
_PARCEL = 250  # files whose details are packed together


@collector_paused()
def rank_page(ranking: Ranking, details: Details | None) -> str:
    levels = levels_of(ranking)
    # People read files or classes, so a ranking of modules is planned in their files.
    main = levels["file" if ranking.level == "module" and "file" in levels else ranking.level]
    snapshot = ranking.snapshot
    files = list(panels(list(ranking.tables["file"]["file"]), details.files)) if details and "file" in levels else []
    if files:
        add_counts(levels["file"], files)
    if details:
        add_mandelbugs(levels, ranking, details.mandelbugs)
    return render(
        "rank",
        ["rank", "map", "drawer"],
        _SCRIPTS,
        subject=_subject(ranking),
        ranking=ranking,
        snapshot=snapshot,
        since=ranking.changed.since if ranking.changed else None,
        main=main,
        whole=levels.get("file", main),
        modules=levels.get("module") if main.kind != "module" else None,
        mandelbug_notes=[model_line(details.mandelbugs), _MANDELBUG_CAVEAT] if details else [],
        model_notes=[model_sentences(ranking)],
        notes=summary(ranking, with_model=False),
        weights=_weights(ranking),
        overlap=_overlap_with_size(main),
        troubled=[file.facts for file in snapshot.system.files if file.facts.parse != "ok"] if snapshot else [],
        left_out=Counter((file.module, file.role) for file in snapshot.tree.left_out).most_common() if snapshot else [],
        fades=any(metric.needs is Needs.RECENT_HISTORY for metric in history_features(ranking.model)),
        parcels=[packed(files[at : at + _PARCEL]) for at in range(0, len(files), _PARCEL)],
        parcel_size=_PARCEL,
        data=packed({"levels": list(levels.values()), "main": main.kind, "subject": printable(_subject(ranking))}),
    )


def _subject(ranking: Ranking) -> str:
    """Without the folders above it, which are no reader's business."""
    if not ranking.snapshot:
        return Path(ranking.source).name
    inner = ranking.snapshot.history.prefix.count("/") if ranking.snapshot.history else 0
    return "/".join(ranking.snapshot.tree.path.parts[-1 - inner :])


def _weights(ranking: Ranking) -> list[tuple[str, str, float]]:
    """Name, label and weight. Only standardised features have weights that can be compared."""
    model, labels = ranking.model, labels_of(ranking)
    if not isinstance(model.estimator, Linear) or model.scaling == "raw":
        return []
    weighted = zip(model.feature_names, model.estimator.weights, strict=True)
    heaviest = nlargest(_WEIGHTS_SHOWN, weighted, key=lambda pair: abs(pair[1]))
    return [(name, labels.get(name, name), weight) for name, weight in heaviest]


def _overlap_with_size(level: Rows) -> tuple[int, int] | None:
    """How many of the first rows would be there in a list by size, and of how many."""
    count = min(_COMPARED_WITH_SIZE, len(level.rows) // 4)
    largest = nlargest(count, level.rows, key=lambda row: row.lines)
    return (sum(row.rank <= count for row in largest), count) if count > 1 and largest[0].lines else None
