"""The model that ranks a tree when none is named: a bundled one, adapted to the repository if it has enough fixes."""

from collections.abc import Callable
from typing import Any

from msgspec import msgpack
from msgspec.structs import replace
from numpy.typing import NDArray

from extractor.entities import Level
from extractor.errors import SourceError
from extractor.history.commits import History, Revision
from extractor.running.cache import Cache, digest, product_version
from faultrank.learning.samples import Sampler
from predictor.models.adapting import FEWEST_OF_A_KIND, adapted, adapted_to_counts, can_adapt, over_score_span
from predictor.models.model import Model, TrainingSet, load_model
from predictor.tables.table import PLURAL, Table, measured_table

_FEWEST_EDITED = 20  # files, or a tenth of a small tree, for history to say more than which commit came last


def bundled(name: str, level: Level, why: str) -> Model:
    """Its features are standardised over the rows being ranked, so it serves classes as it does files."""
    model = load_model(name)
    return replace(model, level=level, description=f"{model.description}, since {why}")


def has_enough_history(history: History, paths: list[str]) -> bool:
    changes = (change for commit in history.counted for change in commit.changes)
    edited = {change.file for change in changes if change.old_blob not in ("", change.blob)}
    return len(edited & history.paths(paths).keys()) >= min(_FEWEST_EDITED, len(paths) / 10)


def default_model(sampler: Sampler, at: Revision, paths: list[str]) -> Model:
    """The best model that could be had at a revision, for a tree of these files. Its description says why."""
    level, noun, history = sampler.level, sampler.log.noun, sampler.snapshot.required_history.at(at)
    with_history, without_history = (sampler.log.target.model_for(level, each) for each in (True, False))
    if not has_enough_history(history, paths):
        return bundled(without_history, level, "the history shows too few changes to these files")
    if len(paths) < 2 * FEWEST_OF_A_KIND and level == "file":
        return bundled(with_history, level, "there are too few files to learn from")
    window = sampler.windows.before(at)
    if window is None:
        return bundled(with_history, level, f"this history is too short or has too few recent {noun} to learn from")
    try:
        rows = sampler.sample(window)
    except SourceError as error:
        return bundled(with_history, level, f"the tree of {window.start.date} cannot be measured ({error})")
    is_faulty = rows["faults"].to_numpy() > 0
    faulty = int(is_faulty.sum())
    tally = f"{faulty:,} of {len(rows):,} {PLURAL[level]} had {noun} from {window.start.date} to {window.end.date}"
    tally += f" (counting the {PLURAL[level]} of the first date)"
    if not can_adapt(is_faulty):
        return bundled(with_history, level, f"there is too little to learn from here: {tally}")
    sampler.snapshot.run.begin("Fitting")
    prior, table = load_model(with_history), measured_table(rows, "the earlier tree")
    store = sampler.snapshot.run.cache
    if level == "method":
        model = _cached(adapted_to_counts, prior, table, sampler.shares(window), store)
    else:
        model = _cached(adapted, prior, table, is_faulty, store)
    return replace(
        over_score_span(model, window.months),
        level=level,
        description=f"fitted to this repository, where {tally}",
        training=[
            *model.training,
            TrainingSet(window.start.id, len(rows), faulty, noun),
        ],
    )


def _cached(
    adapt: Callable[[Model, Table, NDArray[Any]], Model], prior: Model, table: Table, faults: NDArray[Any], store: Cache
) -> Model:
    """Adapting is quick, but importing its optimiser takes a fifth of a run that has all else from the cache."""
    numbers = "\0".join(table.numbers.columns), table.numbers.to_numpy(dtype=float).tobytes(), faults.tobytes()
    key = digest(product_version(), adapt.__name__, msgpack.encode(prior), *numbers)
    if kept := store.get([key]).get(key):
        return msgpack.decode(kept, type=Model)
    model = adapt(prior, table, faults)
    store.put({key: msgpack.encode(model)})
    return model
