"""Finds faults in a tracker's export, by joining its bug reports to the commits that name them."""

from collections import defaultdict
from dataclasses import replace
from datetime import date

from msgspec import structs

from extractor.discovery.project_names import has_remote, remote_names
from extractor.history.commits import Commit, Fault, History, day_of
from extractor.snapshot import Snapshot
from faultrank.errors import InputError
from faultrank.labels.components import place_by_component
from faultrank.labels.from_commits import from_commits
from faultrank.labels.log import FaultLog
from faultrank.labels.time_range import labelled_times
from predictor.tables.columns import listed
from predictor.targets import ANY, Target
from predictor.trackers.citations import CitationFinder
from predictor.trackers.exports import Export
from predictor.trackers.projects import split_id
from predictor.trackers.report import Report
from predictor.trackers.suggest import classify_report, may_be_a_bug

_SUGGESTED = "Mandelbugs are suggested from each report's words and fields, unless a person entered its type."


def from_export(history: History | None, export: Export) -> FaultLog:
    """Returns a FaultLog of a tracker export's reports, joined to the commits that name them, for a person to review.

    Commits that merely describe a fix are not added.
    """
    export = _with_own_project(history, export)
    bugs = _bugs(export)
    if history is None:
        return FaultLog([], notes=export.notes, is_confirmed=True, export=export, component_reports=bugs)
    fixes, named = _fix_commits(history, export)
    by_id = {report.id: report for report in export.reports}
    faults = []
    for name, commits in fixes.items():
        verdict = classify_report(by_id[name])
        faults.append(Fault(name, tuple(commits), verdict.evidence, by_id[name].summary, verdict.type))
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
    notes = [*export.notes, note, *_date_notes(export, _days_covered(export, faults), history)]
    # Where commits usually name their reports, a report that none names was fixed on another branch or not in code.
    left = [] if joined > len(uncited) else uncited if named else bugs
    return FaultLog(faults, notes=notes, is_confirmed=True, export=export, component_reports=left)


def labels_from_export(snapshot: Snapshot, full_export: Export, target: Target, until: date | None) -> FaultLog:
    """Returns a FaultLog for a model to learn from, of the reports filed up to the day `until`.

    Reports are located by the commits that name them. If their components locate more of them, the components are used
    instead, together with the fixes in commit messages. Raises InputError if no report can be located.
    """
    full_export = _with_own_project(snapshot.history, full_export)
    filed = [each for each in full_export.reports if (each.created or date.min) <= (until or date.max)]
    if not filed:
        raise InputError(f"every report in {full_export.source} was filed after {until}: choose a later --rev")
    history, export = snapshot.history, replace(full_export, reports=filed)
    joined, bugs = from_export(history, export), _bugs(export)
    cited = len(joined.real_faults)
    placed, placing = place_by_component(bugs, snapshot.modules) if joined.component_reports or not cited else ([], [])
    notes = [*joined.notes, *placing, *([_SUGGESTED] if target.needs_types else [])]
    if len({fault.id for fault in placed}) > cited:
        return replace(
            from_commits(history, target, target.needs_types), notes=notes, export=full_export, component_reports=bugs
        )
    days = _days_covered(full_export, list(joined.faults))
    if not (history and cited and days):
        commits = (
            "no fix commit names one" if history else "there is no git history in which to find the bugs' fix commits"
        )
        components = " ".join(placing) or "The reports have no components that could be matched to modules."
        raise InputError(f"no bug of {export.source} can be placed in this tree: {commits}. {components}")

    first, last = covers = labelled_times(*days)
    # Without these, a file would seem to have had no fixes since the export was saved. They are never labels.
    known = {commit.id for fault in joined.faults for commit in fault.commits}
    fixes = from_commits(history, ANY, typed=False).faults
    outside = [fix for fix in fixes if not first <= fix.commits[0].time <= last and fix.commits[0].id not in known]
    if last < history.now:
        notes.append(
            f"Faults come from the tracker's export up to {day_of(last)}. Later fixes come from commit messages."
        )
    return FaultLog([*joined.faults, *outside], target, covers, notes, is_confirmed=True, export=full_export)


def _with_own_project(history: History | None, export: Export) -> Export:
    """Finds which of the export's projects this repository is, because "#12" in a commit means a report of that one."""
    projects = sorted({split_id(report.id)[0] for report in export.reports} - {""})
    if export.own_project or export.is_of_other_project:
        return export
    if not projects:
        return _compared_with_remotes(history, export) if history else export
    own = [project for project in projects if history and has_remote(history.folder, project)]
    if len(own) != 1:
        can_add_remote = history and not own and not all(project.isdigit() for project in projects)
        raise InputError(
            f"{export.source} has the reports of {len(projects):,} projects ({listed(projects)}), which can share "
            "numbers, and the git remotes do not show which project this tree is. Export this project's reports alone"
            + (", or name it with `git remote add upstream URL`" if can_add_remote else "")
        )
    note = (
        f"{export.source} has the reports of {len(projects):,} projects. This repository is {own[0]}; "
        "a report of another project counts only where a commit names that project."
    )
    return replace(export, own_project=own[0], notes=[*export.notes, note])


def _compared_with_remotes(history: History, export: Export) -> Export:
    """Marks an export of one project if the remotes show that this repository is another. A fork keeps the name."""
    project = next((report.project for report in export.reports if "/" in report.project), "")
    remotes = remote_names(history.folder) if project else []
    if not remotes or project.rpartition("/")[2] in remotes:
        return export
    note = (
        f"{export.source} has the reports of {project}, which is none of this repository's git remotes, so a report "
        "counts only where a commit names that project. If this repository is that project, name it with "
        "`git remote add upstream URL`."
    )
    return replace(export, is_of_other_project=True, notes=[*export.notes, note])


def _bugs(export: Export) -> list[Report]:
    own = [report for report in export.reports if report.project == export.own_project or not export.own_project]
    return [report for report in own if may_be_a_bug(report)]


def _fix_commits(history: History, export: Export) -> tuple[dict[str, list[Commit]], set[str]]:
    """Returns the commits that edited code for each report id, and the ids that any commit or merge names."""
    citations = CitationFinder(export.reports, export.own_project, is_of_other_project=export.is_of_other_project)
    cited = {commit.id: citations.fixed_by(commit.message) for commit in history.log}
    fixes = defaultdict(list)
    for commit in history.counted:
        merge = history.merges.get(commit.id)
        described_by = merge if merge and not citations.names_any(commit.message) else commit
        for report in cited[described_by.id] if commit.edits else ():
            fixes[report.id].append(structs.replace(commit, changes=commit.edits))
    return fixes, {report.id for reports in cited.values() for report in reports}


def _days_covered(export: Export, faults: list[Fault]) -> tuple[date, date] | None:
    days = [commit.date for fault in faults for commit in fault.commits]
    return export.covers or ((min(days), max(days)) if days else None)


def _date_notes(export: Export, covers: tuple[date, date] | None, history: History) -> list[str]:
    notes = [f"The export's dates were not used: {export.date_problem}."] if export.date_problem else []
    if covers:
        basis = "The reports run" if export.covers else "Judging by their commits, the reports run"
        later = "; fixes of later reports are not listed" if day_of(history.now) > covers[1] else ""
        notes.append(f"{basis} from {covers[0]} to {covers[1]}{later}.")
    return notes
