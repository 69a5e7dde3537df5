"""Joins the facts of separate files: methods to their classes, and classes to their bases."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from extractor.discovery.tree import SourceFile
from extractor.facts import FileFacts
from extractor.linking.system import Class, File, Function, Region, System


def link(measured: Iterable[tuple[SourceFile, FileFacts]]) -> System:
    """Links the facts of all files into a system. Each language is linked separately, as their keys may collide."""
    known: defaultdict[str, dict[str, Class]] = defaultdict(dict)
    files = [File(source, facts, known[source.language]) for source, facts in measured]
    files.sort(key=lambda file: file.source.path)
    for language, classes in known.items():
        _link_language([file for file in files if file.source.language == language], classes)
    return System(files, [each for file in files for each in file.classes])


def _link_language(files: Sequence[File], classes: dict[str, Class]) -> None:
    for file in files:
        file.regions.append(Region(file.facts.code, file, None))
        for facts in file.facts.classes:
            classes[facts.key] = defined = Class(facts, file)
            file.classes.append(defined)
            _place(Region(facts.code, file, defined))
    for file in files:
        for owner, code in file.facts.initializers:
            _place(Region(code, file, classes.get(owner)))
    _place_functions(files, classes)
    for each in classes.values():
        each.methods = _one_body_per_method(each.methods)
    _link_inheritance(classes)


def _place(region: Region) -> None:
    region.file.regions.append(region)
    if region.owner:
        region.owner.regions.append(region)


def _place_functions(files: Sequence[File], classes: dict[str, Class]) -> None:
    """Attaches functions to their files and classes. A separate declaration and definition count once, at the body."""

    declared = {facts.member for file in files for facts in file.facts.functions if not facts.has_body}
    defined = {
        (facts.owner, facts.member)
        for file in files
        for facts in file.facts.functions
        if facts.has_body and facts.member in declared
    }
    for file in files:
        for facts in file.facts.functions:
            owner = classes.get(facts.owner)
            if not facts.has_body and (facts.owner, facts.member) in defined:
                _place(Region(replace(facts.code, uses=[]), file, owner))
                continue
            function = Function(facts.code, file, owner, facts)
            _place(function)
            file.functions.append(function)
            if owner:
                owner.methods.append(function)


def _one_body_per_method(methods: list[Function]) -> list[Function]:
    """Keeps one body of a method that is defined once per platform: the one that compiles, or else the longest."""
    if len({method.file for method in methods}) < 2:
        return methods
    best_last = sorted(methods, key=lambda each: (each.facts.is_linked, each.code.operator_count))
    chosen = {method.facts.member: method.file for method in best_last}
    return [method for method in methods if method.file is chosen[method.facts.member]]


def _link_inheritance(classes: dict[str, Class]) -> None:
    for each in classes.values():
        keys = dict.fromkeys(base.key for base in each.facts.bases)
        each.parents = [classes[key] for key in keys if key in classes]
        if outer := classes.get(each.facts.outer):
            outer.nested.append(each)
    # A template may derive from itself, and broken code may hold any cycle. No edge of a cycle counts.
    reachable = {each: _ancestors(each) for each in classes.values()}
    for each in classes.values():
        each.parents = [parent for parent in each.parents if each not in reachable[parent]]
        for parent in each.parents:
            parent.children.append(each)
    has_cycle = any(each in above for each, above in reachable.items())
    for each in classes.values():
        each.ancestors = _ancestors(each) if has_cycle else reachable[each]
    for each in sorted(classes.values(), key=lambda each: len(each.ancestors)):  # which puts parents first
        depths = {parent.facts.key: parent.depth for parent in each.parents}
        each.depth = max((1 + depths.get(b.key, b.depth) for b in each.facts.bases if b.adds_depth), default=0)


def _ancestors(start: Class) -> set[Class]:
    """Returns a class's ancestors. This avoids networkx, whose import adds about 5% to a cached run on ZooKeeper."""
    found: set[Class] = set()
    pending = list(start.parents)
    while pending:
        each = pending.pop()
        if each not in found:
            found.add(each)
            pending += each.parents
    return found
