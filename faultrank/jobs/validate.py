"""Which metrics predict faults beyond size."""

from typing import Unpack

import pandas as pd

import predictor.validation.study
from faultrank.errors import input_errors
from faultrank.jobs.tables import LabelOptions, check_options, dataset
from predictor.progress import Progress, no_progress
from predictor.tables.table import TableSource, read_table


class ValidateOptions(LabelOptions, total=False):
    prevalence: float | None  # the share of faulty rows at which to state accuracy
    progress: Progress


@input_errors()
def validation(table: TableSource, **options: Unpack[ValidateOptions]) -> predictor.validation.study.Validation:
    """What `validate` returns, with the correlations, the nested models, their curves and the influential rows."""
    check_options(options, ValidateOptions)
    data = dataset(read_table(table), options)
    return predictor.validation.study.validate(data, options.get("prevalence"), options.get("progress", no_progress))


def validate(table: TableSource, **options: Unpack[ValidateOptions]) -> pd.DataFrame:
    """Test each metric of a table against its faults, with size allowed for. The last note is the conclusion."""
    return validation(table, **options).frame()
