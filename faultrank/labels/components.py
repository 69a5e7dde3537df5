"""Locates bug reports by their component, for reports that no commit names. This finds a module, but not a file."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date

import pandas as pd

from extractor.history.commits import Fault
from predictor.tables.columns import listed
from predictor.targets import Target
from predictor.trackers.components import modules_named
from predictor.trackers.report import Report
from predictor.trackers.suggest import classify_report

# The shape of the gamma prior on a module's rate. At this many predicted reports, model and reports weigh the same.
_PRIOR_REPORTS = 1


def place_by_component(reports: Iterable[Report], modules: Collection[str]) -> tuple[list[Fault], list[str]]:
    """Returns a fault for each report and each module that its components name, and a note on those not located.

    A component that matches several modules is skipped.
    """
    reports = list(reports)
    uses = Counter(component for report in reports for component in report.components)
    meant = {component: modules_named(component, modules) for component in uses}
    faults = []
    for report in reports:
        if places := {meant[name][0]: name for name in report.components if len(meant[name]) == 1}:
            verdict = classify_report(report)
            for module, name in places.items():
                evidence = f"{verdict.evidence}; component {name}"
                faults.append(Fault(report.id, (), evidence, report.summary, verdict.type, module, report.day))
    if not uses:
        return [], []
    parts = [f"Joined {len({fault.id for fault in faults}):,} of {len(reports):,} bugs to a module by component"]
    if missing := [name for name, _ in uses.most_common() if not meant[name]]:
        parts.append(f"no module is called {listed(missing, most=3)}")
    if unclear := [name for name, _ in uses.most_common() if len(meant[name]) > 1]:
        parts.append(f"more than one module matches {listed(unclear, most=3)}")
    advice = " (name them in a --modules map)" if missing or unclear else ""
    return faults, [f"{'; '.join(parts)}{advice}."]


@dataclass(frozen=True)
class ModuleReports:
    """Bug reports, each located in the modules that its components name."""

    faults: Sequence[Fault]  # only those of the target
    share: float  # the fraction of all bugs, of every type, that were located in a module

    @staticmethod
    def locate(reports: Sequence[Report], modules: Collection[str], target: Target) -> "ModuleReports":
        """Locates the reports in these modules, and keeps those whose type belongs to the target."""
        faults, _ = place_by_component(reports, modules)
        share = len({fault.id for fault in faults}) / max(len(reports), 1)
        return ModuleReports([fault for fault in faults if fault.type in target.types], share)

    def counts(self, after: date | None = None, until: date | None = None) -> Counter[str]:
        """Counts each module's reports dated after `after`, up to `until`. Undated ones count only with no limit."""
        if not after and not until:
            return Counter(fault.module for fault in self.faults)
        first, last = after or date.min, until or date.max
        return Counter(fault.module for fault in self.faults if fault.day and first < fault.day <= last)

    def reweighted(
        self, scores: "pd.Series[float]", modules: "pd.Series[str]", until: date | None
    ) -> "pd.Series[float]":
        """Returns the scores, raised in modules with more reports than the scores predict and lowered in those with
        fewer.

        The factor is the ratio of actual to predicted reports, shrunk toward 1. Reports with no module are spread as
        the scores predict; otherwise a module that no component names would seem free of faults. `modules` gives each
        score's module, and only reports up to the day `until` count.
        """
        counts = self.counts(until=until)
        if not counts or not scores.sum():
            return scores
        expected = scores.groupby(modules).transform("sum") / scores.sum() * counts.total() / self.share
        seen = modules.map(counts).astype(float) + (1 - self.share) * expected
        return scores * (_PRIOR_REPORTS + seen) / (_PRIOR_REPORTS + expected)
