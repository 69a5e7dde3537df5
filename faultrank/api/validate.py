"""`faultrank.validate`: finds which metrics predict faults better than size alone."""

from typing import Unpack

from faultrank.api.frames import as_frame
from faultrank.api.table_options import LabelOptions, check_options, read_sources
from faultrank.errors import input_errors
from predictor.progress import no_progress
from predictor.tables.table import TableSource
from predictor.validation import study


class ValidateOptions(LabelOptions, total=False):
    """The keyword options of `validate`."""

    prevalence: float | None  # the share of faulty rows at which to state accuracy


@input_errors()
def validation(table: TableSource, **options: Unpack[ValidateOptions]) -> study.Validation:
    """Tests each metric of a table, or of a repository's dataset, against its faults, while controlling for size.

    The last note is the conclusion, and the other `attrs` hold it as data.
    """
    check_options(options, ValidateOptions)
    (source,) = read_sources([table], options)
    return study.validate(source.data, options.get("prevalence"), options.get("progress", no_progress))


validate = as_frame("validate", validation, study.Validation.frame)
