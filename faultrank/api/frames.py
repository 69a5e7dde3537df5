"""The public form of a job whose result holds more than one table."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

import pandas as pd

P = ParamSpec("P")
R = TypeVar("R")


def as_frame(name: str, job: Callable[P, R], frame: Callable[[R], pd.DataFrame]) -> Callable[P, pd.DataFrame]:
    """A function with the job's parameters and docstring, which returns the table that `-o` writes."""

    @wraps(job)
    def public(*arguments: P.args, **options: P.kwargs) -> pd.DataFrame:
        return frame(job(*arguments, **options))

    signature = inspect.signature(job).replace(return_annotation=pd.DataFrame)
    vars(public)["__signature__"] = signature
    public.__name__ = public.__qualname__ = name
    return public
