"""Gets the result of each translation unit, from the cache or by parsing it with precompiled headers.

Most of a compiler's time goes on headers. So each group of units with the same flags gets two precompiled headers: one
of its libraries, and one of the tree's popular headers.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TypeVar

from extractor.cpp.compiler import libcxx_patches, parsing
from extractor.cpp.compiler.external_headers import ExternalHeaders
from extractor.cpp.compiler.mirror import Mirror
from extractor.cpp.compiler.parsing import ParseResult, ParseTask, PchTask
from extractor.cpp.compiler.pch_cache import PchCache
from extractor.cpp.compiler.pch_safety import PchContents
from extractor.cpp.project import units
from extractor.cpp.project.flags import Flags
from extractor.cpp.project.units import TranslationUnit
from extractor.running.cache import Store
from extractor.running.digests import digest
from extractor.running.failure import Failure
from extractor.running.run import Run
from extractor.running.workers import SECONDS_PER_FILE, run_tasks

Task = TypeVar("Task")
Flagged = TypeVar("Flagged", TranslationUnit, PchTask)
Answer = TypeVar("Answer")
Result = TypeVar("Result", ParseResult, PchContents)

_MIN_UNITS_FOR_HEADERS = 8  # with fewer, precompiling the tree's headers costs more than it saves
_MAX_GROUPS = 24  # each keeps about 50 MB in the temporary folder


@dataclass
class PchGroup:
    """The precompiled headers shared by the translation units that have the same flags."""

    key: bytes = b""  # of all that they get from outside the tree
    libraries: PchTask | None = None
    headers: PchTask | None = None
    held: list[str] = field(default_factory=list)  # every file of the tree that `headers` brings in
    with_errors: frozenset[str] = frozenset()  # those of them that have errors, because some header is missing


class Compiler:
    """Precompiles shared headers and parses translation units in worker processes, with cached results."""

    def __init__(self, mirror: Mirror, run: Run, roots: Sequence[str], *, with_constexpr: bool) -> None:
        """Prepares the precompiled headers. `libcxx_patches` explains why parsing is faster without `constexpr`."""
        self._with_constexpr = with_constexpr
        self.needs_constexpr = False  # a precompiled header needs it, so no unit's result can be trusted
        self._mirror, self._project, self._run = mirror, mirror.project, run
        self._unit_store = run.cache.store("c++ units", tuple[bytes, ParseResult])
        self._precompiled_store = run.cache.store("c++ precompilations", tuple[bytes, PchContents])
        self.groups: defaultdict[Flags, PchGroup] = defaultdict(PchGroup)
        self._built: dict[str, bool] = {}
        self._kept, self._kept_keys = PchCache(mirror, run.cache), dict[str, bytes]()
        self._setting = cache(self._settings_text)
        self._outside = ExternalHeaders()
        self._form_groups(roots)

    def results(self, planned: Sequence[TranslationUnit]) -> dict[TranslationUnit, ParseResult | Failure]:
        """Returns the parse result of each translation unit, or the reason why it failed."""
        keys = [self._key(unit.flags, unit.roots, *unit.measured) for unit in planned]
        return dict(zip(planned, self._cached_results(self._unit_store, planned, keys, self._parse), strict=True))

    def _form_groups(self, roots: Sequence[str]) -> None:
        members: defaultdict[Flags, list[str]] = defaultdict(list)
        for root in roots:
            members[self._project.flags[root]].append(root)
        largest = sorted(members.items(), key=lambda each: -len(each[1]))[:_MAX_GROUPS]
        sharers = {flags: own for flags, own in largest if flags.is_cpp and len(own) >= units.MIN_UNITS_TO_PRECOMPILE}
        kind = "exact" if self._with_constexpr else "quick"
        tasks = [
            PchTask(f"{kind}{number}", flags, tuple(units.library_headers(self._project, own)))
            for number, (flags, own) in enumerate(sharers.items())
        ]
        for task, result in self._precompile(tasks):
            key = digest(*task.libraries, self._outside.digest(task.flags, result.outside))
            self.groups[task.flags] = PchGroup(key, task)
        tasks = [
            PchTask(f"after-{group.libraries.name}", flags, (), tuple(headers), group.libraries.name)
            for flags, group in self.groups.items()
            if group.libraries and len(sharers[flags]) >= _MIN_UNITS_FOR_HEADERS
            if (headers := units.popular_headers(self._project, sharers[flags]))
        ]
        for task, result in self._precompile(tasks):
            if result.headers:
                group = self.groups[task.flags]
                group.key = digest(group.key, self._outside.digest(task.flags, result.outside))
                group.headers = PchTask(task.name, task.flags, (), tuple(result.headers), task.base)
                group.held, group.with_errors = list(result.skipped), frozenset(result.with_errors)

    def _precompile(self, tasks: list[PchTask]) -> list[tuple[PchTask, PchContents]]:
        """Returns the contents of each precompiled header. A header is built only if the cache does not know them."""
        keys = [self._key(each.flags, each.headers, *each.libraries) for each in tasks]
        results = self._cached_results(self._precompiled_store, tasks, keys, self._build)
        found = []
        for task, key, result in zip(tasks, keys, results, strict=True):
            if isinstance(result, Failure):
                continue
            self.needs_constexpr |= result.needs_constexpr
            if not result.needs_constexpr:
                found.append((task, result))
                self._kept_keys[task.name] = digest(key, self._outside.digest(task.flags, result.outside))
        self._keep(tasks)
        return found

    def _keep(self, tasks: Sequence[PchTask]) -> None:
        for task in tasks:
            if self._built.get(task.name) and task.name in self._kept_keys:
                self._kept.keep(task, self._kept_keys[task.name])

    def _prepare(self, tasks: Sequence[PchTask]) -> None:
        """Builds the base headers and writes the source files that the tasks need."""
        self._build_missing([self.groups[task.flags].libraries for task in tasks if task.base])
        self._mirror.write(self._project.reached(path for task in tasks for path in task.headers))

    def _build(self, tasks: Sequence[PchTask]) -> list[PchContents | Failure]:
        self._prepare(tasks)
        results = self._work(parsing.precompile, tasks, "Precompiling C++ headers")
        self._built |= {task.name: not isinstance(each, Failure) for task, each in zip(tasks, results, strict=True)}
        return results

    def _build_missing(self, tasks: Sequence[PchTask | None]) -> None:
        missing = [task for task in dict.fromkeys(tasks) if task and task.name not in self._built]
        if not missing:
            return
        self._prepare(missing)
        kept = [task for task in missing if self._kept.restore(task, self._kept_keys[task.name])]
        answers = self._work(parsing.can_load, kept, "Loading C++ headers")
        self._built |= {task.name: True for task, answer in zip(kept, answers, strict=True) if answer is True}
        missing = [task for task in missing if task.name not in self._built]
        self._build(missing)
        self._keep(missing)

    def _parse(self, planned: Sequence[TranslationUnit]) -> list[ParseResult | Failure]:
        groups = [self.groups[unit.flags] for unit in planned]
        self._build_missing([group.libraries for group in groups])
        self._build_missing([group.headers for group in groups])
        self._mirror.write(self._project.reached(root for unit in planned for root in unit.roots))

        def built(task: PchTask | None) -> str:
            return task.name if task and self._built[task.name] else ""

        tasks = [ParseTask(unit, built(g.libraries), built(g.headers)) for unit, g in zip(planned, groups, strict=True)]
        results = dict(zip(tasks, self._work(parsing.outline_unit, tasks, "Parsing C++"), strict=True))
        # libclang is less sound when it loads declarations that have errors, so the crash may not be the unit's own.
        suspects = (task for task, group in zip(tasks, groups, strict=True) if task.shared and group.with_errors)
        again = {task: replace(task, shared="") for task in suspects if isinstance(results[task], Failure)}
        results.update(zip(again, self._work(parsing.outline_unit, list(again.values()), "Parsing C++"), strict=True))
        return [results[task] for task in tasks]

    def _work(self, work: Callable[[Task], Answer], tasks: Sequence[Task], stage: str) -> list[Answer | Failure]:
        libcxx_patches.add_headers(self._mirror)
        setup, given = parsing.start_worker, (self._mirror, self._with_constexpr)
        return run_tasks(work, tasks, self._run, stage, setup=setup, setup_args=given, seconds=SECONDS_PER_FILE)

    def _key(self, flags: Flags, roots: Sequence[str], *names: str) -> bytes:
        reached = self._project.reached(roots)
        is_measured = bytes(path in self._project.flags for path in reached)
        shared = self.groups[flags].key if flags in self.groups else b""
        setting = self._setting(flags)
        return digest(setting, shared, self._project.digest(reached), is_measured, *roots, "", *names)

    def _settings_text(self, flags: Flags) -> str:
        return "\0".join([str(self._with_constexpr), *flags.arguments(), *map(str, flags.forced)])

    def _cached_results(
        self,
        store: Store[tuple[bytes, Result]],
        tasks: Sequence[Flagged],
        keys: Sequence[bytes],
        compute: Callable[[Sequence[Flagged]], list[Result | Failure]],
    ) -> list[Result | Failure]:
        """A key covers the tree's files. Those outside it are only known afterwards, so the value has their digest."""
        results: dict[bytes, Result | Failure] = {}
        flags = {key: task.flags for key, task in zip(keys, tasks, strict=True)}
        for key, (outside, result) in store.get_many({key: key for key in keys}).items():
            if outside == self._outside.digest(flags[key], result.outside):
                results[key] = result
        missing = {key: task for key, task in zip(keys, tasks, strict=True) if key not in results}
        computed = dict(zip(missing, compute(list(missing.values())), strict=True)) if missing else {}
        store.put_many(
            {
                key: (self._outside.digest(flags[key], result.outside), result)
                for key, result in computed.items()
                if not isinstance(result, Failure)
            }
        )
        return [results[key] if key in results else computed[key] for key in keys]
