"""The rows that a person wrote, or whose marks they removed. Each stands for the rows of its fault and place."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from faultrank.fault_lists.found import Found
from faultrank.fault_lists.record import Entry
from faultrank.fault_lists.saved import SavedRow
from predictor.trackers.report import abbreviates


class OwnRows:
    def __init__(self, rows: Iterable[SavedRow], found: Found, commits: Mapping[str, str]) -> None:
        """`commits` gives the present id of each recorded commit."""
        self._by_fault: dict[str, list[Entry]] = defaultdict(list)
        for row in rows:
            entry = found.entry_for(row.cells)
            name = commits.get(entry.commit, entry.commit.lower())
            if name and name not in found.commits:  # a person may write only the start of a commit's id
                name = next((each for each in found.commits if abbreviates(name, each)), name)
            self._by_fault[name or entry.fault].append(entry)

    def stand_for(self, entry: Entry) -> bool:
        """An empty cell stands for everything, and a name may lack its folders or its package."""
        return any(
            _names(own.file, entry.file, "/")
            and _names(own.class_name, entry.class_name, ".")
            and own.method in ("", entry.method, entry.method.partition("(")[0])
            for own in self._by_fault.get(entry.fault, ())
        )


def _names(written: str, name: str, separator: str) -> bool:
    return not written or f"{separator}{name}".casefold().endswith(f"{separator}{written}".casefold())
