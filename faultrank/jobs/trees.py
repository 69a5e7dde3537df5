"""The options of every job that reads a source tree."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypedDict

from platformdirs import user_cache_path

from extractor.cache import Cache
from extractor.discovery import open_tree
from extractor.run import Progress, Run, available_cores, no_progress
from extractor.tree import Settings, Tree

AnyPath = str | os.PathLike[str]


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


def tree_at(path: AnyPath, options: TreeOptions) -> AbstractContextManager[Tree]:
    commands = options.get("compile_commands")
    settings = Settings(
        all=options.get("all", False),
        exclude=tuple(options.get("exclude", ())),
        modules=str(options.get("modules") or ""),
        compile_commands=Path(commands).absolute() if commands else None,
        include_dirs=tuple(Path(folder).absolute() for folder in options.get("include_dirs", ())),
        defines=tuple(options.get("defines", ())),
    )
    return open_tree(Path(path), options.get("rev"), settings)


def run_for(options: TreeOptions) -> Run:
    folder = Path(os.environ.get("FAULTRANK_CACHE") or user_cache_path("faultrank"))
    return Run(
        jobs=options.get("jobs") or available_cores(),
        cache=Cache(folder if options.get("cache", True) else None),
        progress=options.get("progress", no_progress),
    )
