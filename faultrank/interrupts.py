"""Exits cleanly on Ctrl-C and other signals to stop."""

import signal
from types import FrameType

_NAMES = "SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"  # the last is Ctrl-Break, on Windows
_SIGNALS = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]


def exit_on_signals() -> None:
    """Installs handlers that raise SystemExit on Ctrl-C, SIGTERM and the like, so that cleanup code runs.

    A signal that is already ignored, as under nohup, stays ignored.
    """
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _exit)


def _exit(number: int, frame: FrameType | None) -> None:
    for other in _SIGNALS:  # a second Ctrl-C must not cut the cleaning short
        signal.signal(other, signal.SIG_IGN)
    raise SystemExit(128 + number)
