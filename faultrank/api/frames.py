"""Wraps a function that returns a rich result, so that the public API returns a DataFrame."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

import pandas as pd

P = ParamSpec("P")
R = TypeVar("R")


def as_frame(name: str, job: Callable[P, R], frame: Callable[[R], pd.DataFrame]) -> Callable[P, pd.DataFrame]:
    """Wraps the function `job` so that its result is converted to a DataFrame by `frame`, and returns the wrapper.

    The wrapper is called `name`, and has the parameters and the docstring of `job`.
    """

    @wraps(job)
    def public(*arguments: P.args, **options: P.kwargs) -> pd.DataFrame:
        return frame(job(*arguments, **options))

    signature = inspect.signature(job).replace(return_annotation=pd.DataFrame)
    vars(public)["__signature__"] = signature
    public.__name__ = public.__qualname__ = name
    return public
