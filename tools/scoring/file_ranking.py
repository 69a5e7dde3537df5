"""Scores models of files, each project with a model that was fitted to the other projects."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from predictor.evaluation.accuracy import roc_area, share_found
from predictor.models.adapting import adapt_logistic, can_adapt
from predictor.models.model import Model
from predictor.models.scoring import score
from tools.training.file_samples import FileSample, without_project

_FIRST_FILES = 20


def held_out_scores(
    samples: Sequence[FileSample], fit: Callable[[Sequence[FileSample]], Model], adapt: bool = False
) -> pd.DataFrame:
    """Returns each project's mean ROC area (`roc_area`) and share of faulty files among its first 20 (`first_20`).

    With `adapt`, the model also learns from the project's earlier fixes, as `rank` does.
    """
    rows = []
    for project in sorted({sample.project for sample in samples}):
        bundled = fit(without_project(samples, project))
        for sample in (sample for sample in samples if sample.project == project):
            model, earlier = bundled, sample.earlier
            if adapt and earlier and can_adapt(earlier.faulty):
                model = adapt_logistic(bundled, earlier.table, earlier.faulty)
            scores = np.asarray(score(model, sample.table).scores, dtype=np.float64)[sample.labelled]
            faulty = sample.faulty.astype(float)
            found = faulty.sum() * share_found(faulty, scores, np.ones(len(scores)), _FIRST_FILES)
            rows.append([project, roc_area(faulty, scores), found / _FIRST_FILES])
    return pd.DataFrame(rows, columns=["Project", "roc_area", "first_20"]).groupby("Project").mean()
