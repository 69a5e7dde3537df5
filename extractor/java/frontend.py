"""Lowers and then binds all Java files, in parallel, and caches the result of each stage.

A file's lowering depends on its content alone. Its binding depends also on other files' headers, but not on their
method bodies. So each run leaves a `RunRecord` of what it bound, and the next binds only the files that have changed
and those that the changes to headers can reach.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack
from msgspec.structs import replace

from extractor.discovery.text import Location, RefusedFileError, decode, read_bytes
from extractor.discovery.tree import SourceFile, Tree
from extractor.facts import Extraction, FileFacts, FileHeader
from extractor.identity import key_suffix
from extractor.java.bind.class_table import ClassTable
from extractor.java.bind.interpreter import bind
from extractor.java.bind.libraries import Libraries
from extractor.java.invalidation import mentions_any
from extractor.java.lower import lower
from extractor.java.operations import Body, BodyFacts, add_key_suffix
from extractor.java.run_record import HEADER_STORE, RunRecord
from extractor.running.digests import digest
from extractor.running.failure import Failure
from extractor.running.run import Run
from extractor.running.workers import run_small_tasks

_PACKAGES_NAMED = 5
_PACKAGE = re.compile(r"[a-z]\w*(\.[a-z]\w*){1,2}(?=\.)")  # its first parts, which name the library

Headers = dict[str, FileHeader]  # by path

_class_table: ClassTable  # in a worker that binds


def extract(tree: Tree, files: list[SourceFile], run: Run, *, binds_names: bool = True) -> Extraction:
    """Returns the facts of the given Java files. Without `binds_names` they have no uses and no bases."""
    stages = _Stages(tree, files, run)
    found = stages.bound_facts(stages.measured) if binds_names else stages.unbound_facts()
    facts = [
        found.get(path) or FileFacts(path=path, parse="failed", problem=stages.failures[path])
        for path in stages.measured
    ]
    return Extraction(facts, _missing_libraries(facts), details=stages.headers)


def bind_some(
    tree: Tree, files: list[SourceFile], run: Run, known: Headers, paths: Collection[str]
) -> dict[str, FileFacts]:
    """Returns the facts of only `paths` among the Java files, with their uses. A file that fails is left out.

    `known` is as in `all_headers`.
    """
    stages = _Stages(tree, files, run)
    stages.headers |= known
    return stages.bound_facts(paths)


def all_headers(tree: Tree, files: list[SourceFile], run: Run, known: Headers) -> Headers:
    """Returns the declarations of the given Java files, and of those that are not measured but that they may use.

    `known` are those that `extract` came across, which are not read again.
    """
    stages = _Stages(tree, files, run)
    stages.headers |= known
    return stages.all_headers()


class _Bound(NamedTuple):
    key: bytes  # of their content, so that rows outlast a binding that changes nothing
    facts: bytes

    def decoded(self, path: str) -> FileFacts:
        return replace(msgpack.decode(self.facts, type=FileFacts), path=path, digest=self.key)


class _Stages:
    """Results stay encoded until the end: they are smaller so, and ready for the cache and for a worker."""

    def __init__(self, tree: Tree, files: list[SourceFile], run: Run) -> None:
        self._tree, self._run = tree, run
        self._header_store = run.cache.store(HEADER_STORE, bytes)
        self._body_store = run.cache.store("java bodies", bytes)
        self._facts_store = run.cache.store("java facts", bytes)
        self.measured = dict.fromkeys(file.path for file in files)
        # Code that is left out is not measured, but calls into it are bound, as into any library. Only tests use tests.
        measures_tests = any(file.role == "test" for file in files)
        self._libraries = [
            file.path for file in tree.left_out if file.language == "java" and (measures_tests or file.role != "test")
        ]
        self.failures: dict[str, str] = {}
        self.headers: Headers = {}
        self._bodies: dict[str, bytes] = {}

    def _content_keys(self, paths: Iterable[str]) -> dict[str, bytes]:
        keys = {}
        for path in paths:
            with suppress(RefusedFileError):  # its worker will give the reason
                keys[path] = content_key(path, read_bytes(self._tree.location(path)))
        return keys

    def _load_headers(self, keys: dict[str, bytes]) -> None:
        for path, header in self._header_store.get_many(keys).items():
            self.headers[path] = FileHeader(header, keys[path], path in self.measured)

    def unbound_facts(self) -> dict[str, FileFacts]:
        keys = self._content_keys(self.measured)
        self._load_headers(keys)
        self._bodies = self._body_store.get_many({path: keys[path] for path in self.headers})
        self._lower([path for path in self.measured if path not in self._bodies])
        found = {}
        for path in list(self._bodies):
            facts = msgpack.decode(self._bodies.pop(path), type=BodyFacts).facts
            add_key_suffix(facts, key_suffix(path))
            found[path] = replace(facts, path=path, digest=self.headers[path].content_key)
        return found

    def all_headers(self) -> Headers:
        done = self.headers.keys() | self.failures.keys()
        paths = [path for path in (*self.measured, *self._libraries) if path not in done]
        self._load_headers(self._content_keys(paths))
        self._lower([path for path in paths if path not in self.headers])
        return dict(sorted(self.headers.items()))

    def _lower(self, paths: list[str]) -> None:
        headers, bodies = dict[bytes, bytes](), dict[bytes, bytes]()
        results = run_small_tasks(
            _lower_file, [(path, self._tree.location(path)) for path in paths], self._run, "Parsing Java"
        )
        for path, result in zip(paths, results, strict=True):
            if isinstance(result, Failure):
                self.failures[path] = result.reason
                self.headers.pop(path, None)
            else:
                key, header, body = result
                self.headers[path], self._bodies[path] = FileHeader(header, key, path in self.measured), body
                headers[key], bodies[key] = header, body
        self._header_store.put_many(headers)
        self._body_store.put_many(bodies)

    def bound_facts(self, paths: Collection[str]) -> dict[str, FileFacts]:
        headers = self.all_headers()
        record = RunRecord("java facts", headers, self._tree, self._run)
        bound = {
            path: _Bound(record.earlier[path], facts)
            for path, facts in self._facts_store.get_many(record.earlier).items()
            if not mentions_any(facts, record.changed_names)
        }
        wanted = [path for path in paths if path in headers and path not in bound]
        self._bodies |= self._body_store.get_many(
            {path: headers[path].content_key for path in wanted if path not in self._bodies}
        )
        if evicted := [path for path in wanted if path not in self._bodies]:
            self._lower(evicted)
            return self.bound_facts(paths)
        bound |= self._bind(wanted, headers)
        record.save({path: each.key for path, each in bound.items()})
        return {path: bound.pop(path).decoded(path) for path in paths if path in bound}

    def _bind(self, paths: list[str], headers: Headers) -> dict[str, _Bound]:
        tasks = [(path, self._bodies.pop(path)) for path in paths]
        extra_names = dict(self._tree.settings.libraries.get("java", {}))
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


def content_key(path: str, content: bytes) -> bytes:
    """Returns the key under which the result of parsing one Java file is cached."""
    return digest(path.rpartition("/")[2], content)


def stem_of(path: str) -> str:
    """Returns a file's name without `.java`, as valid Unicode."""
    return Path(path).stem.encode(errors="replace").decode()


def _lower_file(task: tuple[str, Location]) -> tuple[bytes, bytes, bytes]:
    """Lowers a file, and also returns the key of the text read: it may have been edited since the cache lookup."""
    path, content = task[0], read_bytes(task[1])
    header, body = lower(decode(content), stem_of(path))
    return content_key(path, content), msgpack.encode(header), msgpack.encode(body)


def class_table_of(headers: Headers, libraries: Libraries) -> ClassTable:
    """Returns the table of the classes that these files and the JDK declare."""
    return ClassTable(((path, each.encoded, each.is_measured) for path, each in headers.items()), libraries)


def _start_binding(headers: Headers, extra_names: dict[str, list[str]]) -> None:
    global _class_table
    _class_table = class_table_of(headers, Libraries(extra_names))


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
