"""A source tree that is ready to be measured."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from extractor.discovery.text import HeldFile
from extractor.facts import Language

Role = Literal["production", "test", "generated", "vendored"]


@dataclass(frozen=True)
class SourceFile:
    """The path, language, role and module of one source file."""

    path: str  # relative to the tree's root, with "/"
    language: Language
    role: Role
    module: str


@dataclass(frozen=True)
class Settings:
    """The options that affect a measurement, from the caller and from faultrank.toml."""

    all: bool = False
    exclude: tuple[str, ...] = ()
    modules: str = ""  # "dir", "build", a depth or a map file; "" leaves it to faultrank.toml
    compile_commands: Path | None = None
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    # Further library names: language -> list name in grammars/ -> names.
    libraries: Mapping[str, Mapping[str, list[str]]] = field(default_factory=dict)
    roles: Mapping[Role, list[str]] = field(default_factory=dict)  # globs that override the guessed roles
    # A branch can add the first source, remove the last or repair faultrank.toml, and must still be compared.
    may_be_empty: bool = False  # whether to accept a tree that has nothing to measure
    skips_invalid_config: bool = False
    ignore: tuple[str, ...] = ()  # the names of the hazard rules that are turned off
    reviewed: tuple[str, ...] = ()  # globs of the plans whose ticked methods a new plan leaves out


@dataclass(frozen=True)
class Tree:
    """The source files of a working tree or a commit, with the settings to measure them by."""

    path: Path  # the real folder that the user named, or that holds the file named; it may be a bare repository
    root: Path  # `path`, or a temporary copy of `commit`; a source file is read through `location`
    commit: str | None  # None for the working tree
    files: list[SourceFile]  # those to measure, sorted by path
    left_out: list[SourceFile]  # the other source files, which the measured ones may still include
    settings: Settings
    notes: list[str]  # for the summary
    gaps: tuple[str, ...] = ()  # those of the notes that say which source could not be read
    held: Mapping[str, HeldFile] = field(default_factory=dict, repr=False)  # a commit's Java files, which `root` lacks

    def location(self, path: str) -> str | HeldFile:
        """Returns what `read_bytes` needs to read a source file."""
        return self.held.get(path) or f"{self.root}/{path}"


def nearest(path: str, candidates: Iterable[str]) -> str:
    """Returns the candidate path that is closest to `path` in the folder hierarchy.

    There must be at least one candidate.
    """
    if len(candidates := list(candidates)) == 1:
        return candidates[0]
    parts = path.split("/")

    def distance(candidate: str) -> tuple[int, int, str]:
        other = candidate.split("/")
        return -common_prefix_length(parts, other), len(other), candidate

    return min(candidates, key=distance)


def common_prefix_length(one: Sequence[str], other: Sequence[str]) -> int:
    """Returns how many leading names two paths have in common."""
    return next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
