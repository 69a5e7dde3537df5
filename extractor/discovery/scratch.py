"""Temporary folders."""

from pathlib import Path
from tempfile import TemporaryDirectory


def scratch_folder(inside: Path | None = None) -> TemporaryDirectory[str]:
    """Windows cannot delete a file that a virus scanner has open, and that must not cost a run its result."""
    return TemporaryDirectory(prefix="faultrank-", dir=inside, ignore_cleanup_errors=True)
