"""Turning a row of an export into a `Report`, whatever its tracker calls the columns and their values."""

import html
import re
from collections.abc import Iterator
from datetime import date
from unicodedata import normalize

from grammars import load
from predictor.errors import DataError
from predictor.fault_types import TYPES, Verdict, read_type
from predictor.tables.sheets import Row, Sheet, fold
from predictor.tables.table import is_summary_row
from predictor.trackers.report import Report
from predictor.trackers.seals import stored_verdict
from predictor.trackers.vocabulary import column_names, label_meanings, value_meanings

_LIST_SEPARATOR = re.compile(r"\s*[;,\n]\s*")
_NAMES_ORIGINAL = re.compile(r"(?i)(?:dup(?:licate|e)?(?:s| of)|same as)\W+(?:bug |issue )?#?((?:\w+-)?\d+)\b")
_RELATED_ORIGINAL = re.compile(r"(?i)(?:is duplicate of|duplicates) #\d+")  # Redmine's words
_HTML_TAG = re.compile(r"</?[a-z][^<>]*>")
_KEY = re.compile(r"[A-Z][A-Z0-9_]+-\d+")
# A label "man", "invalid" or "aging" is more likely about something else.
_TYPE_LABEL = re.compile(rf"^(?:{'|'.join(TYPES)})$|(?i:(?:bohr|mandel|heisen)bug|related)")


class Fields:
    """Which columns of a sheet hold each field of a report."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.positions = {part: sheet.positions(*names) for part, names in column_names().items()}
        self.positions["id"] = self.positions["id"] or self._unnamed_ids()
        self.positions["resolved"] += self.positions["updated"]
        # Taking "Updated" for the reports that have no "Resolved" would date them as if they had been.
        for part in "id", "summary", "created", "resolved":
            del self.positions[part][1:]
        self.positions["summary"] += self.positions["nested_summary"]
        self.type_columns = [at for at in range(len(sheet.header)) if self._holds_types(at)]

    def cells(self, part: str, row: Row) -> list[str]:
        return [row.cells[at] for at in self.positions[part] if row.cells[at]]

    def first(self, part: str, row: Row) -> str:
        return next(iter(self.cells(part, row)), "")

    def items(self, part: str, row: Row) -> tuple[str, ...]:
        """The values of a field that has several, in repeated columns or in one cell."""
        return tuple(item for cell in self.cells(part, row) for item in _LIST_SEPARATOR.split(cell) if item)

    def is_report(self, row: Row) -> bool:
        """False for a total or a remark: a row with no id, or with words for an id and no summary."""
        name = self.first("id", row)
        is_total = row is self.sheet.rows[-1] and is_summary_row(row.cells)
        return bool(name and (re.fullmatch(r"\S*\d", name) or self.first("summary", row))) and not is_total

    def report(self, row: Row, days: dict[str, date]) -> Report:
        description = "\n".join(self.cells("description", row))
        if is_work_item := bool(self.positions["work_item"]):
            description = html.unescape(_HTML_TAG.sub(" ", description))
        marks = dict(self._marks(row))
        if related := _RELATED_ORIGINAL.search(self.first("relations", row)):
            marks["duplicate"] = related[0]
        verdict = self.verdict(row)
        original = ""
        if "duplicate" in marks or (verdict and verdict.reason.startswith("duplicate of ")):
            named = _NAMES_ORIGINAL.search(
                f"{verdict.reason if verdict else ''} {marks.get('duplicate')} {description}"
            )
            original = self.first("duplicate_of", row) or (named[1] if named else "")
        return Report(
            id=_plain_id(self.first("id", row)),
            summary=" ".join(self.first("summary", row).split()),
            description=description,
            marks=marks,
            reproducibility=self.first("reproducibility", row),
            components=tuple(each.rpartition("\\")[2] for each in self.items("components", row)),
            duplicate_of=original,
            pull_requests=self.items("pull_requests", row),
            created=days.get(self.first("created", row)),
            resolved=days.get(self.first("resolved", row)),
            verdict=verdict,
            is_work_item=is_work_item,
        )

    def verdict(self, row: Row) -> Verdict | None:
        found = []
        for at in self.type_columns:
            cell = row.cells[at]
            if kind := read_type(cell):
                found.append(stored_verdict(kind, self.first("evidence", row) if self._is_classify_column(at) else ""))
            elif cell and not _is_issue_type(cell):
                raise DataError(
                    f"{self.sheet.source}, line {row.line}: {cell!r} under {self.sheet.header[at]} is not a fault "
                    f"type; use {', '.join(TYPES)}, or leave the cell empty"
                )
        for label in map(_without_prefix, self.items("labels", row)):
            if _TYPE_LABEL.search(label) and (kind := read_type(label)):
                found.append(stored_verdict(kind, ""))
        return max(found, key=lambda verdict: verdict.entered, default=None)

    def unknown_kind(self, row: Row) -> str:
        """Its kind, if that is neither a bug nor anything else that is known. A severity is no kind."""
        at = next(iter(self.positions["kind"]), None)
        if at is None or "severity" in fold(self.sheet.header[at]):
            return ""
        cell = row.cells[at]
        return "" if _is_issue_type(cell) or read_type(cell) or fold(cell) == "issue" else cell

    def _unnamed_ids(self) -> list[int]:
        """Redmine's `#`, or Jira's keys under a name that is not known."""
        header, rows = self.sheet.header, self.sheet.rows
        numbers = [at for at, name in enumerate(header) if name == "#"]
        keys = [at for at in range(len(header)) if rows and all(_KEY.fullmatch(row.cells[at]) for row in rows)]
        return [*numbers, *keys]

    def _is_classify_column(self, position: int) -> bool:
        """Whether this is the `type` column of an output of `classify`."""
        return fold(self.sheet.header[position]) == "type" and bool(self.positions["evidence"])

    def _holds_types(self, position: int) -> bool:
        """Whether a person has put fault types in this column, which may be the one that says Bug or Story."""
        name = fold(self.sheet.header[position])
        if position in self.positions["labels"] or not any(word in name for word in load("trackers")["type_columns"]):
            return False
        cells = [cell for cell in self.sheet.column(position) if cell and not _is_issue_type(cell)]
        # A field for a team's own categories may have "Unknown" among them.
        typed = [cell for cell in cells if read_type(cell) and fold(cell) not in ("unknown", "invalid")]
        return self._is_classify_column(position) or bool(typed)

    def _marks(self, row: Row) -> Iterator[tuple[str, str]]:
        values = value_meanings()
        # Last to first, so that a resolution's words replace a status's.
        for at in reversed([*self.positions["kind"], *self.positions["resolution"]]):
            meaning = values.get(fold(row.cells[at]))
            if meaning and _is_issue_type(row.cells[at]) == (at in self.positions["kind"]):
                yield meaning, f"{self.sheet.header[at]} is {row.cells[at]}"
        labels = {label: fold(_without_prefix(label)) for label in self.items("labels", row)}
        is_bug = any(values.get(word) == "bug" for word in [*labels.values(), *map(fold, self.cells("kind", row))])
        is_fixed = any(values.get(fold(cell)) == "fixed" for cell in self.cells("resolution", row))
        for label, word in labels.items():
            meaning = label_meanings().get(word) if values.get(word) == "not_a_bug" else values.get(word)
            if meaning and not (meaning == "not_a_bug" and is_bug) and not (meaning == "incomplete" and is_fixed):
                yield meaning, f"labelled {label}"


def _plain_id(cell: str) -> str:
    """Without the wide digits of an East Asian keyboard, or a spreadsheet's 1.2E+01."""
    text = normalize("NFKC", cell)
    return str(round(float(text))) if re.fullmatch(r"\d\.\d+E\+\d\d", text) else text


def _without_prefix(label: str) -> str:
    """`bug` from `type: bug`, `kind/bug` or `C-bug`."""
    return re.sub(r"^(?:.*[:/]\s*|[A-Z]-)", "", label)


def _is_issue_type(cell: str) -> bool:
    return value_meanings().get(fold(cell)) in ("bug", "not_a_bug")
