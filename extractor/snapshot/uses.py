"""Finds what the methods of a few files use, without resolving the names in the rest of the tree."""

from collections.abc import Collection

from extractor.facts import FunctionFacts
from extractor.measure import Binding
from extractor.snapshot.snapshot import Snapshot


def functions_with_uses(snapshot: Snapshot, paths: Collection[str]) -> dict[tuple[str, str], FunctionFacts]:
    """Returns the functions in these files with their names resolved, each by its path and its stable name.

    The snapshot must still be open.
    """
    binding = Binding.ALL if Binding.ALL in snapshot.code.systems else Binding.CPP
    system = snapshot.code.measured(binding)
    facts = {file.source.path: file.facts for file in system.files if file.source.path in paths}
    headers = system.details.get("java", {})
    if binding is Binding.CPP and (unbound := [path for path in facts if path in headers]):
        from extractor.java.frontend import bind_some  # imported late, so that a C++ tree does not load Java's parser

        parsed = [file for file in snapshot.tree.files if file.path in headers]
        facts |= bind_some(snapshot.tree, parsed, snapshot.run, headers, unbound)
    return {(path, each.stable_name): each for path, own in facts.items() for each in own.functions}
