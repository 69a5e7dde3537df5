"""Which metrics predict faults beyond size."""

from typing import Unpack

from faultrank.api.frames import as_frame
from faultrank.api.table_options import LabelOptions, check_options, dataset
from faultrank.errors import input_errors
from predictor.progress import Progress, no_progress
from predictor.tables.table import TableSource, read_table
from predictor.validation import study


class ValidateOptions(LabelOptions, total=False):
    prevalence: float | None  # the share of faulty rows at which to state accuracy
    progress: Progress


@input_errors()
def validation(table: TableSource, **options: Unpack[ValidateOptions]) -> study.Validation:
    """Test each metric of a table against its faults, with size allowed for. The last note is the conclusion."""
    check_options(options, ValidateOptions)
    data = dataset(read_table(table), options)
    return study.validate(data, options.get("prevalence"), options.get("progress", no_progress))


validate = as_frame("validate", validation, study.Validation.frame)
