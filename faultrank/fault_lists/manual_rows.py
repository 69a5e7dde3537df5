"""Handles the rows that a person wrote, or whose marks they removed. Each replaces the rows of its fault and place."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from faultrank.fault_lists.found_rows import FoundRows
from faultrank.fault_lists.record import RecordEntry
from faultrank.fault_lists.saved import SavedRow
from predictor.tables.cells import is_placeholder
from predictor.trackers.report import abbreviates


class ManualRows:
    """The rows of a fault list that a person wrote by hand."""

    def __init__(self, rows: Iterable[SavedRow], found: FoundRows, commits: Mapping[str, str]) -> None:
        """Indexes the rows by fault. `commits` gives the current id of each recorded commit."""
        self._by_fault: dict[str, list[RecordEntry]] = defaultdict(list)
        for row in rows:
            unnamed = {name: "" for name in ("id", "commit") if is_placeholder(row.cells.get(name, ""))}
            entry = found.entry_for({**row.cells, **unnamed})
            name = commits.get(entry.commit, entry.commit.lower())
            if name and name not in found.commits:  # a person may write only the start of a commit's id
                name = next((each for each in found.commits if abbreviates(name, each)), name)
            self._by_fault[name or entry.fault].append(entry)

    def covers(self, entry: RecordEntry) -> bool:
        """Returns whether a hand-written row names the same fault and the same file, class and method as this entry.

        An empty cell matches everything, and a name may leave out its folders or its package.
        """
        return any(
            _names(own.file, entry.file, "/")
            and _names(own.class_name, entry.class_name, ".")
            and own.method in ("", entry.method, entry.method.partition("(")[0])
            for own in self._by_fault.get(entry.fault, ())
        )


def _names(written: str, name: str, separator: str) -> bool:
    return not written or f"{separator}{name}".casefold().endswith(f"{separator}{written}".casefold())
