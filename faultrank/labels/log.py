"""The FaultLog: the known faults of a repository, in one form whatever their source."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date

from extractor.history.commits import Commit, Fault, faults_fixed_by
from extractor.levels import Level
from faultrank.errors import InputError
from faultrank.labels.components import ModuleReports, place_by_component
from faultrank.labels.time_range import labelled_times
from predictor.tables.fault_lists import FaultList
from predictor.targets import ANY, Target
from predictor.trackers.exports import Export
from predictor.trackers.report import Report

UNCONFIRMED = "Fixes are recognised from commit messages, and are not confirmed."


@dataclass(frozen=True)
class FaultLog:
    """The known faults of a repository, with the commits that fixed them.

    They come from commit messages, a tracker's export or a fault list. Callers need not know which.
    """

    faults: Sequence[Fault]  # of every type
    target: Target = ANY  # which types of fault are to be predicted
    covers: tuple[float, float] = (-math.inf, math.inf)  # outside these times, "no fault" only means "no data"
    notes: list[str] = field(default_factory=list)  # tell the user how the faults were found
    warnings: Sequence[str] = ()  # the notes that must be shown wherever these faults are used
    is_confirmed: bool = False  # whether people reported or reviewed the faults

    # Only the modules of `faultrank.labels` read the fields below, which depend on the source.
    export: Export | None = None
    component_reports: Sequence[Report] = ()  # bugs that no commit names, which are located by their component
    fault_list: FaultList | None = None
    replaces_list: bool = False  # the user's list has only later faults, so commit messages were used

    @property
    def noun(self) -> str:
        """Returns what messages call these faults, such as "fixes" or "listed Mandelbugs"."""
        return f"listed {self.target.faults}" if self.fault_list else self.target.fixes

    @property
    def unconfirmed_notes(self) -> list[str]:
        """Returns the note to show beside fixes that nobody has confirmed, or no note if they are confirmed."""
        return [] if self.is_confirmed else [UNCONFIRMED]

    def notes_for_ranking(self, is_fitted: bool) -> list[str]:
        """Returns the notes on these faults to show with a ranking.

        If the model was not fitted to them and they come only from commit messages, it returns just the warnings.
        """
        return list(self.notes if is_fitted or self.export or self.replaces_list else self.warnings)

    @property
    def real_faults(self) -> list[Fault]:
        """Returns the faults of every type except "not a bug", whatever the target is."""
        return [fault for fault in self.faults if fault.type in ANY.types]

    def fixed_by(self, commits: Iterable[Commit]) -> list[Fault]:
        """Returns the target's faults that these commits fixed. Each keeps only its commits that are among them."""
        return faults_fixed_by([fault for fault in self.faults if fault.type in self.target.types], commits)

    @property
    def finest_level(self) -> Level:
        """Returns "module" if there are reports to locate by their component, not by commits, and else "method"."""
        return "module" if self.component_reports else "method"

    def module_faults(self, modules: Collection[str], target: Target) -> ModuleReports | None:
        """Returns the faults that can be located in a module but not in a file, or None if there are none."""
        return ModuleReports.locate(self.component_reports, modules, target) if self.component_reports else None

    def module_faults_between(self, modules: Collection[str], first: date, last: date) -> tuple[list[Fault], list[str]]:
        """Returns the faults of every type reported in these days and located only by module, with a note."""
        reports = self.component_reports
        if (first, last) != (date.min, date.max):
            reports = [report for report in reports if report.day and first <= report.day <= last]
        return place_by_component(reports, modules)

    @property
    def has_module_faults(self) -> bool:
        """Returns whether any fault names a component, and so might be located in a module without a commit."""
        return any(report.components for report in self.component_reports)

    def module_times(self, job: str) -> tuple[float, float]:
        """Returns the first and last timestamp for which the tracker's export gives reliable faults by module.

        Raises InputError if the export has no dates. `job` names the caller in that message.
        """
        assert self.export
        if not self.export.covers:
            why = self.export.date_problem or "export the column of their creation too"
            raise InputError(f"a {job} by component needs the dates of the reports in {self.export.source}: {why}")
        return labelled_times(*self.export.covers)

    @property
    def undated_faults(self) -> FaultList | None:
        """Returns the user's fault list, to be joined by name, if none of its faults has a commit. Otherwise None."""
        return None if self.faults else self.fault_list

    def check_usable_as_labels(self) -> None:
        """Raises InputError if the user's fault list had no fault to count, and commit messages replaced it."""
        if self.replaces_list:
            raise InputError(
                "no fault in the --faults list was fixed by the cut-off date: choose a later --rev, or leave "
                "out --faults to use commit messages"
            )

    def check_dated(self, job: str) -> None:
        """Raises InputError if the user's fault list names no commit up to the measured one."""
        if self.replaces_list or self.undated_faults:
            raise InputError(
                f"a {job} needs faults with commits of this history, and the --faults list has none up to the "
                "measured commit: make a list with `faultrank faults`"
            )
