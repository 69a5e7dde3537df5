"""Plans translation units, so that each file is measured in exactly one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from extractor.cpp.project.flags import CPP_LIBRARY, Flags
from extractor.cpp.project.sources import Project
from extractor.discovery.tree import nearest

_COMPILED = frozenset([".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".cppm", ".ccm", ".cxxm", ".ixx", ".cu", ".hip"])
MIN_UNITS_TO_PRECOMPILE = 3  # a header is worth precompiling if this many units include it


@dataclass(frozen=True)
class TranslationUnit:
    """A translation unit to parse: its flags, the files that it includes, and the files measured in it."""

    flags: Flags
    roots: tuple[str, ...]  # the files that it includes itself
    measured: tuple[str, ...]


def choose_roots(project: Project, paths: Collection[str]) -> list[str]:
    """Returns files that together include all of `paths`: source files, then headers that nothing else includes."""
    # A source file that a header includes, or that includes nothing, is a part of another and cannot stand alone.
    parts = {
        each.path
        for path in paths
        for each in project.files[path].includes
        if each.path and not (_is_compiled(path) and project.files[each.path].includes)
    }
    roots = [path for path in sorted(paths) if _is_compiled(path) and path not in parts]
    covered = set(project.reached(roots))
    rest = {path: project.reached([path]) for path in paths if path not in covered}
    for path in sorted(rest, key=lambda path: (-len(rest[path]), path)):
        if path not in covered:
            roots.append(path)
            covered.update(rest[path])
    return roots


def _is_compiled(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _COMPILED


def plan(project: Project, roots: Sequence[str], paths: Collection[str]) -> list[TranslationUnit]:
    """Assigns each of `paths` to one of the `roots` that includes it, and returns the translation units to parse.

    A header is measured in a file that includes it, because it may not compile alone.
    """
    candidates: defaultdict[str, list[tuple[tuple[bool, ...], str]]] = defaultdict(list)
    for root in roots:
        unconditionally, stem = set(project.reached([root], unconditionally=True)), PurePosixPath(root).stem
        for path in project.reached([root]):
            has_same_stem = path.rpartition("/")[2].rpartition(".")[0] == stem
            candidates[path].append(
                ((path == root, path in unconditionally, has_same_stem, project.flags[root].is_cpp), root)
            )
    measured: defaultdict[str, list[str]] = defaultdict(list)
    for path in sorted(paths):
        best = max(preference for preference, _ in candidates[path])
        measured[nearest(path, (root for preference, root in candidates[path] if preference == best))].append(path)
    return [
        TranslationUnit(project.flags[root], (*project.forced[root], root), tuple(own))
        for root, own in measured.items()
    ]


def alone(project: Project, path: str) -> TranslationUnit:
    """Returns a translation unit whose main file is `path`, and in which only that file is measured."""
    return TranslationUnit(project.flags[path], (*project.forced[path], path), (path,))


def library_headers(project: Project, roots: Sequence[str]) -> list[str]:
    """Returns the C++ library headers that more than one of the `roots` files includes, directly or not.

    C headers are left out: they are cheap, and may clash.
    """
    users: Counter[tuple[str, bool]] = Counter()
    for root in roots:
        includes = (each for path in project.reached([root]) for each in project.files[path].includes)
        users.update({(each.outside, each.is_conditional) for each in includes if each.outside and each.directive})
    return sorted(
        {name for (name, is_conditional), count in users.items() if count > 1 and _is_safe(name, is_conditional)}
    )


def _is_safe(name: str, is_conditional: bool) -> bool:
    if is_conditional:
        return "." not in name and (CPP_LIBRARY / name).is_file()
    return "." not in name or name.endswith(".hpp") or name.startswith("Qt")


def popular_headers(project: Project, roots: Sequence[str]) -> list[str]:
    """Returns the tree's headers that are worth precompiling, in an order in which they are included.

    They have include guards, and many of the `roots` files include them outside any `#if`.
    """
    users = Counter(path for root in roots for path in project.reached([root], unconditionally=True)[1:])
    return [
        path for path, count in users.items() if count >= MIN_UNITS_TO_PRECOMPILE and project.files[path].is_guarded
    ]
