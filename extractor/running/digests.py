"""Digests for cache keys: of any data, and of the installed program."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_PACKAGES = ("extractor", "faultrank", "grammars", "predictor")


def digest(*parts: bytes | str) -> bytes:
    """Returns a 16-byte hash that changes when any of the parts changes."""
    hasher = hashlib.sha256()  # most processors have instructions for it
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hasher.update(len(data).to_bytes(8))
        hasher.update(data)
    return hasher.digest()[:16]


def program_version(root: Path) -> bytes:
    """Returns a digest of every file of faultrank under `root`, of Python's version and of the installed libraries.

    It covers more than any one cached value depends on. So there is no list of files or libraries to keep up to date.
    """
    return digest(sys.version, *_library_versions(), "", *_names_and_contents(root))


def _names_and_contents(root: Path) -> Iterator[str | bytes]:
    for package in _PACKAGES:
        for folder, subfolders, names in os.walk(root / package):
            subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
            for name in sorted(names):
                # An editor's lock file may be a broken link.
                with suppress(OSError):
                    yield from (f"{folder.removeprefix(str(root))}/{name}", Path(folder, name).read_bytes())


def _library_versions() -> list[str]:
    """Returns names such as `numpy-2.1.0.dist-info`. Listing them is much quicker than reading the metadata inside."""
    names = set[str]()
    for folder in sys.path:
        with suppress(OSError):  # the path may name an archive or a missing folder
            found = (each.name for each in os.scandir(folder or "."))
            names.update(name for name in found if name.endswith((".dist-info", ".egg-info")))
    return sorted(names)


# Computed on import, so that it describes the code that is running, even if faultrank is upgraded meanwhile.
PROGRAM_VERSION = program_version(Path(__file__).parents[2])
