"""Computes diffs between versions of files, with one git process for many pairs of versions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from extractor.discovery.git import Objects, objects_of
from extractor.discovery.roles import language_of
from extractor.discovery.scratch import scratch_folder
from extractor.facts import Language
from extractor.history.batches import batches_of, cache_key
from extractor.history.commits import Change, History
from extractor.history.edits.blobs import ConvertedText, sizes_of, texts_of
from extractor.history.edits.code_edits import Span, code_edits
from extractor.lexing.code_lines import has_code
from extractor.running.cache import Cache

_BATCH = 2000  # pairs
_HEADS = re.compile(r"\n(?:diff --git (\d+)|(Binary) files |@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)")
_UNQUOTABLE = re.compile(rb"[^\w/.-]")

_Pair = tuple[str, str, Language]  # the old blob, the new blob and their language


class Hunk(NamedTuple):
    """A run of lines that were replaced. Lines count from 1. An empty side starts at the line after the gap."""

    old_start: int
    removed: list[str]
    new_start: int
    added: list[str]


class Diff(NamedTuple):
    """The differences between two versions of a file."""

    hunks: list[Hunk]  # those that change code
    others: list[Span]  # where only comments or spacing differ, which shifts the lines below


def changed_lines(history: History, changes: Sequence[Change]) -> list[list[Hunk] | None]:
    """Returns the hunks of each change, except those that only touch comments or spacing.

    A change has None if its file is binary or the clone lacks the text.
    """
    with objects_of(history.folder) as objects:
        return list(code_hunks(objects, changes, history.run.cache))


def code_hunks(objects: Objects, changes: Sequence[Change], cache: Cache) -> Iterator[list[Hunk] | None]:
    """Yields the diff hunks of each change, without those that only touch comments or spacing, using open `objects`.

    It yields None for a change whose file is binary, or whose text the clone lacks.
    """
    return (diff.hunks if diff else None for diff in diffs_of(objects, changes, cache))


def diffs_of(objects: Objects, changes: Sequence[Change], cache: Cache) -> Iterator[Diff | None]:
    """Yields the diff of each change, or None if its file is binary or the clone lacks the text. Diffs are cached."""
    store = cache.store("diffs", Diff)
    for batch in batches_of(changes, _BATCH):
        pairs: list[_Pair] = [(each.old_blob, each.blob, language_of(each.path) or "cpp") for each in batch]
        keys = {pair: cache_key(objects, *pair) for pair in pairs if all(pair)}
        known = store.get_many(keys)
        # Git unpacks the versions of one file fastest if they come together, the latest first.
        in_order = sorted(zip(reversed(batch), reversed(pairs), strict=True), key=lambda both: both[0].file)
        fresh = dict(_compare_code(objects, list(dict.fromkeys(pair for _, pair in in_order if pair not in known))))
        store.put_many({keys[pair]: diff for pair, diff in fresh.items() if pair in keys})
        yield from map((known | fresh).get, pairs)


def _compare_code(objects: Objects, pairs: list[_Pair]) -> Iterator[tuple[_Pair, Diff]]:
    """Yields each pair with its diff, except the pairs that are binary or that the clone lacks."""
    sizes = sizes_of(objects, (blob for pair in pairs for blob in pair[:2]))
    pairs = [pair for pair in pairs if pair[0] in sizes and pair[1] in sizes]
    edits = {index: pair[:2] for index, pair in enumerate(pairs) if all(pair)}
    spans = _spans(_patch(objects, edits)) if edits else {}
    texts = texts_of(objects, [pair[:2] for pair in pairs], sizes)
    last, old = "", list[str]()
    to_convert = []
    for index, (pair, (before, after)) in enumerate(zip(pairs, texts, strict=True)):
        if index in edits and ConvertedText in (type(before), type(after)):
            to_convert.append(pair)
            continue
        new = old if after is last else _lines(after)  # one pair's old version is the next one's new
        last, old, language = before, _lines(before), pair[2]
        if index in edits:
            own = spans.get(index, [])
            found = None if own is None else code_edits(old, new, own, language)
        else:
            own = []
            whole = [Span(0, len(old), 0, len(new))] if has_code(before or after, language) else []
            found = None if "\0" in (before or after) else whole
        if found is not None:
            hunks = [Hunk(a + 1, old[a:b], c + 1, new[c:d]) for a, b, c, d in found]
            yield pair, Diff(hunks, sorted({*(own or ())} - {*found}))
    if to_convert:
        blobs = _as_utf8(objects, (blob for pair in to_convert for blob in pair[:2]))
        copies = {pair: (blobs.get(pair[0], pair[0]), blobs.get(pair[1], pair[1]), pair[2]) for pair in to_convert}
        diffs = dict(_compare_code(objects, list(copies.values())))
        yield from ((pair, diffs[copy]) for pair, copy in copies.items() if copy in diffs)


def _as_utf8(objects: Objects, blobs: Iterable[str]) -> dict[str, str]:
    """Copies each blob that git cannot compare by lines to UTF-8 with line feeds, and returns the copies' ids."""
    sizes = sizes_of(objects, blobs)
    with scratch_folder() as folder:
        files = {}
        for blob, (text,) in zip(sizes, texts_of(objects, [[blob] for blob in sizes], sizes), strict=True):
            if isinstance(text, ConvertedText):
                files[blob] = Path(folder, blob)
                files[blob].write_bytes(text.encode())
        return dict(zip(files, store_files(objects, list(files.values())), strict=True)) if files else {}


def store_files(objects: Objects, files: Sequence[Path]) -> list[str]:
    """Returns the blob id of each file as it is on disk, and stores the blobs that git does not have yet.

    They go to the temporary repository, never to the user's.
    """

    def blobs(of: Sequence[Path], *options: str) -> list[str]:
        # Git reads a line that starts with a quotation mark as a C string, which can spell any name.
        quoted = b"".join(b'"%s"\n' % _UNQUOTABLE.sub(_in_octal, bytes(file.absolute())) for file in of)
        return objects.write("hash-object", *options, "--no-filters", "--stdin-paths", stdin=quoted).decode().split()

    named = dict(zip(files, blobs(files), strict=True))
    present = objects.present(list(named.values()))
    if new := [file for file, blob in named.items() if blob not in present]:
        named.update(zip(new, blobs(new, "-w"), strict=True))
    return [named[file] for file in files]


def _in_octal(byte: re.Match[bytes]) -> bytes:
    return b"\\%03o" % ord(byte[0])


def _patch(objects: Objects, pairs: dict[int, tuple[str, str]]) -> str:
    # One git process compares either two blobs or two trees, so the pairs are put into two trees.
    trees = [_tree(objects, {index: pair[side] for index, pair in pairs.items()}) for side in (0, 1)]
    options = "--patch", "--unified=0", "--no-prefix", "--ignore-all-space"
    return objects.read("diff-tree", *options, *trees).decode(errors="replace")


def _tree(objects: Objects, blobs: dict[int, str]) -> str:
    listing = "".join(f"100644 blob {blob}\t{index:04}\n" for index, blob in blobs.items())
    return objects.write("mktree", "--missing", stdin=listing.encode()).decode().strip()


def _lines(text: str) -> list[str]:
    lines = (text.replace("\r\n", "\n") if "\r" in text else text).split("\n")
    return lines if lines[-1] else lines[:-1]


def _spans(patch: str) -> dict[int, list[Span] | None]:
    """Reads the positions of a patch's hunks, which is quicker than reading their lines. A binary file has None."""
    files: dict[int, list[Span] | None] = {}
    spans: list[Span] = []
    index = 0
    for name, is_binary, old_start, old_count, new_start, new_count in _HEADS.findall("\n" + patch):
        if name:
            index = int(name)
            spans = files[index] = []
        elif is_binary:
            files[index] = None
        else:
            old, new = int(old_start) - (old_count != "0"), int(new_start) - (new_count != "0")
            spans.append(Span(old, old + int(old_count or 1), new, new + int(new_count or 1)))
    return files
