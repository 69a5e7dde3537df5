"""Outlines each file from its text and the macros that it uses.

An outline is cached by those alone, so an edit to a header seldom makes the files that include it be parsed again.
"""

import sys
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from msgspec import msgpack
from msgspec.structs import replace

from extractor.cpp.outline import Bindings, FileOutline, Preprocessing
from extractor.cpp.outline_builder import RECURSION_LIMIT, failed, outline_or_failure
from extractor.cpp.project import units
from extractor.cpp.project.sources import Project
from extractor.cpp.uncompiled.preprocessing import UnitPreprocessor
from extractor.running.digests import digest
from extractor.running.failure import Failure
from extractor.running.run import Run
from extractor.running.workers import run_small_tasks


class _Task(NamedTuple):
    path: str
    text: str
    settings: bytes  # an encoded Preprocessing


def outline_project(project: Project, run: Run) -> dict[str, FileOutline]:
    """Parses each measured file without libclang, and returns its outline, which has no references, by its path."""
    tasks = sorted(_tasks(project), key=lambda task: -len(task.text))
    found = run.cache.store("c++ outlines without names", bytes).cached_map(
        tasks,
        lambda task: digest(*task),
        lambda missing: run_small_tasks(
            _outline, missing, run, "Parsing C++", setup=sys.setrecursionlimit, setup_args=(RECURSION_LIMIT,)
        ),
    )
    decode = msgpack.Decoder(FileOutline).decode
    return {
        task.path: failed(task.path, each.reason, task.text) if isinstance(each, Failure) else decode(each)
        for task, each in zip(tasks, found, strict=True)
    }


def _tasks(project: Project) -> Iterator[_Task]:
    planned = units.plan(project, units.choose_roots(project, project.flags), project.flags)
    for unit in planned:  # which grows
        preprocessor = UnitPreprocessor(project, unit)
        for path in unit.measured:
            if path in preprocessor.times:
                yield _Task(path, project.files[path].text, msgpack.encode(preprocessor.settings_of(path)))
            else:  # a condition kept it out of its unit
                planned.append(units.alone(project, path))


def _outline(task: _Task) -> bytes:
    settings = msgpack.decode(task.settings, type=Preprocessing)
    bindings = Bindings(skipped=settings.skipped, is_compiled=False)
    outline = outline_or_failure(
        task.path, task.text, bindings, lambda line: partial(settings.macro_before, line), settings.is_cpp
    )
    return msgpack.encode(replace(outline, preprocessing=Preprocessing()))
