"""Making Python's garbage collector run less often, or not at all."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_PER_COLLECTION = 50_000  # Python's default is 700 or 2,000


def collect_rarely(objects: int = _OBJECTS_PER_COLLECTION) -> None:
    """Makes the garbage collector run less often. It is for faultrank's own processes, not for a caller of the API."""
    gc.set_threshold(objects)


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
