"""Finds the files of a commit that are already on disk, so that they need not be copied out of git."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from extractor.discovery.git import blob_id
from extractor.discovery.text import RefusedFileError, read_bytes


@dataclass(frozen=True)
class Borrowed:
    """The files of a commit that are read from another folder, which has the same bytes at the same paths."""

    folder: Path = Path()
    blobs: Mapping[str, str] = field(default_factory=dict)  # git's id of each file, by its path

    def matching(self) -> "Borrowed":
        """Returns those of the files that the folder has now, byte for byte."""
        found = {}
        for path, blob in self.blobs.items():
            with suppress(RefusedFileError):
                if blob_id(read_bytes(f"{self.folder}/{path}"), like=blob) == blob:
                    found[path] = blob
        return Borrowed(self.folder, found)

    def is_intact(self) -> bool:
        """Returns whether every file still matches. The user may have edited one during the run."""
        return self.matching() == self
