"""Reports that no commit names: they say which modules are troubled, though not which files."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import pandas as pd

from faultrank.jobs.typed_faults import ModuleFault, by_component
from predictor.tables.fault_lists import COUNTED_TYPES, Target
from predictor.trackers.report import Report

# The shape of the gamma prior on a module's rate. Where the model expects this many reports, they count as much as it.
_PRIOR_REPORTS = 1
_REPORTED = {"any": ("bug", "bugs"), "mandelbug": ("Mandelbug", "Mandelbugs")}


@dataclass(frozen=True)
class Placed:
    """Reports in the modules that their components name."""

    faults: Sequence[ModuleFault]  # those of the target
    share: float  # of the bugs of every type, how many have a module

    @staticmethod
    def of(reports: Sequence[Report], modules: Collection[str], target: Target) -> "Placed":
        faults, _ = by_component(reports, modules)
        share = len({fault.id for fault in faults}) / max(len(reports), 1)
        return Placed([fault for fault in faults if fault.type in COUNTED_TYPES[target]], share)

    def counts(self, after: date | None = None, until: date | None = None) -> Counter[str]:
        """By module. A report with no date counts only if no limit is set."""
        if not after and not until:
            return Counter(fault.module for fault in self.faults)
        first, last = after or date.min, until or date.max
        return Counter(fault.module for fault in self.faults if fault.date and first < fault.date <= last)

    def weighed(self, scores: "pd.Series[float]", modules: "pd.Series[str]", until: date | None) -> "pd.Series[float]":
        """Each score times its module's ratio of reports to those that the scores expect, drawn toward 1.

        Reports with no module are spread as the scores expect, or a module that no component names would seem clean.
        """
        counts = self.counts(until=until)
        if not counts or not scores.sum():
            return scores
        expected = scores.groupby(modules).transform("sum") / scores.sum() * counts.total() / self.share
        seen = modules.map(counts).astype(float) + (1 - self.share) * expected
        return scores * (_PRIOR_REPORTS + seen) / (_PRIOR_REPORTS + expected)


@dataclass(frozen=True)
class Weighed:
    """Scored rows after their modules' reports were heard."""

    rows: pd.DataFrame
    counts: Mapping[str, str]  # by module: "6 bugs reported"
    notes: list[str]

    def told(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows of any level, whose reasons begin with the reports against their module."""
        if not self.counts:
            return rows
        where = " in its module" if "file" in rows else ""
        reasons = [
            f"{self.counts[module]}{where}; {own}".removesuffix("; no metric stands out")
            if module in self.counts
            else own
            for module, own in zip(rows["module"], rows["reasons"], strict=True)
        ]
        return rows.assign(reasons=reasons)


def weighed_rows(rows: pd.DataFrame, reports: Sequence[Report], target: Target, until: date | None) -> Weighed:
    if not reports:
        return Weighed(rows, {}, [])
    placed = Placed.of(reports, set(rows["module"]), target)
    counts, (one, several) = placed.counts(until=until), _REPORTED[target]
    if not counts:
        return Weighed(
            rows,
            {},
            [f"No {one} has a module{f' and a date up to {until}' if until else ''}, so the export changes no score."],
        )
    note = (
        f"Scores were then raised in modules with more {several} reported than the model expects, and lowered in "
        "those with fewer, so they only order the rows."
    )
    told = {module: f"{count:,} {one if count == 1 else several} reported" for module, count in counts.items()}
    return Weighed(rows.assign(score=placed.weighed(rows["score"], rows["module"], until)), told, [note])
