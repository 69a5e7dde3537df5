"""Measures earlier revisions of a tree, and labels each with the faults that were fixed in it afterwards."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from msgspec import msgpack

from extractor.commit_keys import environment_key, is_cacheable
from extractor.history.commits import Fault, History, faults_fixed_by
from extractor.history.entity_history import fault_shares
from extractor.levels import Level
from extractor.running.background import in_background
from extractor.running.cache import Store
from extractor.running.digests import digest
from extractor.running.run import Run
from extractor.snapshot import Snapshot
from extractor.snapshot.opening import detached, open_revision
from extractor.snapshot.tables import binding_for, metrics_table
from faultrank.labels.later_fixes import fault_counts, fixes_after, module_counts
from faultrank.labels.log import FaultLog
from faultrank.learning.windows import Window, Windows
from predictor.tables.cells import Floats


class _Sample(NamedTuple):
    rows: pd.DataFrame
    shares: Floats
    modules: Counter[str]
    is_cacheable: bool = True


class _SavedSample(NamedTuple):
    columns: dict[str, tuple[str, list[Any]]]  # the dtype and the cells of each
    shares: list[float]
    modules: dict[str, int]


@dataclass
class Sampler:
    """Measures and labels earlier revisions of a tree, with the tree's own settings, and caches the results."""

    snapshot: Snapshot
    log: FaultLog
    level: Level
    metrics: Sequence[str]
    companion: "Sampler | None" = None  # another sampler of the same windows, which reuses each opened revision
    is_rough: bool = False  # enough for a sample that only adjusts a model's weights; see `Snapshot.has_rough_history`
    meanwhile: Callable[[], object] | None = None  # with it, another process measures while this one calls it
    _keys: dict[Window, bytes | None] = field(default_factory=dict, init=False)
    _samples: dict[Window, _Sample] = field(default_factory=dict, init=False)

    @cached_property
    def windows(self) -> Windows:
        """Returns the periods of the history that have enough faults to learn from."""
        return Windows.by_faulty_files(self.snapshot, self.log)

    def sample(self, window: Window) -> pd.DataFrame:
        """Returns the metrics at the window's start, with a column `faults` that counts those fixed in the window."""
        if self._has(window):
            return self._samples[window].rows
        if self.meanwhile:
            work = partial(_sample_with, replace(self, snapshot=detached(self.snapshot), meanwhile=None), window)
            with in_background(work, self.snapshot.run) as wait:
                self.meanwhile()
                self._keep(window, wait())
        else:
            with open_revision(self.snapshot, window.start, reads_tests=False) as then:
                self._keep(window, self._take(window, then))
                if self.companion and not self.companion._has(window):
                    self.companion._keep(window, self.companion._take(window, then))
        return self._samples[window].rows

    @property
    def sampled(self) -> list[Window]:
        """Returns the windows that have been measured so far."""
        return list(self._samples)

    def shares(self, window: Window) -> Floats:
        """Returns each row's share of the window's faults. A fault is divided among the rows that its fix changed."""
        self.sample(window)
        return self._samples[window].shares

    def faults_by_module(self, window: Window) -> Counter[str]:
        """Returns the number of faults that were fixed in each module during the window."""
        self.sample(window)
        return self._samples[window].modules

    def later_faults(self, window: Window) -> list[Fault]:
        """Returns the target's faults that were fixed during the window."""
        return self.log.fixed_by(window.commits(self.snapshot.required_history))

    def measured(self, then: Snapshot) -> pd.DataFrame:
        """Returns the metrics of an earlier revision, counting only the fixes that were known then."""
        then = replace(then, has_rough_history=True) if self.is_rough else then
        return metrics_table(then, self.level, self.metrics, self._known(then.required_history), free_functions=True)

    @cached_property
    def base_key(self) -> bytes | None:
        """Returns the part of the cache key that all samples share, or None if they must not be cached."""
        return environment_key(self.snapshot)

    @cached_property
    def _store(self) -> Store[_SavedSample]:
        return self.snapshot.run.cache.store("samples", _SavedSample)

    def _known(self, history: History) -> list[Fault]:
        return faults_fixed_by(self.log.real_faults, history.commits)

    def _has(self, window: Window) -> bool:
        key = None if window in self._samples else self._key(window)
        if key and (kept := self._store.get(key)):
            self._samples[window] = _decoded(kept)
        return window in self._samples

    def _take(self, window: Window, then: Snapshot) -> _Sample:
        then, today = (each.with_binding(binding_for(self.metrics)) for each in (then, self.snapshot))
        faults, entities = self.later_faults(window), then.entities(self.level, free_functions=True)
        fixes = fixes_after(then, today, self.level, faults)
        in_files = fixes if self.level == "file" else fixes_after(then, today, "file", faults)
        rows, shares = self.measured(then), fault_shares(fixes)
        return _Sample(
            rows.assign(faults=fault_counts(fixes, entities)),
            np.array([shares.get(each, 0.0) for each in entities]),
            module_counts(in_files),
            is_cacheable(then, self.snapshot),
        )

    def _keep(self, window: Window, sample: _Sample) -> None:
        self._samples[window] = sample
        if sample.is_cacheable and (key := self._key(window)):
            self._store.put(key, _encoded(sample))

    def _key(self, window: Window) -> bytes | None:
        if window not in self._keys:
            self._keys[window] = self._new_key(window)
        return self._keys[window]

    def _new_key(self, window: Window) -> bytes | None:
        """Returns the cache key of a sample. It includes the whole log, which a deeper clone can change."""
        if self.base_key:
            history = self.snapshot.required_history.at(window.start)
            inputs = (
                self.level,
                self.metrics,
                self.is_rough,
                history.log,
                history.fetches,
                self._known(history),
                self.later_faults(window),
            )
            with suppress(UnicodeEncodeError):  # a file's name that is not UTF-8
                return digest(self.base_key, window.start.id, msgpack.encode(inputs))
        return None


def _sample_with(sampler: Sampler, window: Window, run: Run) -> _Sample:
    sampler = replace(sampler, snapshot=detached(sampler.snapshot, run))
    with open_revision(sampler.snapshot, window.start, reads_tests=False) as then:
        return sampler._take(window, then)


def _encoded(sample: _Sample) -> _SavedSample:
    cells = sample.rows.astype(object).where(sample.rows.notna(), None)
    columns = {str(name): (str(kind), cells[str(name)].tolist()) for name, kind in sample.rows.dtypes.items()}
    return _SavedSample(columns, sample.shares.tolist(), sample.modules)


def _decoded(kept: _SavedSample) -> _Sample:
    columns, shares, modules = kept
    rows = pd.DataFrame({name: pd.Series(cells, dtype=kind) for name, (kind, cells) in columns.items()})
    return _Sample(rows, np.array(shares, dtype=float), Counter(modules))
