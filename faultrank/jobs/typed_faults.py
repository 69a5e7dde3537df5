"""A history's faults with their types: a tracker's reports joined to their commits, or else the fix commits alone."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from msgspec import structs

from extractor.history.commits import Commit, Fault, History, day_of
from extractor.history.diffs import constructs_touched
from extractor.history.fixes import fix_faults
from extractor.history.messages import all_messages, merges
from predictor.tables.columns import listed
from predictor.trackers.citations import Citations
from predictor.trackers.components import modules_named
from predictor.trackers.cues import diff_cue
from predictor.trackers.exports import Export
from predictor.trackers.report import Report
from predictor.trackers.suggest import may_be_a_bug, verdict_on, verdict_on_fix


@dataclass(frozen=True)
class TypedFaults:
    faults: list[Fault]  # those of type NOC too, by their first commit
    notes: list[str]
    # With an export: the first and last day for which it has labels. No window of labels may pass them.
    covers: tuple[date, date] | None = None
    uncited: Sequence[Report] = ()  # the bugs that are left to `by_component`


@dataclass(frozen=True)
class ModuleFault:
    """A report in a module that its component names. A report with several components is one for each module."""

    id: str
    module: str
    date: date | None
    type: str
    evidence: str
    summary: str


def typed_faults(history: History, export: Export | None = None) -> TypedFaults:
    if export:
        return _from_reports(history, export)
    return TypedFaults(_typed_fixes(history, fix_faults(history.commits)), notes=[])


def _typed_fixes(history: History, fixes: Sequence[Fault]) -> list[Fault]:
    """Type fix commits from their messages and diffs."""
    typed = []
    for fix, touches in zip(fixes, constructs_touched(history, fixes), strict=True):
        if fix.type == "NOC":
            typed.append(replace(fix, evidence=f"suggested NOC: {fix.evidence}"))
        else:
            verdict = verdict_on_fix(fix.commits[0].message, [diff_cue(*touch) for touch in touches])
            typed.append(replace(fix, type=verdict.type, evidence=f"{verdict.evidence}; {fix.evidence}"))
    return typed


def _from_reports(history: History, export: Export) -> TypedFaults:
    citations = Citations(export.reports)
    cited = {name: citations.fixed_by(message) for name, message in all_messages(history).items()}
    merge_of = merges(history)
    fixes: dict[str, list[Commit]] = defaultdict(list)
    days = []
    for commit in history.commits:
        reports = cited[commit.id]
        if commit.id in merge_of and not citations.names_any(commit.message):
            reports = cited[merge_of[commit.id]]
        for report in reports if commit.counts and commit.edits else ():
            fixes[report.id].append(structs.replace(commit, changes=commit.edits))
            days.append(commit.date)

    by_id = {report.id: report for report in export.reports}
    faults = []
    for name, commits in fixes.items():
        verdict = verdict_on(by_id[name])
        faults.append(Fault(name, tuple(commits), verdict.evidence, by_id[name].summary, verdict.type))
    named = {report.id for reports in cited.values() for report in reports}
    bugs = [report for report in export.reports if may_be_a_bug(report)]
    fixed = [report for report in bugs if "fixed" in report.marks]
    expected = fixed or bugs  # those that should have a commit
    uncited = [report for report in expected if report.id not in named]
    joined, what = len(expected) - len(uncited), f"{len(expected):,} {'fixed bugs' if fixed else 'bugs'}"
    note = (
        f"Joined {joined:,} of the {what} in {export.source} to a commit ({joined / len(expected):.1%}); "
        f"{sum(report.id in fixes for report in expected):,} of them changed existing Java or C++ code."
        if joined
        else f"No commit message names any of the {what} in {export.source}."
    )
    covers = export.covers or ((min(days), max(days)) if days else None)
    notes = [*export.notes, note, *_date_notes(export, covers, history)]
    # Where commits usually name their reports, a report that none names was fixed on another branch or not in code.
    return TypedFaults(faults, notes, covers, [] if joined > len(uncited) else uncited if named else bugs)


def _date_notes(export: Export, covers: tuple[date, date] | None, history: History) -> list[str]:
    notes = [f"The export's dates were not used: {export.date_problem}."] if export.date_problem else []
    if covers:
        basis = "The reports run" if export.covers else "Going by their commits, the reports run"
        later = "; fixes of later reports are not listed" if day_of(history.now) > covers[1] else ""
        notes.append(f"{basis} from {covers[0]} to {covers[1]}{later}.")
    return notes


def by_component(reports: Iterable[Report], modules: Collection[str]) -> tuple[list[ModuleFault], list[str]]:
    """Place reports in the modules that their components name, with a note of what could not be placed."""
    reports = list(reports)
    uses = Counter(component for report in reports for component in report.components)
    meant = {component: modules_named(component, modules) for component in uses}
    faults = []
    for report in reports:
        if places := {meant[name][0]: name for name in report.components if len(meant[name]) == 1}:
            verdict = verdict_on(report)
            for module, name in places.items():
                evidence = f"{verdict.evidence}; component {name}"
                faults.append(ModuleFault(report.id, module, report.day, verdict.type, evidence, report.summary))
    if not uses:
        return [], []
    parts = [f"Joined {len({fault.id for fault in faults}):,} of {len(reports):,} bugs to a module by component"]
    if missing := [name for name, _ in uses.most_common() if not meant[name]]:
        parts.append(f"no module is called {listed(missing, most=3)}")
    if unclear := [name for name, _ in uses.most_common() if len(meant[name]) > 1]:
        parts.append(f"several could be {listed(unclear, most=3)}")
    advice = " (name them in a --modules map)" if missing or unclear else ""
    return faults, [f"{'; '.join(parts)}{advice}."]
