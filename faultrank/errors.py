"""The one error that callers need to know."""

from collections.abc import Iterator
from contextlib import contextmanager

from extractor.errors import SourceError
from predictor.errors import DataError


class InputError(ValueError):
    """Input that cannot be used. The message is one line with the cause and the remedy."""


@contextmanager
def input_errors() -> Iterator[None]:
    """Report a user's mistake as an InputError, whichever layer found it. Decorates every job."""
    try:
        yield
    except (SourceError, DataError) as error:
        raise InputError(str(error)) from error
