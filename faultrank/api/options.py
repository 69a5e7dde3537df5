"""The options that are shared by every function that reads a source tree."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TypedDict, get_args

from platformdirs import user_cache_path

from extractor.discovery.tree import Settings
from extractor.running.cache import Cache
from extractor.running.run import Progress, Run, available_cores, no_progress
from extractor.snapshot import Snapshot, open_snapshot
from faultrank.errors import InputError

AnyPath = str | os.PathLike[str]


class TreeOptions(TypedDict, total=False):
    """The keyword options for reading a source tree. They match the command line's options."""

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
    """Raises InputError unless `given` is one of the values of the Literal type `choices`."""
    if given not in get_args(choices):
        raise InputError(f"{given!r} is not one of {', '.join(get_args(choices))}")


def last_day(snapshot: Snapshot, options: TreeOptions) -> date | None:
    """Returns the date of the commit `rev`, after which known faults are ignored, or None if there is no `rev`.

    It is also None if the snapshot has no history.
    """
    return snapshot.history.head.date if snapshot.history and options.get("rev") else None


@contextmanager
def snapshot_of(path: AnyPath, options: TreeOptions, *, may_be_empty: bool = False) -> Iterator[Snapshot]:
    """Opens the tree at `path` with these options, as a context manager that gives a Snapshot.

    Raises InputError for an unknown option. Unless `may_be_empty`, a tree with no source files is an error too.
    """
    known = TreeOptions.__annotations__
    if unknown := [name for name in options if name not in known]:
        raise InputError(f"there is no option {unknown[0]}: the options for reading a tree are {', '.join(known)}")
    commands, modules = options.get("compile_commands"), options.get("modules")
    settings = Settings(
        all=options.get("all", False),
        exclude=as_strings(options.get("exclude")),
        modules="" if modules is None else str(modules),
        compile_commands=Path(commands).absolute() if commands else None,
        include_dirs=tuple(Path(folder).absolute() for folder in as_strings(options.get("include_dirs"))),
        defines=as_strings(options.get("defines")),
        may_be_empty=may_be_empty,
    )
    with open_snapshot(Path(path), options.get("rev"), settings, run_for(options)) as snapshot:
        if ignored := snapshot.tree.settings.ignore:
            from faultrank.hazard_search.silencing import check_ignored_rules  # imported late, as it loads every rule

            check_ignored_rules(ignored)
        yield snapshot


def as_strings(given: AnyPath | Sequence[AnyPath] | None) -> tuple[str, ...]:
    """Returns one path, a list of paths or None as a tuple of strings."""
    items = [given] if isinstance(given, str | os.PathLike) else given or []
    return tuple(os.fspath(each) for each in items)


def run_for(options: TreeOptions) -> Run:
    """Returns the Run that these options ask for: its number of workers, its cache and its progress callback.

    Raises InputError if `jobs` is negative.
    """
    if (options.get("jobs") or 0) < 0:
        raise InputError("jobs cannot be negative: leave it out to use all cores")
    folder = Path(os.environ.get("FAULTRANK_CACHE") or user_cache_path("faultrank"))
    return Run(
        jobs=options.get("jobs") or available_cores(),
        cache=Cache(folder if options.get("cache", True) else None),
        progress=options.get("progress", no_progress),
    )
