"""A snapshot is one revision of a tree. The functions in this folder open it, tabulate it, trace it and compare it."""

from extractor.snapshot.opening import open_snapshot
from extractor.snapshot.snapshot import Snapshot

__all__ = ["Snapshot", "open_snapshot"]
