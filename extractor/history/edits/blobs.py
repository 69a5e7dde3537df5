"""Reads the texts of git blobs, a few at a time to limit memory."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from extractor.discovery.git import Objects
from extractor.discovery.text import RefusedFileError, decode

_BYTES_AT_ONCE = 2**24
_LONE_CARRIAGE_RETURN = re.compile(rb"\r(?!\n)")


class ConvertedText(str):
    """The text of a blob whose bytes git cannot compare line by line, such as UTF-16 or lines that end in CR alone."""

    __slots__ = ()


def sizes_of(objects: Objects, blobs: Iterable[str]) -> dict[str, int]:
    """Returns the size in bytes of each blob that the clone has. The blob "" stands for an empty file."""
    sizes = {"": 0}
    if asked := set(blobs) - {""}:
        check = "--batch-check=%(objectname) %(objectsize)"
        answers = map(str.split, objects.read("cat-file", "--buffer", check, stdin=_list(asked)).decode().splitlines())
        sizes |= {name: int(size) for name, size in answers if size.isdigit()}
    return sizes


def texts_of(objects: Objects, groups: Sequence[Sequence[str]], sizes: dict[str, int]) -> Iterator[list[str]]:
    """Yields the texts of each group of blobs. Every blob must be in `sizes`."""
    start = 0
    while start < len(groups):
        wanted: dict[str, int] = {}
        end, total = start, 0
        while end < len(groups) and total < _BYTES_AT_ONCE:
            more = {blob: sizes[blob] for blob in groups[end] if blob and blob not in wanted}
            wanted |= more
            end, total = end + 1, total + sum(more.values())
        answer = objects.read("cat-file", "--buffer", "--batch=%(objectsize)", stdin=_list(wanted))
        texts, position = {"": ""}, 0
        for blob, size in wanted.items():
            position += len(f"{size}\n")
            texts[blob] = _text(answer[position : position + size])
            position += size + 1
        yield from ([texts[blob] for blob in group] for group in groups[start:end])
        start = end


def _text(data: bytes) -> str:
    """Decodes a blob into the same lines as when the file is measured. A binary file gives one zero byte."""
    if b"\0" not in data and not (b"\r" in data and _LONE_CARRIAGE_RETURN.search(data)):
        with suppress(UnicodeDecodeError):
            return data.decode()
    try:
        return ConvertedText(decode(data).replace("\0", "\N{SYMBOL FOR NULL}"))
    except RefusedFileError:
        return "\0"


def _list(blobs: Iterable[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in blobs).encode()
