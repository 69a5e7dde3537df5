"""Going back in time: a tree as it was, with the faults that were fixed in it afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from extractor.entities import Level
from extractor.history.commits import within
from extractor.history.entity_history import fault_shares
from extractor.snapshot import Snapshot
from faultrank.labels.later import fault_counts
from faultrank.labels.log import FaultLog
from faultrank.learning.windows import Window, Windows
from predictor.tables.cells import Floats


@dataclass
class Sampler:
    """Measures earlier revisions of a tree as the tree itself was measured, each one once."""

    snapshot: Snapshot
    log: FaultLog
    level: Level
    metrics: Sequence[str]
    _samples: dict[Window, pd.DataFrame] = field(default_factory=dict, init=False)
    _shares: dict[Window, Floats] = field(default_factory=dict, init=False)

    @cached_property
    def windows(self) -> Windows:
        return Windows.of(self.snapshot, self.log)

    def sample(self, window: Window) -> pd.DataFrame:
        """The metrics at the window's start, from what was known then, and a column `faults` of those that followed."""
        if window not in self._samples:
            with self.snapshot.at(window.start) as then:
                faults = self.log.labels(window.commits(self.snapshot.required_history))
                counts = fault_counts(then, self.level, faults, free_functions=True)
                self._samples[window] = self.measured(then).assign(faults=counts)
                if self.level == "method":
                    shares, entities = (
                        fault_shares(then.fixes("method", faults)),
                        then.entities("method", free_functions=True),
                    )
                    self._shares[window] = np.array([shares.get(each, 0.0) for each in entities])
        return self._samples[window]

    @property
    def sampled(self) -> list[Window]:
        """The windows that have been measured so far."""
        return list(self._samples)

    def shares(self, window: Window) -> Floats:
        """For each method of the sample, its share of the faults, each of which counts once in all."""
        self.sample(window)
        return self._shares[window]

    def measured(self, then: Snapshot) -> pd.DataFrame:
        known = within(self.log.of(), then.required_history.commits)
        return then.table(self.level, self.metrics, known, free_functions=True)
