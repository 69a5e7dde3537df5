"""Groups the files into units, and collects what a worker needs to build each."""

import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec import Struct, msgpack

from extractor.cpp.outline import Preprocessing
from extractor.cpp.symbols import FileDetails, FileSymbols
from extractor.discovery.tree import Tree
from extractor.facts import ClassFacts, FunctionFacts
from extractor.linking.system import File, System
from extractor.running.digests import digest
from extractor.running.run import Run

_MAX_UNIT_CHARACTERS = 1_500_000


class FirstPass(Struct, array_like=True, gc=False):
    """What measuring a C++ file found, kept for parsing it again: its preprocessing, classes and functions."""

    preprocessing: Preprocessing
    classes: list[ClassFacts]
    functions: list[FunctionFacts]


class UnitInput(NamedTuple):
    """All that a worker needs to parse one C++ header with its sources for the hazard rules.

    Parts are stored encoded, because many inputs share them.
    """

    files: Sequence[str]
    key: bytes
    texts: Sequence[str]
    first_passes: Sequence[bytes]  # a `FirstPass` for each file
    symbols: Sequence[bytes]  # a `FileSymbols` for each file, and then for the others that it can see


def unit_inputs(tree: Tree, system: System, run: Run) -> list[UnitInput]:
    """Groups the C++ files, each header with its sources, and returns what a worker needs to parse each group."""
    details: dict[str, FileDetails] = system.details["cpp"]
    files = {file.source.path: file for file in system.files if file.source.path in details}
    groups = _group(files, details)
    group_of = {path: group for group in groups for path in group}

    @cache
    def encoded(path: str, is_included: bool) -> tuple[bytes, bytes]:
        symbols = details[path].symbols
        if not is_included:  # a header may declare the functions and variables that its source defines
            shared = [each for each in symbols.variables if not each.is_static]
            symbols = FileSymbols(functions=symbols.functions, variables=shared)
        data = msgpack.encode(symbols)
        return data, digest(data)

    inputs = []
    for group in groups:
        included = _included(group, details)
        beside = sorted({path for header in included for path in group_of[header]}.difference(included))
        symbols = [*(encoded(path, True) for path in included), *(encoded(path, False) for path in beside)]
        texts = [details[path].text for path in group]
        first_passes = [
            msgpack.encode(
                FirstPass(details[path].preprocessing, files[path].facts.classes, files[path].facts.functions)
            )
            for path in group
        ]
        key = digest(*group, *texts, *first_passes, b"".join(each for _, each in symbols))
        inputs.append(UnitInput(group, key, texts, first_passes, [data for data, _ in symbols]))
    return inputs


def _included(group: list[str], details: Mapping[str, FileDetails]) -> list[str]:
    """Returns the files of a unit, and then all that they include, the nearest first."""
    found = dict.fromkeys(group)
    latest = group
    while latest := sorted(set[str]().union(*(details[path].includes for path in latest)).difference(found)):
        found |= dict.fromkeys(latest)
    return list(found)


def _group(files: Mapping[str, File], details: Mapping[str, FileDetails]) -> list[list[str]]:
    """Joins each source with the headers whose methods it defines, the strongest ties first, up to a size limit."""
    ties: Counter[tuple[str, str]] = Counter()
    for path, file in files.items():
        ties.update((each.owner.file.source.path, path) for each in file.functions if each.owner)
        ties.update((header, path) for header in details[path].includes if _stem(header) == _stem(path))
    groups = {path: [path] for path in files}
    for (header, source), _ in ties.most_common():
        if header in groups and groups[header] is not groups[source]:
            joined = groups[header] + groups[source]
            if sum(len(details[path].text) for path in joined) <= _MAX_UNIT_CHARACTERS:
                groups |= dict.fromkeys(joined, joined)
    return [group for path, group in groups.items() if path == group[0]]


def _stem(path: str) -> str:
    return posixpath.basename(path).rpartition(".")[0]
