"""Temporary folders."""

from pathlib import Path
from tempfile import TemporaryDirectory


def scratch_folder(inside: Path | None = None) -> TemporaryDirectory[str]:
    """Creates a temporary folder, and ignores errors when deleting it.

    Windows cannot delete a file that a virus scanner has open, and that must not make a run fail.
    """
    return TemporaryDirectory(prefix="faultrank-", dir=inside, ignore_cleanup_errors=True)
