"""Keeping the cycle collector out of the way."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that builds millions of objects and keeps them, which the collector would scan again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if not gc.get_freeze_count():  # else the caller has frozen objects, which must stay so
                gc.freeze()
                gc.unfreeze()  # into the oldest generation, without the two scans that it takes to get there
            gc.enable()
