"""Finds the tracker reports that a commit message says it fixes."""

import re
from collections.abc import Iterator, Sequence

from predictor.trackers.projects import ADDRESS, projects_named, split_id
from predictor.trackers.report import Report, id_key

_NUMBERS = re.compile(
    r"(?:(?<![\w&/])(?<!pull request )#"  # not owner/project#12, which is another tracker's
    r"|\b(?:bugs?|bugzilla|bz|bug ?id|issues?|tickets?|work ?items?|mantis|gh"
    r"|pr(?=:)|fix(?:e[sd])?(?=:)|closes|resolves)[ :#=-]*"
    r"|/issues/|/work_items/|\b(?:show_bug\.cgi|view\.php)\?id="
    r"|\b(?=0\d{6}\b))"  # MantisBT pads its numbers to seven digits
    r"(\d+(?:(?:, ?| and | & )\d+(?![ -]?[a-z]))*)(?!\w|\.\d| +0x)",
    re.IGNORECASE,
)
_WITH_PROJECT = re.compile(r"(?<![\w./-])(?P<project>\w[\w./-]*)#(?P<number>\d+)\b")
_WORK_ITEM = re.compile(r"(?i)(?:\bAB ?#|/_workitems/edit/)(\d+)\b")
_PULL_REQUEST = re.compile(r"(?m) \(#\d+\)$")
_ONLY_MENTIONS = re.compile(
    r"\b(?:(?:caused|introduced|broken|added|exposed) (?:by|in|with)|regression (?:from|of|in|by)|related to|similar to"
    r"|after|since|see|see also|cf)\W*$",
    re.IGNORECASE,
)
_FIX_KEYWORD = re.compile(
    r"(?i)(?:^|\b(?:fix(?:e[sd])?(?: for)?|close[sd]?|resolve[sd]?|jira|and))\W*(?:https?://\S*)?$"
)
_REVERT = re.compile(r'Revert "(?!Revert)')
_CONTEXT_LENGTH = 120  # the characters before a reference that are searched for words such as "fixes"


class CitationFinder:
    """Finds references to an export's reports in commit messages, by key (SHOP-12) or else by number (#12)."""

    def __init__(self, reports: Sequence[Report], own_project: str = "", *, is_of_other_project: bool = False) -> None:
        """Indexes the reports. If they are from several projects, a plain number means a report of `own_project`.

        If they are all of another project than the commits, a plain number means none of them.
        """
        by_id = {id_key(report.id): report for report in reports}
        own = [report for report in reports if report.project == own_project or not own_project]
        self._reports = {number: report for report in own for number in report.pull_requests}
        for key, report in by_id.items():
            self._reports[key] = _original(report, by_id)
        self._reports |= {id_key(split_id(report.id)[1]): _original(report, by_id) for report in own}
        self._own_project = own_project
        # A project that is known only by GitLab's number for it cannot be found in a message.
        self._projects = {report.project for report in reports if "/" in report.project}
        projects = "|".join(sorted({re.escape(key.rpartition("-")[0]) for key in by_id if re.search(r".-\d+$", key)}))
        # In lower case a key needs its hyphen, and a version (shop-1.2, shop-1_2) is never one.
        any_key = rf"(?<![^\W_])(?:((?i:{projects}))-|({projects})[ _]?)(\d+)(?![^\W_]|[._]\d)"
        self._keys = re.compile(any_key) if projects else None
        self._by_number = not is_of_other_project and any(key.isdigit() for key in self._reports)
        self._has_work_items = any(report.is_work_item for report in reports)
        # A list from `classify` does not say which tracker it came from.
        self._may_be_work_items = self._has_work_items or all(report.verdict for report in reports)

    def fixed_by(self, message: str) -> list[Report]:
        """Returns the tracker reports that a commit message says it fixes, leaving out those that it only mentions.

        A report that is a duplicate is replaced by its original. A revert fixes none. If every reference is a mere
        mention ("see #12"), those count.
        """
        if _REVERT.match(message):
            return []
        subject_end = len(message.partition("\n")[0])
        cited = [
            (at, key, message[max(0, at - _CONTEXT_LENGTH) : at].rpartition("\n")[2]) for at, key in self._find(message)
        ]
        claimed = [(at, key, before) for at, key, before in cited if not _ONLY_MENTIONS.search(before)] or cited
        # A squashed pull request ends its subject in its own number, and names its report below.
        if any(at < subject_end and not before.endswith("(") for at, _, before in claimed):
            claimed = [
                (at, key, before) for at, key, before in claimed if at < subject_end or _FIX_KEYWORD.search(before)
            ]
        found = {self._reports[key].id: self._reports[key] for _, key, _ in claimed if key in self._reports}
        return list(found.values())

    def names_any(self, message: str) -> bool:
        """Returns whether the message cites any key or number of this tracker, even one that the export lacks."""
        return any(self._find(message))

    def _find(self, message: str) -> Iterator[tuple[int, str]]:
        """Yields the position and the normalised id of each reference in the message."""
        for match in self._keys.finditer(message) if self._keys else ():
            yield match.start(), f"{(match[1] or match[2]).upper()}-{match[3]}"
        if self._by_number and self._may_be_work_items and (items := list(_WORK_ITEM.finditer(message))):
            yield from ((match.start(), id_key(match[1])) for match in items)
            return  # the code is on GitHub, so a plain number is one of GitHub's
        if self._has_work_items:
            message = _PULL_REQUEST.sub(lambda match: " " * len(match[0]), message)
        if self._projects:
            for match in (*ADDRESS.finditer(message), *_WITH_PROJECT.finditer(message)):
                if key := self._key_in_project(match["project"], match["number"]):
                    yield match.start(), key
            message = ADDRESS.sub(lambda match: " " * len(match[0]), message)
        for match in _NUMBERS.finditer(message) if self._by_number else ():
            yield from ((match.start(), id_key(number)) for number in re.findall(r"\d+", match[1]))

    def _key_in_project(self, name: str, number: str) -> str:
        """Finds the key of `team/shop#12` or of a link. It is empty if the export does not have that project."""
        if not self._own_project:  # the one project may have moved to another owner since the commit
            is_same = any(each.rpartition("/")[2] == name.lower().rpartition("/")[2] for each in self._projects)
            return id_key(number) if is_same else ""
        projects = projects_named(name, self._projects)
        return id_key(f"{projects[0]}#{number}") if len(projects) == 1 else ""


def _original(report: Report, by_id: dict[str, Report]) -> Report:
    """Follows a duplicate's links to the original report, stopping at one whose type a person entered."""
    seen = {report.id}
    while not (report.verdict and report.verdict.entered):
        original = by_id.get(id_key(report.duplicate_of))
        if original is None or original.id in seen:
            break
        seen.add((report := original).id)
    return report
