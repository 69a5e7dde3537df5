"""Which metrics predict faults beyond size."""

from typing import Unpack

from faultrank.api.frames import as_frame
from faultrank.api.table_options import LabelOptions, check_options, read_sources
from faultrank.errors import input_errors
from predictor.progress import no_progress
from predictor.tables.table import TableSource
from predictor.validation import study


class ValidateOptions(LabelOptions, total=False):
    prevalence: float | None  # the share of faulty rows at which to state accuracy


@input_errors()
def validation(table: TableSource, **options: Unpack[ValidateOptions]) -> study.Validation:
    """Test each metric of a table, or of a repository's dataset, against its faults, with size allowed for.

    The last note is the conclusion, and the other `attrs` hold it as data.
    """
    check_options(options, ValidateOptions)
    (source,) = read_sources([table], options)
    return study.validate(source.data, options.get("prevalence"), options.get("progress", no_progress))


validate = as_frame("validate", validation, study.Validation.frame)
