"""Measures a C++ tree with and without its build's flags or libraries, and compares what the two runs find."""

from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from extractor.cpp.frontend import extract
from extractor.discovery.opening import open_tree
from extractor.discovery.tree import Settings
from extractor.facts import FileFacts, UseKind
from extractor.metrics.flow import cyclomatic
from extractor.running.run import Run

FactsByKind = dict[str, Counter[tuple[object, ...]]]


def _measure(path: Path, settings: Settings) -> list[FileFacts]:
    with open_tree(path, None, settings) as tree:
        return extract(tree, [file for file in tree.files if file.language == "cpp"], Run()).files


def _count_facts(files: list[FileFacts]) -> FactsByKind:
    """Returns the facts of a run. Classes and functions are known by their place, as names may depend on macros."""
    classes = {each.key: (file.path, each.line) for file in files for each in file.classes}
    functions = [(file.path, each) for file in files for each in file.functions]
    methods = {(each.owner, each.member): (path, each.line, each.name) for path, each in functions}
    calls = {
        (path, each.line, each.name, use.owner, use.member)
        for path, each in functions
        for use in each.code.uses
        if use.kind is UseKind.CALL and use.owner in classes and each.owner in classes and use.owner != each.owner
    }
    return {
        "classes": Counter(classes.values()),
        "functions": Counter((path, each.line, each.name, classes.get(each.owner)) for path, each in functions),
        "bases": Counter(
            (classes[each.key], classes.get(base.key, "library"))
            for file in files
            for each in file.classes
            for base in each.bases
        ),
        "decisions": Counter((path, each.line) for path, each in functions for _ in range(cyclomatic(each.flow) - 1)),
        "call edges": Counter((*call[:3], methods.get(call[3:], call[3:])) for call in calls),
    }


def found_without_build(
    tree: Path, compile_commands: Path | None, include_dirs: list[Path], hide_system_headers: bool
) -> pd.DataFrame:
    """Returns one row: the share of each kind of fact that a plain run finds too, and the facts that only it has."""
    reference = _count_facts(
        _measure(tree, Settings(compile_commands=compile_commands, include_dirs=tuple(include_dirs)))
    )
    with patch("extractor.cpp.project.flags.c_library_folders", list) if hide_system_headers else nullcontext():
        plain = _count_facts(_measure(tree, Settings()))
    shares = {
        kind.capitalize(): f"{(facts & plain[kind]).total() / (facts.total() or 1):.1%} of {facts.total():,}"
        for kind, facts in reference.items()
    }
    return pd.DataFrame([{**shares, "Extra": sum((plain[kind] - facts).total() for kind, facts in reference.items())}])
