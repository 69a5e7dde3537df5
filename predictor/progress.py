"""The callback through which a long analysis reports its progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # takes the stage's name, the steps done and the total steps


def no_progress(stage: str, done: int, total: int) -> None:
    """Ignores a progress report. This is the default callback."""
