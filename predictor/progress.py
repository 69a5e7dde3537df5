"""How a long analysis says how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # the stage's name, steps done, steps in all


def no_progress(stage: str, done: int, total: int) -> None:
    """Report nothing."""
