"""Lowers and then binds all Java files, in parallel, and caches the result of each stage.

A file's lowering depends on its content alone. Its binding depends also on other files' headers, but not on their
method bodies. So each run leaves a record of what it bound, and the next binds only the files that have changed and
those that the changes to headers can reach.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, json, msgpack
from msgspec.structs import replace

from extractor.discovery.text import RefusedFileError, decode, read_bytes
from extractor.discovery.tree import SourceFile, Tree
from extractor.facts import Extraction, FileFacts, FileHeader
from extractor.java.bind.class_table import ClassTable
from extractor.java.bind.interpreter import bind
from extractor.java.bind.libraries import Libraries
from extractor.java.invalidation import Headers, changed_names, mentions_any
from extractor.java.lower import lower
from extractor.java.operations import Body, BodyFacts, add_key_suffix
from extractor.running.digests import digest
from extractor.running.failure import Failure
from extractor.running.run import Run
from extractor.running.workers import run_small_tasks

_PACKAGES_NAMED = 5
_PACKAGE = re.compile(r"[a-z]\w*(\.[a-z]\w*){1,2}(?=\.)")  # its first parts, which name the library

_class_table: ClassTable  # in a worker that binds


def extract(tree: Tree, files: list[SourceFile], run: Run, *, binds_names: bool = True) -> Extraction:
    """Returns the facts of the given Java files. Without `binds_names` they have no uses and no bases."""
    measured = [file.path for file in files]
    # Code that is left out is not measured, but calls into it are bound, as into any library. Only tests use tests.
    measures_tests = any(file.role == "test" for file in files)
    libraries = [
        file.path for file in tree.left_out if file.language == "java" and (measures_tests or file.role != "test")
    ]
    stages = _Stages(tree, run)
    if binds_names:
        stages.find_headers(measured + libraries)
    found = stages.bind_all(measured) if binds_names else stages.unbound_facts(measured)
    facts = [
        found.get(path) or FileFacts(path=path, parse="failed", problem=stages.failures[path]) for path in measured
    ]
    return Extraction(facts, _missing_libraries(facts), stages.file_headers)


class _Entry(Struct, array_like=True, gc=False):
    """One file's entry in the cached record of a run."""

    path: bytes  # a name that is not UTF-8 cannot be encoded as text
    content: bytes  # the key of its header and its body
    is_measured: bool
    facts: bytes = b""  # their key, if it was bound
    binding: bytes = b""  # the key of all files as they were when it was bound


class _Bound(NamedTuple):
    key: bytes  # of their content, so that rows outlast a binding that changes nothing
    facts: bytes

    def decoded(self, path: str) -> FileFacts:
        return replace(msgpack.decode(self.facts, type=FileFacts), path=path, digest=self.key)


class _Stages:
    """Results stay encoded until the end: they are smaller so, and ready for the cache and for a worker."""

    def __init__(self, tree: Tree, run: Run) -> None:
        self._tree, self._run = tree, run
        self._header_store = run.cache.store("java headers", bytes)
        self._body_store = run.cache.store("java bodies", bytes)
        self._facts_store = run.cache.store("java facts", bytes)
        self._record_store = run.cache.store("java binding records", list[_Entry])
        self.failures: dict[str, str] = {}
        self.file_headers: dict[str, FileHeader] = {}
        self._keys: dict[str, bytes] = {}
        self._headers: dict[str, bytes] = {}
        self._bodies: dict[str, bytes] = {}

    def _find_keys(self, paths: list[str]) -> None:
        for path in paths:
            with suppress(RefusedFileError):  # its worker will give the reason
                self._keys[path] = content_key(path, read_bytes(f"{self._tree.root}/{path}"))

    def unbound_facts(self, paths: list[str]) -> dict[str, FileFacts]:
        self._find_keys(paths)
        self._bodies = self._body_store.get_many(self._keys)
        self._lower([path for path in paths if path not in self._bodies])
        found = {}
        for path in list(self._bodies):
            facts = msgpack.decode(self._bodies.pop(path), type=BodyFacts).facts
            add_key_suffix(facts, f" {path!a}")
            found[path] = replace(facts, path=path, digest=self._keys[path])
        return found

    def find_headers(self, paths: list[str]) -> None:
        self._find_keys(paths)
        self._headers = self._header_store.get_many(self._keys)
        self._lower([path for path in paths if path not in self._headers])

    def _lower(self, paths: list[str]) -> None:
        headers, bodies = dict[bytes, bytes](), dict[bytes, bytes]()
        results = run_small_tasks(
            _lower_file, [f"{self._tree.root}/{path}" for path in paths], self._run, "Parsing Java"
        )
        for path, result in zip(paths, results, strict=True):
            if isinstance(result, Failure):
                self.failures[path] = result.reason
                self._headers.pop(path, None)
            else:
                self._keys[path], self._headers[path], self._bodies[path] = key, header, body = result
                headers[key], bodies[key] = header, body
        self._header_store.put_many(headers)
        self._body_store.put_many(bodies)

    def bind_all(self, paths: list[str]) -> dict[str, FileFacts]:
        measured, extra_names = set(paths), dict(self._tree.settings.libraries.get("java", {}))
        headers = {path: (header, path in measured) for path, header in sorted(self._headers.items())}
        record = [_Entry(os.fsencode(path), self._keys[path], path in measured) for path in headers]
        # Records are kept of these very files, of this folder's last working tree and commit, and of any last run.
        anywhere = digest(json.encode(extra_names))
        of_tree, of_commit = (digest(anywhere, str(self._tree.path), kind) for kind in ("tree", "commit"))
        places = [digest(anywhere, msgpack.encode(record)), of_commit if self._tree.commit else of_tree, anywhere]
        records = self._record_store.get_many({key: key for key in (*places, of_tree, of_commit)})
        earlier = _most_similar(record, records.values())
        bound = self._reusable_facts(earlier, headers) if earlier else {}
        wanted = [path for path in paths if path in headers and path not in bound]
        self._bodies |= self._body_store.get_many(
            {path: self._keys[path] for path in wanted if path not in self._bodies}
        )
        if evicted := [path for path in wanted if path not in self._bodies]:
            self._lower(evicted)
            return self.bind_all(paths)
        bindings = {entry.path: entry.binding for entry in earlier or () if os.fsdecode(entry.path) in bound}
        bound |= self._bind(wanted, headers, extra_names)
        for entry, path in zip(record, headers, strict=True):
            if path in bound:
                entry.facts, entry.binding = bound[path].key, bindings.get(entry.path, places[0])
            self.file_headers[path] = FileHeader(headers[path][0], entry.content, entry.binding, entry.is_measured)
        self._record_store.put_many({place: record for place in places if records.get(place) != record})
        return {path: bound.pop(path).decoded(path) for path in list(bound)}

    def _reusable_facts(self, record: list[_Entry], headers: Headers) -> dict[str, _Bound]:
        """The facts of an earlier run that no change since can have reached."""
        entries = {os.fsdecode(entry.path): entry for entry in record}
        same = {path for path, entry in entries.items() if path in headers and entry.content == self._keys[path]}
        then = self._header_store.get_many({path: entry.content for path, entry in entries.items() if path not in same})
        then |= {path: headers[path][0] for path in same}
        if len(then) < len(entries):  # some were evicted
            return {}
        names = changed_names({path: (then[path], entry.is_measured) for path, entry in entries.items()}, headers)
        if names is None:
            return {}
        found = self._facts_store.get_many(
            {path: entries[path].facts for path in headers if path in same and headers[path][1]}
        )
        return {
            path: _Bound(entries[path].facts, facts) for path, facts in found.items() if not mentions_any(facts, names)
        }

    def _bind(self, paths: list[str], headers: Headers, extra_names: dict[str, list[str]]) -> dict[str, _Bound]:
        tasks = [(path, self._bodies.pop(path)) for path in paths]
        results = run_small_tasks(
            _bind_file, tasks, self._run, "Binding Java", setup=_start_binding, setup_args=(headers, extra_names)
        )
        del tasks
        fresh = {}
        for path, result in zip(paths, results, strict=True):
            if isinstance(result, Failure):
                self.failures[path] = result.reason
            else:
                fresh[path] = result
        del results
        self._facts_store.put_many(dict(fresh.values()))
        return fresh


def _most_similar(record: list[_Entry], others: Iterable[list[_Entry]]) -> list[_Entry] | None:
    own = {(entry.path, entry.content) for entry in record}
    return min(others, key=lambda other: len(own ^ {(each.path, each.content) for each in other}), default=None)


def content_key(path: str, content: bytes) -> bytes:
    """Returns the key under which the result of parsing one Java file is cached."""
    return digest(path.rpartition("/")[2], content)


def stem_of(path: str) -> str:
    """Returns a file's name without `.java`, as valid Unicode."""
    return Path(path).stem.encode(errors="replace").decode()


def _lower_file(path: str) -> tuple[bytes, bytes, bytes]:
    """Lowers a file, and also returns the key of the text read: it may have been edited since the cache lookup."""
    content = read_bytes(path)
    header, body = lower(decode(content), stem_of(path))
    return content_key(path, content), msgpack.encode(header), msgpack.encode(body)


def _start_binding(headers: Headers, extra_names: dict[str, list[str]]) -> None:
    global _class_table
    _class_table = ClassTable(((path, *header) for path, header in headers.items()), Libraries(extra_names))


def _bind_file(task: tuple[str, bytes]) -> _Bound:
    path, body = task
    facts = msgpack.encode(bind(_class_table, path, msgpack.decode(body, type=Body)))
    return _Bound(digest(facts), facts)


def _missing_libraries(files: list[FileFacts]) -> list[str]:
    packages: Counter[str] = Counter()
    for file in files:
        for code in [each.code for each in file.classes] + [each.code for each in file.functions]:
            for use in code.uses:
                if not use.bound and (package := _PACKAGE.match(use.owner)):
                    packages[package[0]] += len(use.lines)
    if not packages:
        return []
    names = ", ".join(name for name, _ in packages.most_common(_PACKAGES_NAMED))
    return [f"Java libraries that are not in the tree, most called first: {names}."]
