"""Measure a C++ tree as it is, and again with its build's flags or libraries, and say how much the first run found.

python -m tools.scoring.cpp_agreement leveldb --compile-commands build/compile_commands.json
python -m tools.scoring.cpp_agreement docking/src -I /usr/include/qt5 -I /usr/include/qt5/QtCore
"""

import argparse
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

from extractor.cpp import extract
from extractor.discovery.opening import open_tree
from extractor.discovery.tree import Settings
from extractor.facts import FileFacts, UseKind
from extractor.metrics.flow import cyclomatic
from extractor.running.run import Run

Found = dict[str, Counter[tuple[object, ...]]]


def measure(path: Path, settings: Settings) -> list[FileFacts]:
    with open_tree(path, None, settings) as tree:
        return extract(tree, [file for file in tree.files if file.language == "cpp"], Run()).files


def findings(files: list[FileFacts]) -> Found:
    """Classes and functions are told apart by their place, as their names may depend on macros."""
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--compile-commands", type=Path, help="for the reference run")
    parser.add_argument("-I", dest="folders", type=Path, action="append", default=[], help="for the reference run")
    parser.add_argument("--no-system-headers", action="store_true", help="hide even the C library from the plain run")
    parser.add_argument("--list", action="store_true", help="print each difference")
    options = parser.parse_args()
    settings = Settings(compile_commands=options.compile_commands, include_dirs=tuple(options.folders))
    reference = findings(measure(options.path, settings))
    hiding = patch("extractor.cpp.project.flags.c_library_folders", list)
    with hiding if options.no_system_headers else nullcontext():
        plain = findings(measure(options.path, Settings()))
    print(f"{'':12}{'reference':>10}{'found':>8}{'extra':>7}")
    for name, expected in reference.items():
        share = (expected & plain[name]).total() / (expected.total() or 1)
        print(f"{name:12}{expected.total():10}{share:8.1%}{(plain[name] - expected).total():7}")
    for name in reference if options.list else ():
        for sign, difference in ("-", reference[name] - plain[name]), ("+", plain[name] - reference[name]):
            print(*(f"{sign} {name} {each}\n" for each in sorted(difference, key=str)), sep="", end="")


if __name__ == "__main__":
    main()
