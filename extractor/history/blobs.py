"""The texts of files in a repository, a few at a time."""

from collections.abc import Iterable, Iterator, Sequence

from extractor.discovery.git import Objects

_BYTES_AT_ONCE = 2**24


def sizes_of(objects: Objects, blobs: Iterable[str]) -> dict[str, int]:
    """In bytes, for those that the clone has. "" stands for an empty file."""
    sizes = {"": 0}
    if asked := set(blobs) - {""}:
        check = "--batch-check=%(objectname) %(objectsize)"
        answers = map(str.split, objects.read("cat-file", "--buffer", check, stdin=_list(asked)).decode().splitlines())
        sizes |= {name: int(size) for name, size in answers if size.isdigit()}
    return sizes


def texts_of(objects: Objects, groups: Sequence[Sequence[str]], sizes: dict[str, int]) -> Iterator[list[str]]:
    """The texts of each group of blobs, all of which must be in `sizes`."""
    start = 0
    while start < len(groups):
        wanted: dict[str, int] = {}
        end, total = start, 0
        while end < len(groups) and total < _BYTES_AT_ONCE:
            more = {blob: sizes[blob] for blob in groups[end] if blob and blob not in wanted}
            wanted |= more
            end, total = end + 1, total + sum(more.values())
        answer = memoryview(objects.read("cat-file", "--buffer", "--batch=%(objectsize)", stdin=_list(wanted)))
        texts, position = {"": ""}, 0
        for blob, size in wanted.items():
            position += len(f"{size}\n")
            texts[blob] = str(answer[position : position + size], errors="backslashreplace")
            position += size + 1
        yield from ([texts[blob] for blob in group] for group in groups[start:end])
        start = end


def _list(blobs: Iterable[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in blobs).encode()
