"""A problem report, whichever tracker it came from."""

import re
from dataclasses import dataclass, field
from datetime import date

from predictor.fault_types import Classification

_LONGEST_NUMBER = 6


@dataclass(frozen=True)
class Report:
    id: str
    summary: str
    description: str = ""
    # What the tracker's fields say, by the meanings in grammars/trackers.toml: {"rejected": "Resolution is Invalid"}.
    marks: dict[str, str] = field(default_factory=dict)
    reproducibility: str = ""
    components: tuple[str, ...] = ()
    duplicate_of: str = ""
    pull_requests: tuple[str, ...] = ()  # the numbers of those that closed it
    created: date | None = None
    resolved: date | None = None  # or last changed, in an export that has no better date
    verdict: Classification | None = None  # the type that the file already gives it
    is_work_item: bool = False  # of Azure DevOps, which commits name as AB#12
    project: str = ""  # on GitHub and GitLab, where each project has its own numbers
    linked: tuple[str, ...] = ()  # for a duplicate, the reports that Jira links to it as duplicates in either direction
    has_type: bool = True  # False if no type, severity or label says whether it is a bug
    is_filed_as_bug: bool = False  # by its type, and not by a label or a severity
    # Values that grammars/trackers.toml lacks, each with its column: "Issue Type is Chore".
    unknown_type: str = ""
    unknown_states: tuple[str, ...] = ()  # its resolution, status and severity

    @property
    def day(self) -> date | None:
        """The date of its fault, where no fix commit is known."""
        return self.resolved or self.created


def id_key(report_id: str) -> str:
    """An id in normal form, as a spreadsheet drops MantisBT's zeros and a commit message adds a # or changes case."""
    return re.sub(r"^#?0*(\d+)(?:[.,]0+)?$", r"\1", report_id.strip().upper())


def abbreviates(name: str, commit: str) -> bool:
    """Whether a row's id is just the start of its commit's. A report's number may be so by chance, but is shorter."""
    return len(name) > _LONGEST_NUMBER and commit.startswith(name)
