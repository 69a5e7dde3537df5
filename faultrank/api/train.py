"""`faultrank.train`: fits a model to known faults, for `rank` to use."""

from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from faultrank.api.options import AnyPath
from faultrank.api.table_options import LabelOptions, check_options, read_sources
from faultrank.errors import InputError, input_errors
from faultrank.learning.choice import definitions_version_of
from faultrank.output.destinations import check_destination
from faultrank.output.files import write_text
from faultrank.output.wording import describe_model
from predictor.models.model import Model, to_json
from predictor.models.scoring import score
from predictor.progress import no_progress
from predictor.tables.datasets import Dataset, pool_datasets
from predictor.tables.table import Table, TableSource
from predictor.training import DEFAULT_ALGORITHM, fit


@input_errors()
def train(
    *tables: TableSource, output: AnyPath, algorithm: str = DEFAULT_ALGORITHM, **options: Unpack[LabelOptions]
) -> pd.DataFrame:
    """Fits a model to tables or repositories, writes it to `output`, and returns the importance of each metric."""
    check_options(options, LabelOptions)
    check_destination(Path(output), [".json"], [*tables, *options.values()])
    if not tables:
        raise InputError("name a table or a repository to train on")
    sources = read_sources(tables, options)
    datasets = [source.data for source in sources]
    versions = {definitions_version_of(source.table) for source in sources}
    options.get("progress", no_progress)("Fitting", 0, 1)
    model = fit(datasets, algorithm, definitions_version=versions.pop() if len(versions) == 1 else None)
    write_text(to_json(model), Path(output))

    data = pool_datasets(datasets)
    result = _importance(model, data)
    notes = dict.fromkeys(note for each in (*datasets, data) for note in each.notes)
    result.attrs["notes"] = [
        *notes,
        f"Model: {describe_model(model)}",
        f"Wrote {output}: use it with `faultrank rank --model`.",
    ]
    result.attrs.update(data.attrs, algorithm=model.algorithm)
    return result


def _importance(model: Model, data: Dataset) -> pd.DataFrame:
    """Returns each metric's share of the variation in the training rows' scores, and the direction of its effect."""
    scored = score(model, Table(data.source, data.names.to_frame("row"), data.metrics))
    spread = scored.parts.abs().mean()
    slope = (scored.parts * (scored.values.rank() - scored.values.rank().mean())).sum()
    table = pd.DataFrame(
        {
            "metric": spread.index,
            "importance": spread / (spread.sum() or 1),
            "higher_values": np.select([spread < 1e-12, slope > 0], ["change nothing", "raise risk"], "lower risk"),
        }
    )
    return table.sort_values("importance", ascending=False, kind="stable", ignore_index=True)
