"""Handles exports of several projects. GitHub and GitLab number each project from 1, so #12 can be two reports."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from predictor.errors import DataError
from predictor.tables.sheets import fold
from predictor.trackers.report import Report, id_key

# The address of a report on the web, or in GitHub's API.
ADDRESS = re.compile(
    r"https?://[^/\s]+/(?:repos/|groups/)?(?P<project>[\w./-]+?)(?:/-)?/(?:issues|work_items)/(?:incident/)?(?P<number>\d+)"
)
_ID_WITH_PROJECT = re.compile(r"(?P<project>[\w./-]+)#(?P<number>\d+)")


def split_id(report_id: str) -> tuple[str, str]:
    """Splits `team/shop#12` into its project, in lower case, and its number. Any other id gives ("", id)."""
    match = _ID_WITH_PROJECT.fullmatch(report_id)
    return (match["project"].lower(), match["number"]) if match else ("", report_id)


def with_unique_ids(reports: Sequence[Report], source: str) -> list[Report]:
    """Puts the project into each id, as in `team/shop#12`, if the reports are of several projects.

    Raises DataError, which names `source`, if a report's project cannot be told.
    """
    if len({report.project for report in reports} - {""}) < 2:
        return list(reports)
    numbered = defaultdict(list)
    for report in reports:
        if report.project:
            numbered[id_key(report.id)].append(report)
    unique = []
    for report in reports:
        project = report.project or _project_of(report, numbered[id_key(report.id)], source)
        original = report.duplicate_of and f"{project}#{id_key(report.duplicate_of)}"
        unique.append(replace(report, id=f"{project}#{id_key(report.id)}", project=project, duplicate_of=original))
    return unique


def projects_named(name: str, projects: Collection[str]) -> list[str]:
    """Returns the projects that a commit message can mean by `team/shop`, or by `shop` alone."""
    name = name.lower()
    return [name] if name in projects else [each for each in projects if each.endswith(f"/{name}")]


def _project_of(report: Report, same_number: Sequence[Report], source: str) -> str:
    """Finds the project of a row that names none, such as a row of an earlier `classify` file."""
    projects = {each.project for each in same_number if fold(each.summary) == fold(report.summary)}
    if len(projects) != 1:
        raise DataError(
            f"the reports in {source} are of several projects, and nothing says which of them has report {report.id} "
            f"({report.summary!r}): write its id as group/project#{id_key(report.id)}, or export it with its URL"
        )
    return projects.pop()
