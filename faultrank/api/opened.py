"""A result whose tree is still open, so that what only a report needs is measured only for a report."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import wraps
from typing import Generic, ParamSpec, TypeVar

from faultrank.report_data.gathering import ReportData

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Opened(Generic[R]):
    result: R
    details: Callable[[], ReportData]


def result_of(job: Callable[P, AbstractContextManager[Opened[R]]]) -> Callable[P, R]:
    @wraps(job)
    def finished(*arguments: P.args, **options: P.kwargs) -> R:
        with job(*arguments, **options) as opened:
            return opened.result

    return finished
