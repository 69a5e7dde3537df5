"""Joins a fault list to a table's rows, by file, class or module."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from predictor.errors import DataError
from predictor.fault_types import TYPES
from predictor.tables import columns
from predictor.tables.fault_lists import FaultList
from predictor.tables.matching import NameIndex, false_matches, path_parts, qualified_parts
from predictor.tables.table import PLURAL, Level, Table

_FREE_FUNCTIONS = "(free functions)"  # the `class` that a list gives to the functions outside any class

Matches = dict[str, list[str]]  # for each name in a fault list, the names of the table's rows that it may mean


@dataclass(frozen=True)
class JoinedFaults:
    """The result of joining a fault list to a table: each row's number of faults, and notes on what did not match."""

    counts: "pd.Series[float]"  # for each row of the table; NaN where it is unknown
    notes: list[str]
    dates: list[tuple[Any, str]]  # pairs of a row and the date of one of its faults, as the list writes it


def join(faults: FaultList, table: Table) -> JoinedFaults:
    """Counts the listed faults of each row of the table.

    A row that the list does not name gets zero. A row whose faults cannot be known, as under an ambiguous name, gets
    NaN. Raises DataError if no fault matches, or if the rows are methods.
    """
    if table.level in ("file", "module"):
        faults = replace(faults, rows=[each._replace(place=each.file or each.place) for each in faults.rows])
    faults = _without_free_functions(faults, table) if table.level == "class" else faults
    by_file = faults.names_files
    attempts = [(names, _resolve(faults, names, table)) for names in _name_columns(table, by_file)]
    if not attempts:
        raise DataError(f"{table.source} has no column that names its rows, so {faults.source} cannot be joined to it")
    names, found = max(attempts, key=lambda attempt: _count_unambiguous(attempt[1]))
    _refuse_modules(faults, table, _count_unambiguous(found))
    touched: dict[Hashable, dict[Hashable, float]] = defaultdict(dict)
    rows_named, files = names.groupby(names).groups, table.names("file")
    ambiguous: dict[str, list[Any]] = {}  # the rows that each ambiguous name may mean
    dates = []
    for entry in faults.rows:
        if not entry.number or not (meant := found.get(entry.place)):
            continue
        rows = [row for name in meant for row in rows_named[name]]
        rows = _in_file(rows, entry.file if entry.class_name else "", files) or rows
        if len({(names[row], "" if files is None else files[row]) for row in rows}) > 1:
            ambiguous.setdefault(entry.place, []).extend(rows)
            continue
        for row in rows:
            touched[row][entry.key] = entry.number
            dates.append((row, entry.date))
    if ambiguous and not touched:
        raise DataError(
            f"the names in {faults.source}, such as {min(ambiguous)!r}, could each mean several "
            f"{PLURAL[table.level]} of {table.source}: give each file's whole path"
        )
    if not touched:
        example = next(entry.place for entry in faults.rows if entry.number)
        raise DataError(
            f"no fault in {faults.source} matches any of the {PLURAL[table.level]} of {table.source}: it has names "
            f"like {example!r}, not like {names.iloc[0]!r}; use a table of the same tree and level"
        )
    counts = pd.Series([sum(touched[row].values()) for row in names.index], index=names.index, dtype=float)
    # One of these rows has the fault, so none of them is known to be clean.
    counts[counts.index.isin([row for rows in ambiguous.values() for row in rows]) & (counts == 0)] = np.nan
    skipped = columns.listed(f"{faults.uncounted[kind]:,} {kind}" for kind in TYPES if faults.uncounted[kind])
    notes = [
        *faults.notes,
        *([f"Rows of {faults.source} not counted because of their fault type: {skipped}."] if skipped else []),
    ]
    notes.append(_summary(faults, found, sorted(ambiguous)))
    if by_file and table.level == "class" and (nested := _is_nested_class(table)).any():
        counts[nested] = np.nan
        notes.append(
            f"Faults are listed by file, so they count for outermost classes; {nested.sum():,} nested classes "
            "have no label."
        )
    return JoinedFaults(counts, notes, dates)


def _without_free_functions(faults: FaultList, table: Table) -> FaultList:
    """Leaves out, with a note, the faults of free functions whose file has no such row in a table of classes."""
    classes, files = table.names("class"), table.names("file")
    with_row: list[str] = [] if classes is None or files is None else list(files[classes == _FREE_FUNCTIONS])
    index = NameIndex(with_row, path_parts, any_root=True)
    lost = {row for row in faults.rows if row.place == _FREE_FUNCTIONS and row.number and not index.matches(row.file)}
    if not lost:
        return faults
    note = (
        f"Faults of {faults.source} in free functions, for which {table.source} has no rows: "
        f"{len({row.key for row in lost}):,}. Use --level file to count them."
    )
    kept = [row for row in faults.rows if row not in lost]
    if not any(row.number for row in kept):
        raise DataError(f"no fault is in a class. {note}")
    return replace(faults, rows=kept, notes=[*faults.notes, note])


def _in_file(rows: list[Any], file: str, files: "pd.Series[str] | None") -> list[Any]:
    """Narrows rows that have the same class name to those in the file that the list gives."""
    if len(rows) == 1 or not file or files is None:
        return rows
    meant = NameIndex(files[rows].unique(), path_parts, any_root=True).matches(file)
    return [row for row in rows if files[row] in meant]


def fault_list_level(faults: FaultList, tables: Mapping[Level, Table]) -> Level:
    """Returns whether a fault list names files, classes or modules, by matching it to a tree's table of each."""

    def named(level: Level) -> int:
        names = tables[level].names(level)
        index = NameIndex(() if names is None else names, qualified_parts)
        return sum(bool(index.matches(place)) for place in faults.places)

    return "file" if faults.names_files else max(("class", "file", "module"), key=named)


def _name_columns(table: Table, by_file: bool) -> list["pd.Series[str]"]:
    """Returns the table's columns of names that a fault list may refer to."""
    files = table.names("file")
    if table.level == "method":
        raise DataError(
            f"faults are matched by file, class or module, but {table.source} has methods: use another --level"
        )
    if by_file and files is not None:
        return [files]
    own = table.names(table.level) if table.level else None
    return [own] if own is not None else [table.identity[name].astype(str) for name in table.identity]


def _resolve(faults: FaultList, names: "pd.Series[str]", table: Table) -> Matches:
    """Returns the row names that each listed name may mean. Other root folders are tried only if few names match."""
    strict = _resolve_under(faults, names, table, any_root=False)
    if 2 * _count_unambiguous(strict) >= len(strict):
        return strict
    lenient = _resolve_under(faults, names, table, any_root=True)
    return lenient if _count_unambiguous(lenient) > 2 * _count_unambiguous(strict) else strict


def _resolve_under(faults: FaultList, names: "pd.Series[str]", table: Table, any_root: bool) -> Matches:
    paths, qualified = (NameIndex(names.unique(), split, any_root) for split in (path_parts, qualified_parts))
    level, by_file = table.level, faults.names_files
    if by_file and level == "module":
        return {place: paths.containers(place) or qualified.containers(place) for place in faults.places}
    found = {place: paths.matches(place) for place in faults.places}
    if by_file and table.names("file") is not None:
        # A C++ class has its row in the header, and most of its faults in the source file of the same name.
        sources = [place for place, rows in found.items() if not rows and not place.lower().endswith(".java")]
        found |= {place: [] for place in ([] if any_root else false_matches(found))}
        if level == "class":
            found |= {each: qualified.matches(each) or qualified.matches(path_parts(each)[-1]) for each in sources}
        return found
    for place in [place for place, rows in found.items() if not rows]:
        is_nested = any(part[0].isupper() for part in qualified_parts(place)[:-1])
        is_inside = level == "module" or (level == "file" and is_nested)
        found[place] = qualified.matches(place) or (qualified.containers(place) if is_inside else [])
    return found


def _count_unambiguous(found: Matches) -> int:
    """Counts the names that match exactly one row."""
    return sum(len(rows) == 1 for rows in found.values())


def _refuse_modules(faults: FaultList, table: Table, joined: int) -> None:
    """Raises DataError if the list names modules but the table's rows are files or classes.

    A module's faults say too little about each of its files, and `core` must not be taken for `Core.java`.
    """
    modules = table.names("module")
    if modules is not None and table.level != "module" and not faults.names_files:
        index = NameIndex(modules.unique(), qualified_parts)
        if sum(bool(index.matches(place)) for place in faults.places) > joined:
            raise DataError(
                f"{faults.source} counts faults by module, but {table.source} has {PLURAL[table.level]}: "
                "measure with --level module"
            )


def _is_nested_class(table: Table) -> "pd.Series[bool]":
    """Returns whether each row's class is nested in another class of the table."""
    classes, files = table.names("class"), table.names("file")
    assert classes is not None
    rows = list(zip([""] * len(classes) if files is None else files, map(qualified_parts, classes), strict=True))
    known = set(rows)
    inside = [any((file, parts[:end]) in known for end in range(1, len(parts))) for file, parts in rows]
    return pd.Series(inside, index=classes.index)


def _summary(faults: FaultList, found: Matches, ambiguous: list[str]) -> str:
    faulty = sorted({entry.place for entry in faults.rows if entry.number})
    missed = [place or "(no name)" for place in faulty if not found.get(place)]
    parts = [
        f"Joined {len(faulty) - len(missed) - len(ambiguous):,} of {len(faulty):,} faulty names in {faults.source}"
    ]
    if missed:
        parts.append(f"{len(missed):,} matched nothing ({columns.listed(missed, most=2)})")
    if ambiguous:
        parts.append(
            f"{len(ambiguous):,} could mean several rows, which get no label ({columns.listed(ambiguous, most=2)})"
        )
    return "; ".join(parts) + "."
