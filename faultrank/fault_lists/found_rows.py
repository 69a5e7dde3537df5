"""The rows that one run has found, before they are written to a fault list."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from extractor.history.commits import Commit, History
from faultrank.fault_lists.checksums import sealed
from faultrank.fault_lists.record import Record, RecordEntry
from predictor.trackers.report import id_key


@dataclass(frozen=True)
class FoundRows:
    """The rows that one run of `faults` or `classify` has found, with the history that they came from."""

    columns: list[str]
    rows: list[dict[str, str]]  # in the order of a new list, without marks
    notes: list[str]
    history: History | None = None
    measured: frozenset[str] = frozenset()  # the files in which this run looked for faults

    @cached_property
    def commits(self) -> dict[str, Commit]:
        """Returns the history's commits by id, in the order in which they reached the main line."""
        return {commit.id: commit for commit in self.history.log} if self.history else {}

    @cached_property
    def arrival(self) -> dict[str, int]:
        """Returns each commit's position in the order in which the commits reached the main line."""
        return {name: position for position, name in enumerate(self.commits)}

    @cached_property
    def entries(self) -> list[RecordEntry]:
        """Returns each row as a RecordEntry, which holds just what identifies it: its fault, date and place in the
        code.
        """
        return [self.entry_for(row) for row in self.rows]

    @cached_property
    def oldest_first(self) -> list[int]:
        """Returns the positions of the rows from the oldest to the newest: by commit, and then by report number."""
        return sorted(range(len(self.rows)), key=lambda position: self.age(self.entries[position]) or ())

    def age(self, entry: RecordEntry) -> tuple[int, str, int, str] | None:
        """Returns a sort key that is greater for newer entries, or None if this history lacks the entry's commit."""
        if entry.commit:
            return (self.arrival[entry.commit], "", 0, "") if entry.commit in self.arrival else None
        project, _, number = id_key(entry.id).rpartition("-")
        return len(self.arrival), project, len(number), number

    def entry_for(self, row: Mapping[str, str]) -> RecordEntry:
        """Returns a row's cells as a RecordEntry, which holds just its fault, its date and its place in the code."""
        name, commit, day, file, class_name, method = (
            row.get(column, "").strip() for column in ("id", "commit", "date", "file", "class", "method")
        )
        file = file.replace("\\", "/")
        changes = self.commits[commit].changes if commit in self.commits else []
        path_then = next((change.path for change in changes if change.file == self.file_number(file)), "")
        return RecordEntry(name, commit, day, file, path_then, class_name, method)

    def file_number(self, path: str) -> int | None:
        """Returns the number that a file keeps when it is moved or renamed, or None if the history lacks the file."""
        return self.history.files.get(path) if self.history else None

    def table(self) -> pd.DataFrame:
        """Returns the rows as the DataFrame of a new fault list.

        Each `evidence` cell ends in a row mark and a checksum.
        """
        version = Record(self.columns, [self.entries[position] for position in self.oldest_first]).version()
        marks = {position: version.mark(number) for number, position in enumerate(self.oldest_first)}
        rows = [sealed(row, marks[position]) for position, row in enumerate(self.rows)]
        table = pd.DataFrame(rows, columns=self.columns, dtype=str)
        table.attrs["notes"] = self.notes
        return table
