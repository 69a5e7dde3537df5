"""Shows a line of progress in the terminal. Any other output clears that line first.

No thread redraws it, because workers are forked while it is shown and would inherit that thread's locks.
"""

import os
import sys
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

_SECONDS_BETWEEN_REDRAWS = 0.1
_BAR_WIDTH = 20


@dataclass
class _Line:
    stage: str = ""
    width: int = 0
    drawn: float = 0


_line = _Line()
_starts: list[tuple[str, float]] = []  # each step, and when it began


def show_progress(stage: str, done: int = 0, total: int = 1) -> None:
    """Shows the stage's name and a progress bar, if standard error is a terminal.

    A stage of one step has no bar. It also notes when each stage begins, for `take_step_times`.
    """
    if not _starts or _starts[-1][0] != stage:
        _starts.append((stage, time.monotonic()))
    is_due = stage != _line.stage or done == total or time.monotonic() - _line.drawn > _SECONDS_BETWEEN_REDRAWS
    if is_due and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        steps = f"  [{'#' * (_BAR_WIDTH * done // total):{_BAR_WIDTH}}] {done:,}/{total:,}" if total > 1 else "..."
        _draw(stage, (stage + steps)[: _columns() - 1])  # a line that wraps could not be drawn over


def clear_progress() -> None:
    """Erases the progress line, if there is one."""
    if _line.width:
        _draw("", "")


def take_step_times() -> dict[str, float]:
    """Returns the seconds that each stage of `show_progress` has taken since the last call, and resets the times."""
    times: dict[str, float] = defaultdict(float)
    for (stage, start), (_, end) in pairwise([*_starts, ("", time.monotonic())]):
        times[stage] += end - start
    _starts.clear()
    return times


def _columns() -> int:
    with suppress(OSError):  # Windows takes NUL for a terminal
        return os.get_terminal_size(sys.stderr.fileno()).columns or 80
    return 80


def _draw(stage: str, text: str) -> None:
    padded = text.ljust(_line.width)
    _line.stage, _line.width, _line.drawn = stage, len(text), time.monotonic()
    with suppress(OSError):  # the terminal has been closed
        print(f"\r{padded}", end="\r", file=sys.stderr, flush=True)
