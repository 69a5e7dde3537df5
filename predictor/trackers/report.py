"""The type for a report (issue) from any issue tracker."""

import re
from dataclasses import dataclass, field
from datetime import date

from predictor.fault_types import Classification

_LONGEST_NUMBER = 6


@dataclass(frozen=True)
class Report:
    """One report (issue) from an issue tracker, with its fields in a form that is the same for all trackers."""

    id: str
    summary: str
    description: str = ""
    # What the tracker's fields say, by the meanings in grammars/trackers.toml: {"rejected": "Resolution is Invalid"}.
    marks: dict[str, str] = field(default_factory=dict)
    reproducibility: str = ""
    components: tuple[str, ...] = ()
    duplicate_of: str = ""
    pull_requests: tuple[str, ...] = ()  # the numbers of the pull requests that closed it
    created: date | None = None
    resolved: date | None = None  # or the date of its last change, if the export has no better one
    verdict: Classification | None = None  # the fault type that the file already gives it
    is_work_item: bool = False  # whether it is from Azure DevOps, which commits cite as AB#12
    project: str = ""  # on GitHub and GitLab, where each project has its own numbers
    linked: tuple[str, ...] = ()  # for a duplicate, the reports that Jira links to it as duplicates in either direction
    linked_originals: tuple[str, ...] = ()  # the reports that its links say it duplicates, whatever its resolution
    has_type: bool = True  # False if no type, severity or label says whether it is a bug
    is_filed_as_bug: bool = False  # whether its type says so, or a label if it has no type
    # Values that grammars/trackers.toml lacks, each with its column: "Issue Type is Chore".
    unknown_type: str = ""
    unknown_states: tuple[str, ...] = ()  # unrecognised values of its resolution, status and severity

    @property
    def day(self) -> date | None:
        """The date to use for its fault if no fix commit is known: when it was resolved, or else created."""
        return self.resolved or self.created


def id_key(report_id: str) -> str:
    """Normalises a report's id for comparison: upper case, with no "#", leading zeros or spreadsheet's ".0"."""
    return re.sub(r"^#?0*(\d+)(?:[.,]0+)?$", r"\1", report_id.strip().upper())


def abbreviates(name: str, commit: str) -> bool:
    """Returns whether `name` is a prefix of the hash `commit`, and is longer than an issue number's six digits."""
    return len(name) > _LONGEST_NUMBER and commit.startswith(name)
