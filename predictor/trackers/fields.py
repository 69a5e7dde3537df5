"""Converts a row of an export into a `Report`, whatever its tracker calls the columns and their values."""

import html
import re
from collections.abc import Iterator
from datetime import date
from unicodedata import normalize

from grammars import load
from predictor.errors import DataError
from predictor.fault_types import TYPES, Classification, parse_fault_type
from predictor.tables.cells import is_placeholder
from predictor.tables.sheets import Row, Sheet, fold
from predictor.tables.table import is_summary_row
from predictor.trackers.duplicates import is_link_column, original_in_relations, original_in_text, originals_in_links
from predictor.trackers.projects import ADDRESS, split_id
from predictor.trackers.report import Report, id_key
from predictor.trackers.row_checksums import stored_classification
from predictor.trackers.vocabulary import Vocabulary, is_surely_fixed, label_meanings

_LIST_SEPARATOR = re.compile(r"\s*[;,\n]\s*")
_ENDS_IN_BUG = re.compile(r"(?i)(?<!not a)(?<!no)(?<!non)(?<!not)[ -](?:bug|defect)$")  # Production Bug, Sub-bug
_UNINFORMATIVE = ("neutral", "severity")  # meanings that do not tell whether a report is a bug
_HTML_TAG = re.compile(r"</?[a-z][^<>]*>")
_KEY = re.compile(r"[A-Z][A-Z0-9_]+-\d+")
# A label "man", "invalid" or "aging" is more likely about something else.
_TYPE_LABEL = re.compile(rf"^(?:{'|'.join(TYPES)})$|(?i:(?:bohr|mandel|heisen)bug|related)")
# A team's own categories may include "Not a bug" or "Aging", but never these.
_FAULT_TYPE_TERM = re.compile(rf"(?i)^(?:{'|'.join(TYPES)})$|bohr|mandel|heisen|related")
_ISSUE_TYPE_LABEL = re.compile(r"(?i:(?:issue[ -]?)?(?:type|kind)\s*[:/])|[CT]-")  # as in type::bug, kind/bug, C-bug


class ReportReader:
    """Converts the rows of one sheet of a tracker export to reports, after finding the column of each field."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.words = Vocabulary(sheet.header)
        self.positions = {part: sheet.positions(*names) for part, names in self.words.columns.items()}
        self.positions["links"] = [at for at, name in enumerate(sheet.header) if is_link_column(name)]
        self.positions["id"] = self._id_columns()
        self.positions["resolved"] += self.positions["updated"]
        # Use one column for each of these. Falling back to "Updated" for a row with no "Resolved" would make an open
        # report look resolved.
        for part in "id", "summary", "created", "resolved":
            del self.positions[part][1:]
        # Vietnamese Redmine has one word for the subject and the category.
        self.positions["components"] = [
            at for at in self.positions["components"] if at not in self.positions["summary"]
        ]
        self.positions["summary"] += self.positions["nested_summary"]
        self.type_columns = [at for at in range(len(sheet.header)) if self._holds_types(at)]
        self._only_types = [at for at in self.type_columns if self._holds_only_types(at)]

    @property
    def shows_rejections(self) -> bool:
        """Whether the export has a column that can show that a report was rejected. GitHub's `state` cannot."""
        columns = self.positions["resolution"]
        only_state = self.sheet.positions("number") and columns == self.sheet.positions("state")
        return bool(self.positions["evidence"] or (columns and not only_state))

    def cells(self, part: str, row: Row) -> list[str]:
        """Returns the row's non-empty cells in the columns of the field `part`, such as "description"."""
        return [row.cells[at] for at in self.positions[part] if row.cells[at]]

    def first(self, part: str, row: Row) -> str:
        """Returns the row's first non-empty cell for the field `part`, or ""."""
        return next(iter(self.cells(part, row)), "")

    def items(self, part: str, row: Row) -> tuple[str, ...]:
        """Returns the values of a field that can have several, whether they are in repeated columns or in one cell."""
        return tuple(item for cell in self.cells(part, row) for item in _LIST_SEPARATOR.split(cell) if item)

    def is_report(self, row: Row) -> bool:
        """Returns whether a row is a report, and not a total or a remark. A report has an id."""
        name = self.first("id", row)
        is_total = row is self.sheet.rows[-1] and is_summary_row(row.cells)
        if is_total or is_placeholder(name):
            return False
        return bool(re.fullmatch(r"\S*\d", name) or self.first("summary", row))

    def report(self, row: Row, days: dict[str, date]) -> Report:
        """Converts a row to a Report. `days` maps the text of each date cell to its date."""
        description = "\n".join(self.cells("description", row))
        if is_work_item := bool(self.positions["work_item"]):
            description = html.unescape(_HTML_TAG.sub(" ", description))
        marks = dict(self._marks(row))
        verdict = self.verdict(row)
        if original := original_in_relations(self.items("relations", row), self.words):
            marks["duplicate"] = f"duplicate of #{original}"
        elif "duplicate" in marks or (verdict and verdict.reason.startswith("duplicate of ")):
            # MantisBT writes 0000000 for no report.
            named = next((each for each in self.items("duplicate_of", row) if re.search("[1-9]", each)), "")
            original = named or original_in_text(f"{verdict.reason if verdict else ''}\n{description}")
        project, number = split_id(_plain_id(self.first("id", row)))
        reproducibility, kind = self.first("reproducibility", row), self._issue_type_column(row)
        unknown_types = self._unrecognised_values(kind, row) if kind else self._unrecognised_type_labels(row)
        unknown_type = "" if "bug" in marks else next(unknown_types, "")
        links = [(self.sheet.header[at], row.cells[at]) for at in self.positions["links"]]
        return Report(
            id=number,
            summary=" ".join(self.first("summary", row).split()),
            description=description,
            marks=marks,
            reproducibility=self.words.reproducibility.get(fold(reproducibility), reproducibility),
            components=tuple(each.rpartition("\\")[2] for each in self.items("components", row)),
            duplicate_of=original,
            pull_requests=self.items("pull_requests", row),
            created=days.get(self.first("created", row)),
            resolved=days.get(self.first("resolved", row)),
            verdict=verdict,
            is_work_item=is_work_item,
            project=project or self._project(row, number),
            linked=self.items("links", row) if "duplicate" in marks else (),
            linked_originals=originals_in_links(number, links),
            has_type=bool(kind or self._severity_column(row) or "bug" in marks or unknown_type),
            is_filed_as_bug=self._meaning(row.cells[kind[0]]) == "bug" if kind else "bug" in marks,
            unknown_type=unknown_type,
            unknown_states=self._unknown_states(row),
        )

    def verdict(self, row: Row) -> Classification | None:
        """Returns the fault type that the row already has in a column or label, or None.

        A type that a person entered is preferred to a suggested one. Raises DataError for an invalid type in a type
        column.
        """
        found = []
        for at in self.type_columns:
            cell = row.cells[at]
            if at not in self._only_types and parse_fault_type(cell) in (None, "UNK"):
                continue  # one of the team's own categories
            if kind := parse_fault_type(cell):
                found.append(
                    stored_classification(kind, self.first("evidence", row) if self._is_classify_column(at) else "")
                )
            elif cell and not self._is_issue_type(cell):
                raise DataError(
                    f"{self.sheet.source}, line {row.line}: {cell!r} under {self.sheet.header[at]} is not a fault "
                    f"type; use {', '.join(TYPES)}, or leave the cell empty"
                )
        for label in map(_without_prefix, self.items("labels", row)):
            if _TYPE_LABEL.search(label) and (kind := parse_fault_type(label)):
                found.append(stored_classification(kind, ""))
        return max(found, key=lambda verdict: verdict.entered, default=None)

    def _project(self, row: Row, number: str) -> str:
        """Finds the project of a report of GitHub or GitLab. Other trackers number all their projects together."""
        for cell in self.cells("address", row):
            if (address := ADDRESS.match(cell)) and address["number"] == id_key(number):
                return address["project"].lower()
        part = {"iid": "project_id", "number": "repository"}.get(fold(self.sheet.header[self.positions["id"][0]]))
        return self.first(part, row).lower() if part else ""

    def _issue_type_column(self, row: Row) -> list[int]:
        """Finds the column with the row's type, if it has one."""
        # GitLab's "Issue" is any report. In Azure DevOps it is a type, and beside "Bug" it means an impediment.
        no_type = ("",) if self.positions["work_item"] else ("", "issue")
        return [at for at in self.positions["kind"][:1] if fold(row.cells[at]) not in no_type]

    def _unrecognised_type_labels(self, row: Row) -> Iterator[str]:
        """Yields "Label is Value" for each label that gives an issue type which is not recognised."""
        for label in self.items("labels", row):
            if _ISSUE_TYPE_LABEL.match(label) and not self._label_meaning(label):
                yield f"Label is {label}"

    def _label_meaning(self, label: str) -> str | None:
        name = _without_prefix(label)
        if _ISSUE_TYPE_LABEL.match(label):
            return self._meaning(name) or label_meanings().get(fold(name))
        meaning = self.words.labels.get(fold(name))
        return label_meanings().get(fold(name)) if meaning in (None, "not_a_bug") else meaning

    def _severity_column(self, row: Row) -> list[int]:
        """Finds the row's severity in a tracker with no types, where it tells bugs from feature requests."""
        return [] if self.positions["kind"] else [at for at in self.positions["severity"][:1] if fold(row.cells[at])]

    def _unknown_states(self, row: Row) -> tuple[str, ...]:
        """Lists the values that may hide a rejection. A status does not matter beside a clear resolution."""
        states = self.positions["resolution"]
        resolution = row.cells[states[0]] if states else ""
        is_decided = is_surely_fixed(resolution) or self._meaning(resolution) not in (None, "neutral", "fixed")
        return tuple(self._unrecognised_values([*self._severity_column(row), *([] if is_decided else states)], row))

    def _unrecognised_values(self, positions: list[int], row: Row) -> Iterator[str]:
        """Yields "Column is Value" for each of these cells whose value is not recognised."""
        for at in dict.fromkeys(positions):
            if fold(cell := row.cells[at]) and not self._meaning(cell) and not parse_fault_type(cell):
                yield f"{self.sheet.header[at]} is {cell}"

    def _meaning(self, cell: str) -> str | None:
        return self.words.values.get(fold(cell)) or ("bug" if _ENDS_IN_BUG.search(cell) else None)

    def _is_issue_type(self, cell: str) -> bool:
        return self._meaning(cell) in ("bug", "not_a_bug")

    def _id_columns(self) -> list[int]:
        """Returns the id columns, the best first. Redmine's `#` and a column of Jira keys need no known name."""
        header, rows, named = self.sheet.header, self.sheet.rows, self.positions["id"]
        numbers = [at for at, name in enumerate(header) if name == "#"]
        keys = [at for at in range(len(header)) if rows and all(_KEY.fullmatch(row.cells[at]) for row in rows)]
        if not named or named[0] in keys:
            return named or [*numbers, *keys]
        # Commits never name Jira's internal id, which it calls "Issue id" and writes just after the key.
        is_internal = fold(header[named[0]]) in ("issueid", "workitemid")
        known = {at for positions in self.positions.values() for at in positions}
        distinct = [at for at in keys if at not in known and len(set(self.sheet.column(at))) == len(rows)]
        return [at for at in distinct if at == named[0] - 1] or (distinct if is_internal else []) or named

    def _is_classify_column(self, position: int) -> bool:
        """Returns whether this is the `type` column of an output of `classify`."""
        return fold(self.sheet.header[position]) == "type" and bool(self.positions["evidence"])

    def _holds_types(self, position: int) -> bool:
        """Returns whether a person has put fault types in this column, which may be the one that says Bug or Story."""
        name = fold(self.sheet.header[position])
        if position in self.positions["labels"] or not any(word in name for word in load("trackers")["type_columns"]):
            return False
        cells = [cell for cell in self.sheet.column(position) if cell and not self._is_issue_type(cell)]
        # A field for a team's own categories may have "Unknown" among them.
        typed = [cell for cell in cells if parse_fault_type(cell) and fold(cell) not in ("unknown", "invalid")]
        return self._is_classify_column(position) or bool(typed)

    def _holds_only_types(self, position: int) -> bool:
        """Returns whether a column is meant for fault types, so that any other word in it is a mistake."""
        terms = (cell for cell in self.sheet.column(position) if _FAULT_TYPE_TERM.search(cell))
        return self._is_classify_column(position) or any(map(parse_fault_type, terms))

    def _marks(self, row: Row) -> Iterator[tuple[str, str]]:
        """Yields what the row's type, resolution and labels mean, such as ("rejected", "Resolution is Invalid")."""
        kinds = [*self.positions["kind"], *self.positions["severity"]]
        # Go from last to first, so that the resolution overrides the status.
        for at in reversed([*kinds, *self.positions["resolution"]]):
            meaning = self._meaning(row.cells[at])
            if meaning and meaning not in _UNINFORMATIVE and self._is_issue_type(row.cells[at]) == (at in kinds):
                yield meaning, f"{self.sheet.header[at]} is {row.cells[at]}"
        labels = {label: self._label_meaning(label) for label in self.items("labels", row)}
        is_bug = "bug" in [*labels.values(), *(self._meaning(row.cells[at]) for at in kinds)]
        is_fixed = any(self._meaning(cell) == "fixed" for cell in self.cells("resolution", row))
        for label, meaning in labels.items():
            if meaning in _UNINFORMATIVE:
                continue
            if meaning and not (meaning == "not_a_bug" and is_bug) and not (meaning == "incomplete" and is_fixed):
                yield meaning, f"labelled {label}"


def _plain_id(cell: str) -> str:
    """Undoes the wide digits of an East Asian keyboard, and a spreadsheet's scientific notation such as 1.2E+01."""
    text = normalize("NFKC", cell)
    return str(round(float(text))) if re.fullmatch(r"\d\.\d+E\+\d\d", text) else text


def _without_prefix(label: str) -> str:
    """Removes a label's prefix, giving `bug` for `type: bug`, `kind/bug` or `C-bug`."""
    return re.sub(r"^(?:.*[:/]\s*|[A-Z]-)", "", label)
