"""Builds the dependency graphs of files and classes."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from extractor.discovery.tree import nearest
from extractor.linking.system import Class, File, System
from extractor.names import simple_name

if TYPE_CHECKING:
    import networkx as nx


def used_classes(system: System) -> dict[tuple[File, Class | None], set[Class]]:
    """Returns the measured classes that are used, for each file and each class that has code in it."""
    used: defaultdict[tuple[File, Class | None], set[Class]] = defaultdict(set)
    for file in system.files:
        for region in file.regions:
            used[file, region.owner].update(filter(None, {file.known.get(use.owner) for use in region.code.uses}))
    return used


def named_classes(system: System) -> dict[tuple[File, Class | None], set[Class]]:
    """Returns the top-level classes whose names appear in the text of each file and class, without resolving names.

    It approximates `used_classes`. Of several classes with one name, that in the nearest file is taken.
    """
    by_name: defaultdict[str, defaultdict[str, dict[str, Class]]] = defaultdict(lambda: defaultdict(dict))
    for each in system.classes:
        if not each.facts.outer:
            source = each.file.source
            by_name[source.language][simple_name(each.facts.name)].setdefault(source.path, each)
    named: defaultdict[tuple[File, Class | None], set[Class]] = defaultdict(set)
    for file in system.files:
        classes, words = by_name[file.source.language], defaultdict[Class | None, set[str]](set)
        for region in file.regions:
            words[region.owner].update(region.code.operands.split("\0"))
        for owner, own in words.items():
            named[file, owner] = {
                classes[name][nearest(file.source.path, classes[name])] for name in own & classes.keys()
            }
    return named


def file_graph(system: System) -> "nx.DiGraph":
    """Returns the graph of files, weighted by references. A call points to the file of the callee's body."""
    import networkx as nx  # imported here, as it is slow to load

    bodies = defaultdict(list)
    for function in (function for file in system.files for function in file.functions if function.facts.has_body):
        source = function.file.source
        bodies[source.language, function.facts.owner, function.facts.member].append(source.path)
    references: Counter[tuple[str, str]] = Counter()
    for file in system.files:
        path = file.source.path
        for use in (use for region in file.regions for use in region.code.uses if use.bound):
            if places := bodies.get((file.source.language, use.owner, use.member)):
                target = places[0] if len(places) == 1 else nearest(path, places)
            else:
                target = file.known[use.owner].file.source.path if use.owner in file.known else path
            if target != path:
                references[path, target] += len(use.lines)
    graph = nx.DiGraph()
    graph.add_nodes_from(file.source.path for file in system.files)
    graph.add_weighted_edges_from((*pair, count) for pair, count in references.items())
    return graph
