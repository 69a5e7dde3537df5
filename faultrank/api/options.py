"""The options of every job that reads a source tree."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path
from typing import Literal, TypedDict, get_args

from platformdirs import user_cache_path

from extractor.discovery.tree import Settings
from extractor.running.cache import Cache
from extractor.running.run import Progress, Run, available_cores, no_progress
from extractor.snapshot import Snapshot, open_snapshot
from faultrank.errors import InputError

AnyPath = str | os.PathLike[str]
RankLevel = Literal["file", "class", "method", "module"]


class TreeOptions(TypedDict, total=False):
    rev: str | None
    all: bool
    exclude: Sequence[str]
    modules: str | int | None
    compile_commands: AnyPath | None
    include_dirs: Sequence[AnyPath]
    defines: Sequence[str]
    jobs: int | None
    cache: bool
    progress: Progress


def check_choice(given: object, choices: object) -> None:
    """`choices` is a Literal."""
    if given not in get_args(choices):
        raise InputError(f"{given!r} is not one of {', '.join(get_args(choices))}")


def last_day(snapshot: Snapshot, options: TreeOptions) -> date | None:
    """With `rev`, what a tracker learned after that commit's day is not used."""
    return snapshot.history.head.date if snapshot.history and options.get("rev") else None


def snapshot_of(path: AnyPath, options: TreeOptions) -> AbstractContextManager[Snapshot]:
    known = TreeOptions.__annotations__
    if unknown := [name for name in options if name not in known]:
        raise InputError(f"there is no option {unknown[0]}: those for reading a tree are {', '.join(known)}")
    commands, modules = options.get("compile_commands"), options.get("modules")
    settings = Settings(
        all=options.get("all", False),
        exclude=several(options.get("exclude")),
        modules="" if modules is None else str(modules),
        compile_commands=Path(commands).absolute() if commands else None,
        include_dirs=tuple(Path(folder).absolute() for folder in several(options.get("include_dirs"))),
        defines=several(options.get("defines")),
    )
    return open_snapshot(Path(path), options.get("rev"), settings, run_for(options))


def several(given: AnyPath | Sequence[AnyPath] | None) -> tuple[str, ...]:
    """A lone string is one item, not a list of its letters."""
    items = [given] if isinstance(given, str | os.PathLike) else given or []
    return tuple(os.fspath(each) for each in items)


def run_for(options: TreeOptions) -> Run:
    if (options.get("jobs") or 0) < 0:
        raise InputError("jobs cannot be negative: leave it out to use all cores")
    folder = Path(os.environ.get("FAULTRANK_CACHE") or user_cache_path("faultrank"))
    return Run(
        jobs=options.get("jobs") or available_cores(),
        cache=Cache(folder if options.get("cache", True) else None),
        progress=options.get("progress", no_progress),
    )
