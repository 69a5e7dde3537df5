"""Pausing Python's garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Turns off the garbage collector during the block.

    This speeds up work that builds millions of objects and keeps them, which the collector would scan many times.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if not gc.get_freeze_count():  # objects that the caller has frozen must stay frozen
                gc.freeze()
                gc.unfreeze()  # moves all objects to the oldest generation without scanning them
            gc.enable()
