"""InputError, the only exception that callers of the API need to catch."""

from collections.abc import Iterator
from contextlib import contextmanager

from extractor.errors import SourceError
from predictor.errors import DataError


class InputError(ValueError):
    """The user's input cannot be used. The message is one line that gives the cause and what to do about it."""


@contextmanager
def input_errors() -> Iterator[None]:
    """Turns the extractor's and the predictor's errors into InputError. Every API function uses it."""
    try:
        yield
    except (SourceError, DataError) as error:
        raise InputError(str(error)) from error
