"""Temporary folders."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def scratch_folder(inside: Path | None = None) -> Iterator[str]:
    """Yields a temporary folder, and ignores errors when deleting it after the block.

    Windows cannot delete a file that a virus scanner has open, and that must not make a run fail.
    """
    folder = TemporaryDirectory(prefix="faultrank-", dir=inside, ignore_cleanup_errors=True)
    try:
        with folder as name:
            yield name
    finally:
        folder.cleanup()  # a second time, in case Ctrl-C came during the first
