"""Records what a run found for each Java file, so that the next run can keep what no edit has reached."""

import os
from collections.abc import Iterable, Mapping

from msgspec import Struct, json, msgpack

from extractor.discovery.tree import Tree
from extractor.facts import FileHeader
from extractor.java.invalidation import changed_names
from extractor.running.digests import digest
from extractor.running.run import Run

HEADER_STORE = "java headers"


class _Entry(Struct, array_like=True, gc=False):
    """One file's entry in the cached record of a run."""

    path: bytes  # a name that is not UTF-8 cannot be encoded as text
    content: bytes  # the key of its header and its body
    is_measured: bool
    result: bytes = b""  # a key, if the file has one


class RunRecord:
    """Compares the files of this run with those of the most similar earlier run that had the same `purpose`.

    `earlier` has that run's result for each measured file whose text is the same. Such a result still holds unless the
    file mentions one of `changed_names`.
    """

    def __init__(self, purpose: str, headers: Mapping[str, FileHeader], tree: Tree, run: Run) -> None:
        self._headers, self._run = headers, run
        self._store = run.cache.store(f"records of {purpose}", list[_Entry])
        self._entries = [
            _Entry(os.fsencode(path), each.content_key, each.is_measured) for path, each in headers.items()
        ]
        # Records are kept of these very files, of this folder's last working tree and commit, and of any last run.
        anywhere = digest(json.encode(tree.settings.libraries.get("java", {})))
        of_tree, of_commit = (digest(anywhere, str(tree.path), kind) for kind in ("tree", "commit"))
        self.key = digest(anywhere, msgpack.encode(self._entries))  # of all files as they are now
        self._places = [self.key, of_commit if tree.commit else of_tree, anywhere]
        self._saved = self._store.get_many({key: key for key in (*self._places, of_tree, of_commit)})
        self.earlier, self.changed_names = self._compare(_most_similar(self._entries, self._saved.values()))

    def _compare(self, record: list[_Entry]) -> tuple[dict[str, bytes], set[str]]:
        if not record:
            return {}, set()
        headers, entries = self._headers, {os.fsdecode(entry.path): entry for entry in record}
        same = {path for path in entries.keys() & headers.keys() if entries[path].content == headers[path].content_key}
        edited = {path: entry.content for path, entry in entries.items() if path not in same}
        then = self._run.cache.store(HEADER_STORE, bytes).get_many(edited)
        if len(then) < len(edited):  # some were evicted
            return {}, set()
        then |= {path: headers[path].encoded for path in same}
        names = changed_names(
            {path: (then[path], entry.is_measured) for path, entry in entries.items()},
            {path: (each.encoded, each.is_measured) for path, each in headers.items()},
        )
        if names is None:
            return {}, set()
        return {
            path: entries[path].result for path in same if entries[path].result and headers[path].is_measured
        }, names

    def save(self, results: Mapping[str, bytes]) -> None:
        """Stores this run's result for each file, by its path."""
        for entry, path in zip(self._entries, self._headers, strict=True):
            entry.result = results.get(path, b"")
        self._store.put_many(
            {place: self._entries for place in self._places if self._saved.get(place) != self._entries}
        )


def _most_similar(record: list[_Entry], others: Iterable[list[_Entry]]) -> list[_Entry]:
    own = {(entry.path, entry.content) for entry in record}
    return min(others, key=lambda other: len(own ^ {(each.path, each.content) for each in other}), default=[])
