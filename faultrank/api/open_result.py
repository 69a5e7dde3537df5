"""Keeps a tree open after it is ranked, so that the details for an HTML report are measured only on request."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import wraps
from typing import Generic, ParamSpec, TypeVar

from faultrank.report_data.data import ReportData

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class OpenResult(Generic[R]):
    """A result whose source tree is still open, so that calling `details` can measure more for an HTML report."""

    result: R
    details: Callable[[], ReportData]


def closing_tree(
    job: Callable[P, AbstractContextManager[OpenResult[R]]], finish: Callable[[R], R] = lambda result: result
) -> Callable[P, R]:
    """Wraps `job`, whose result keeps a source tree open. The wrapper returns `finish(result)` and closes the tree.

    Its signature lacks the job's parameter `for_report`, which only prepares for a call of `details`.
    """

    @wraps(job)
    def finished(*arguments: P.args, **options: P.kwargs) -> R:
        with job(*arguments, **options) as opened:
            return finish(opened.result)

    signature = inspect.signature(job)
    kept = [each for each in signature.parameters.values() if each.name != "for_report"]
    vars(finished)["__signature__"] = signature.replace(parameters=kept)
    return finished
