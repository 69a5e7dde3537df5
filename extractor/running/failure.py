"""The result of a task that a worker could not finish."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Failure:
    """The reason why a task has no result. The cause may be temporary, so a failure is never cached."""

    reason: str
