"""Digests the headers outside the tree, so that cached results are dropped when those headers change."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from extractor.cpp.project.flags import Flags
from extractor.discovery.text import RefusedFileError, read_bytes
from extractor.running.digests import digest

# This also matches in `__has_include` and `#define`. A false match costs only one file lookup.
_HEADER_NAME = re.compile(rb'(?:include|include_next|define[ \t]+\w+)[ \t(]*[<"]([\w/.+-]+)[>"]')


class ExternalHeaders:
    """Computes digests of system and library headers, for checking cached results."""

    def __init__(self) -> None:
        self._read = cache(_read)
        self._exists = cache(os.path.isfile)
        self._digester = cache(self._make_digester)

    def digest(self, flags: Flags, files: Sequence[bytes]) -> bytes:
        """Returns a digest that changes if one of the header `files` changes.

        It also changes if a missing header is installed, or a new header shadows one of them on the search path.
        """
        return digest(b"".join(map(self._digester(flags.folders, flags.is_cpp), files)))

    def _make_digester(self, given: tuple[Path, ...], is_cpp: bool) -> Callable[[bytes], bytes]:
        system = Flags("gnu++" if is_cpp else "gnu").system_folders()
        folders = [os.fsencode(each) + b"/" for each in (*given, *system)]
        holders = cache(lambda name: bytes(self._exists(folder + name) for folder in folders))
        return cache(partial(self._file_digest, folders, holders))

    def _file_digest(self, folders: list[bytes], holders: Callable[[bytes], bytes], file: bytes) -> bytes:
        content, names = self._read(file)
        own_names = [file.removeprefix(folder) for folder in folders if file.startswith(folder)]
        beside = file[: file.replace(b"\\", b"/").rfind(b"/") + 1]
        siblings = bytes(self._exists(beside + name) for name in names)
        return digest(file, content, siblings, b"".join(map(holders, (*own_names, *names))))


def _read(file: bytes) -> tuple[bytes, list[bytes]]:
    """Returns the digest of a header's text, and the headers that it names."""
    with suppress(RefusedFileError):
        data = read_bytes(Path(os.fsdecode(file)))
        return digest(data), _HEADER_NAME.findall(data)
    return b"", []
