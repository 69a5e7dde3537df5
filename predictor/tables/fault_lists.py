"""Lists of faults, and joining one to a table's rows by file, class or module."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from predictor.errors import DataError
from predictor.fault_types import MANDELBUGS, TYPES, read_type
from predictor.tables import columns
from predictor.tables.cells import CellReader, is_value
from predictor.tables.matching import NameIndex, namesakes, path_parts, qualified_parts
from predictor.tables.sheets import Row, Sheet, fold
from predictor.tables.table import PLURAL, SOURCE_SUFFIX, Level, Table, TableSource, is_summary_row, open_sheet

Target = Literal["any", "mandelbug"]
Found = dict[str, list[str]]  # for each name in a list of faults, the rows' names that it may mean

COUNTED_TYPES = {"any": frozenset(TYPES) - {"NOC"}, "mandelbug": MANDELBUGS}
_NAME_COLUMNS = (*columns.LEVEL_NAMES["class"], *columns.LEVEL_NAMES["file"], *columns.LEVEL_NAMES["module"], "name")
_ID_COLUMNS = ("id", "faultid", "bugid", "issueid", "issuekey", "issue", "key", "ticket", "commit")
_COUNT_COLUMNS = (*columns.LABEL_NAMES, "count")
_TYPE_COLUMNS = ("type", "faulttype", "bugtype")
_KNOWN_COLUMNS = (*_NAME_COLUMNS, *_COUNT_COLUMNS, "id", "type")


class Fault(NamedTuple):
    place: str  # a file, class or module, as written
    key: Hashable  # rows with one key are one fault
    number: float
    file: str = ""  # of a class, where the list gives both


@dataclass(frozen=True)
class Faults:
    source: str
    target: Target
    entries: list[Fault]  # with a number of 0 for a row that is not of the target
    notes: list[str]

    @cached_property
    def places(self) -> set[str]:
        return {entry.place for entry in self.entries if entry.place}

    @cached_property
    def names_files(self) -> bool:
        return 2 * sum(bool(SOURCE_SUFFIX.search(place)) for place in self.places) > len(self.places)


@dataclass(frozen=True)
class Joined:
    counts: "pd.Series[float]"  # for each row of the table; NaN where the list cannot tell
    notes: list[str]


def check_target(target: Target) -> None:
    if target not in COUNTED_TYPES:
        raise DataError(f"unknown target {target!r}: choose any or mandelbug")


def read_faults(source: TableSource, target: Target = "any") -> Faults:
    """Read names with their counts, or a row for each fault and file with its `id` and `type`."""
    check_target(target)
    sheet = _with_first_row(open_sheet(source, _KNOWN_COLUMNS))
    if sheet.rows and is_summary_row(sheet.rows[-1].cells):
        sheet = replace(sheet, rows=sheet.rows[:-1])
    if not sheet.rows:
        raise DataError(f"{sheet.source} lists no faults")
    places = _places(sheet)
    types = _types(sheet)
    ids = sheet.positions(*_ID_COLUMNS)
    numbers = _counts(sheet, places, target, is_listing=bool(ids or types))
    notes = list(sheet.notes)
    if types:
        numbers = [n if kind in COUNTED_TYPES[target] else 0 for n, kind in zip(numbers, types, strict=True)]
        tally = Counter(kind for kind in types if kind not in COUNTED_TYPES[target])
        if tally:
            skipped = columns.listed(f"{tally[kind]:,} {kind}" for kind in TYPES if tally[kind])
            notes.append(f"Rows of {sheet.source} that do not count here: {skipped}.")
    if not any(numbers):
        wanted = "Mandelbugs: no row has the type NAM, ARB or MAN" if types and target == "mandelbug" else "faults"
        raise DataError(f"{sheet.source} lists no {wanted}")
    keys = [next((cells[at].casefold() for at in ids if cells[at]), line) for line, cells in sheet.rows]
    beside = places in sheet.positions(*columns.LEVEL_NAMES["class"]) and sheet.positions(*columns.LEVEL_NAMES["file"])
    files = sheet.column(beside[0]) if beside else [""] * len(keys)
    entries = [Fault(*entry) for entry in zip(sheet.column(places), keys, numbers, files, strict=True)]
    return Faults(sheet.source, target, entries, notes)


def _with_first_row(sheet: Sheet) -> Sheet:
    """Names with their counts need no header, and then the first row is one of them."""
    is_data = any(is_value(cell) or SOURCE_SUFFIX.search(cell) for cell in sheet.header)
    if not is_data or sheet.positions(*_KNOWN_COLUMNS):
        return sheet
    return replace(sheet, header=[""] * len(sheet.header), rows=[Row(sheet.header_line, sheet.header), *sheet.rows])


def _places(sheet: Sheet) -> int:
    """The column that says where each fault is."""
    named = [at for at in sheet.positions(*_NAME_COLUMNS) if any(sheet.column(at))]
    if not named and sheet.positions("commit"):  # an empty file stands for all that its commit edited
        named = sheet.positions(*columns.LEVEL_NAMES["file"])
    if not named and (len(sheet.header) == 2 or sheet.header == [""]):
        named = [at for at in range(len(sheet.header)) if any(cell and not is_value(cell) for cell in sheet.column(at))]
    if not named:
        raise DataError(
            f"cannot tell where the faults of {sheet.source} are: it needs a header with a column named file, class "
            "or module, or else just two columns, a name and a count"
        )
    return named[0]


def _types(sheet: Sheet) -> list[str]:
    positions = sheet.positions(*_TYPE_COLUMNS)
    if not positions:
        return []
    written = sheet.column(positions[0])
    if unknown := {text for text in written if text and read_type(text) is None}:
        raise CellReader(sheet).error(positions[0], unknown, f"is not a fault type; use {', '.join(TYPES)}")
    return [read_type(text) or "UNK" for text in written]


def _counts(sheet: Sheet, places: int, target: Target, is_listing: bool) -> list[float]:
    mandelbugs = [at for at, name in enumerate(sheet.header) if "mandel" in fold(name) and target == "mandelbug"]
    outcomes = [at for at, name in enumerate(sheet.header) if columns.is_outcome(name) and not is_listing]
    others = [at for at in range(len(sheet.header)) if at != places and len(sheet.header) == 2 and not is_listing]
    named = sheet.positions("count", "faults", "bugs") if is_listing else sheet.positions(*_COUNT_COLUMNS)
    if target == "mandelbug" and not mandelbugs and not sheet.positions(*_TYPE_COLUMNS):
        raise DataError(f"{sheet.source} does not say which faults are Mandelbugs: add a column `type` or `mandelbugs`")
    position = next(iter([*mandelbugs, *named, *outcomes, *others]), None)
    if position is None:
        if not is_listing and len(sheet.header) > 1:
            raise DataError(f"cannot tell which column of {sheet.source} counts the faults: name it `faults`")
        return [1.0] * len(sheet.rows)
    reader, cells = CellReader(sheet), sheet.column(position)
    values = reader.numbers(position)
    if values is None:
        raise reader.error(position, set(cells) - {""}, "is not a count of faults; use numbers, or yes and no")
    if wrong := {cell for cell, value in zip(cells, values, strict=True) if value < 0 or value % 1 > 0}:
        raise reader.error(position, wrong, "is not a count of faults; use whole numbers from 0")
    return [float(value) for value in np.nan_to_num(values)]


def join(faults: Faults, table: Table) -> Joined:
    """Count each fault once for each row that it touches. A row that the list does not name has none."""
    if table.level in ("file", "module"):
        faults = replace(faults, entries=[each._replace(place=each.file or each.place) for each in faults.entries])
    by_file = faults.names_files
    attempts = [(names, _resolve(faults, names, table)) for names in _name_columns(table, by_file)]
    if not attempts:
        raise DataError(f"{table.source} has no column that names its rows, so {faults.source} cannot be joined to it")
    names, found = max(attempts, key=lambda attempt: _clear(attempt[1]))
    _refuse_modules(faults, table, _clear(found))
    touched: dict[Hashable, dict[Hashable, float]] = defaultdict(dict)
    rows_named, files = names.groupby(names).groups, table.names("file")
    for place, key, number, file in faults.entries:
        if number and len(found.get(place, ())) == 1:
            for row in _in_file(list(rows_named[found[place][0]]), file, files):
                touched[row][key] = number
    if not touched:
        example = next(entry.place for entry in faults.entries if entry.number)
        raise DataError(
            f"no fault in {faults.source} matches any of the {PLURAL[table.level]} of {table.source}: it has names "
            f"like {example!r}, not like {names.iloc[0]!r}; use a table of the same tree and level"
        )
    counts = pd.Series([sum(touched[row].values()) for row in names.index], index=names.index, dtype=float)
    notes = [*faults.notes, _summary(faults, found)]
    if by_file and table.level == "class" and (nested := _nested(table)).any():
        counts[nested] = np.nan
        notes.append(
            f"Faults are known by file, so they go to outermost classes; {nested.sum():,} others have no label."
        )
    return Joined(counts, notes)


def _in_file(rows: list[Any], file: str, files: "pd.Series[str] | None") -> list[Any]:
    """Of several rows with one class's name, those of the file that the list gives."""
    if len(rows) == 1 or not file or files is None:
        return rows
    meant = NameIndex(files[rows].unique(), path_parts, any_root=True).matches(file)
    return [row for row in rows if files[row] in meant]


def level_of(faults: Faults, tables: Mapping[Level, Table]) -> Level:
    """Whether a list names files, classes or modules, from a tree's tables of each."""

    def named(level: Level) -> int:
        names = tables[level].names(level)
        index = NameIndex(() if names is None else names, qualified_parts)
        return sum(bool(index.matches(place)) for place in faults.places)

    return "file" if faults.names_files else max(("class", "file", "module"), key=named)


def _name_columns(table: Table, by_file: bool) -> list["pd.Series[str]"]:
    """The columns that a list of faults may refer to."""
    files = table.names("file")
    if table.level == "method":
        raise DataError(f"faults join by file, class or module, but {table.source} has methods: use another --level")
    if by_file and files is not None:
        return [files]
    own = table.names(table.level) if table.level else None
    return [own] if own is not None else [table.identity[name].astype(str) for name in table.identity]


def _resolve(faults: Faults, names: "pd.Series[str]", table: Table) -> Found:
    """The rows' names that each place may mean. Other roots are allowed for only if the table's own does not do."""
    strict = _resolve_under(faults, names, table, any_root=False)
    if 2 * _clear(strict) >= len(strict):
        return strict
    lenient = _resolve_under(faults, names, table, any_root=True)
    return lenient if _clear(lenient) > 2 * _clear(strict) else strict


def _resolve_under(faults: Faults, names: "pd.Series[str]", table: Table, any_root: bool) -> Found:
    paths, qualified = (NameIndex(names.unique(), split, any_root) for split in (path_parts, qualified_parts))
    level, by_file = table.level, faults.names_files
    if by_file and level == "module":
        return {place: paths.containers(place) or qualified.containers(place) for place in faults.places}
    found = {place: paths.matches(place) for place in faults.places}
    if by_file and table.names("file") is not None:
        # A C++ class has its row in the header, and most of its faults in the source file of the same name.
        sources = [place for place, rows in found.items() if not rows and not place.lower().endswith(".java")]
        found |= {place: [] for place in ([] if any_root else namesakes(found))}
        if level == "class":
            found |= {each: qualified.matches(each) or qualified.matches(path_parts(each)[-1]) for each in sources}
        return found
    for place in [place for place, rows in found.items() if not rows]:
        is_nested = any(part[0].isupper() for part in qualified_parts(place)[:-1])
        is_inside = level == "module" or (level == "file" and is_nested)
        found[place] = qualified.matches(place) or (qualified.containers(place) if is_inside else [])
    return found


def _clear(found: Found) -> int:
    return sum(len(rows) == 1 for rows in found.values())


def _refuse_modules(faults: Faults, table: Table, joined: int) -> None:
    """A module's faults say too little of each of its files, and `core` must not pass for `Core.java`."""
    modules = table.names("module")
    if modules is not None and table.level != "module" and not faults.names_files:
        index = NameIndex(modules.unique(), qualified_parts)
        if sum(bool(index.matches(place)) for place in faults.places) > joined:
            raise DataError(
                f"{faults.source} counts faults by module, but {table.source} has {PLURAL[table.level]}: "
                "measure with --level module"
            )


def _nested(table: Table) -> "pd.Series[bool]":
    classes, files = table.names("class"), table.names("file")
    assert classes is not None
    rows = list(zip([""] * len(classes) if files is None else files, map(qualified_parts, classes), strict=True))
    known = set(rows)
    inside = [any((file, parts[:end]) in known for end in range(1, len(parts))) for file, parts in rows]
    return pd.Series(inside, index=classes.index)


def _summary(faults: Faults, found: Found) -> str:
    faulty = sorted({entry.place for entry in faults.entries if entry.number})
    missed = [place or "(no name)" for place in faulty if not found.get(place)]
    unclear = [place for place in faulty if len(found.get(place, ())) > 1]
    parts = [f"Joined {len(faulty) - len(missed) - len(unclear):,} of {len(faulty):,} faulty names in {faults.source}"]
    if missed:
        parts.append(f"{len(missed):,} matched nothing ({columns.listed(missed, most=2)})")
    if unclear:
        parts.append(f"{len(unclear):,} could mean several rows and were left out ({columns.listed(unclear, most=2)})")
    return "; ".join(parts) + "."
