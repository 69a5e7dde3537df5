"""Groups files that can be linked apart from the rest, without splitting a class or a function."""

from collections.abc import Hashable, Sequence

from extractor.linking.system import File


def file_groups(files: Sequence[File]) -> list[list[File]]:
    """Groups the files: each Java file alone, and each C++ header with the files that define what it declares."""
    declared = {f.member for file in files for f in file.facts.functions if not (f.owner or f.has_body)}
    leaders = {file: file for file in files}

    def leader_of(file: File) -> File:
        while leaders[file] is not file:
            leaders[file] = leaders[leaders[file]]
            file = leaders[file]
        return file

    holders: dict[Hashable, File] = {}
    for file in files:
        for part in _keys_defined_in(file, declared):
            holder = holders.setdefault((file.source.language, part), file)
            if holder is not file:
                leaders[leader_of(file)] = leader_of(holder)
    found: dict[File, list[File]] = {}
    for file in files:
        found.setdefault(leader_of(file), []).append(file)
    return list(found.values())


def _keys_defined_in(file: File, declared: set[str]) -> set[Hashable]:
    """Returns the keys of the classes that a file has code for, and of its free functions declared elsewhere."""
    facts = file.facts
    keys: set[Hashable] = {each.owner for each in facts.functions}
    if "" in keys:
        keys.update(("", each.member) for each in facts.functions if not each.owner and each.member in declared)
    for each in facts.classes:
        keys.update((each.key, each.outer))
    keys.update(owner for owner, _ in facts.initializers)
    return keys - {""}
