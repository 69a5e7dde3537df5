"""Reads a CSV, xlsx, ARFF or JSON file as a header and rows of text."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from statistics import median_high
from typing import Any, NamedTuple
from unicodedata import normalize

from charset_normalizer import CharsetMatch, from_bytes

from predictor.errors import DataError

_DELIMITERS = "\t;,|"
_SAMPLE_ROWS = 200
_LONGEST_CELL = 2**31 - 1  # a tracker's descriptions can exceed the csv module's default limit
_NUMBER = r"-?[\d.,]+"
_FORMULA_GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")
_ARFF_DATA = r"(?im)^[ \t]*@data[ \t]*(%.*)?$"
# Rewrites ARFF that Weka accepts for liac-arff, which refuses dates and tabs, and truncates an `integer`.
_ARFF_SPELLINGS: dict[str, str | Callable[[re.Match[str]], str]] = {
    _ARFF_DATA: "@data",
    r"(?im)^[ \t]*(@\w+)\t": r"\1 ",
    r"(?im)^([ \t]*@attribute .*\s)integer[ \t]*$": r"\1numeric",
    r"""(?im)^([ \t]*@attribute +('.*?'|".*?"|\S+)[ \t]+)date\b.*$""": r"\1string",
    r"""(?m)^[^@%,'"{\n]+$""": lambda row: ",".join(row[0].split()),
}
CONFLICT_MARKER = re.compile(r"^(?:<{7,}|>{7,}) \S", re.MULTILINE)  # what git leaves in a file that it cannot merge
_EXCEL_DELIMITER_HINT = re.compile(r'\A"?sep=(.)"?(?=[\r\n])', re.IGNORECASE)


class Row(NamedTuple):
    """The text of one row's cells, with its line number in the file."""

    line: int  # where it starts in the file, from 1
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    """All the rows of a file before its header is found, including any titles and remarks."""

    rows: list[Row]
    delimiter: str | None = None  # None unless it is CSV
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Sheet:
    """A table of text cells under a header, read from a file or a DataFrame."""

    source: str  # its name in messages
    header: list[str]  # as written: a name may be empty or repeated
    rows: list[Row]  # each as wide as the header, with its cells stripped; blank rows are gone
    header_line: int = 1
    decimal_point: bool = True  # False if the format leaves open whether the dot in 1.234 separates thousands
    notes: list[str] = field(default_factory=list)

    def positions(self, *names: str) -> list[int]:
        """Returns the positions of the columns with these names, ignoring case and punctuation, in the order of
        `names`.
        """
        return [at for name in names for at, written in enumerate(self.header) if fold(written) == fold(name)]

    def column(self, position: int) -> list[str]:
        """Returns the cells of the column at `position`, from top to bottom."""
        return [row.cells[position] for row in self.rows]


def fold(name: str) -> str:
    """Normalises a name for comparison, by folding its case and removing spaces and punctuation."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", name).casefold())


def read_sheet(path: Path, known: Collection[str] = ()) -> Sheet:
    """Reads a table file. `known` lists expected column names, which help to tell the header from a title above it."""
    return sheet_from_grid(read_grid(path), str(path), known)


def sheet_from_grid(grid: Grid, source: str, known: Collection[str]) -> Sheet:
    """Finds the header among a file's rows, using the `known` column names, and returns it with the rows below it.

    Raises DataError if there are no rows, or a row is wider than the header.
    """
    rows = [row for row in grid.rows if any(row.cells)]
    if not rows:
        raise DataError(f"{source} is empty: expected a header and a row for each item")
    start = _header_position(rows[:_SAMPLE_ROWS], {fold(name) for name in known})
    header, body = _header_and_body(source, rows[start:])
    return Sheet(source, header, body, rows[start].line, grid.delimiter in (",", None), grid.notes)


def read_grid(path: Path) -> Grid:
    """Reads all the rows of a CSV, xlsx, ARFF or JSON file as text.

    Raises DataError if the file cannot be read. Of a workbook, only the fullest visible sheet is read.
    """
    data = read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        return _xlsx_grid(path, data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise DataError(f"{path} is an old or encrypted Excel workbook: save it as .xlsx or CSV")
    text = decode(data, path)
    if re.search(r"(?im)^[ \t]*@attribute\s", text) and re.search(_ARFF_DATA, text):
        return Grid(_arff_rows(path, text))
    if path.suffix.lower() == ".md":
        raise DataError(f"{path} is Markdown, which faultrank writes but does not read: use a .csv or .json file")
    return Grid(_json_rows(path, text)) if path.suffix.lower() == ".json" else _csv_grid(path, text)


def sheet_from_records(source: str, header: Iterable[object], records: Iterable[Iterable[object]]) -> Sheet:
    """Builds a Sheet from a header and rows of values that are already in memory."""
    names, *rows = _numbered([header, *records])
    return Sheet(source, names.cells, rows)


def read_bytes(path: Path) -> bytes:
    """Returns a file's content. Raises DataError if it is a folder or cannot be read."""
    if path.is_dir():
        raise DataError(f"{path} is a folder: name a file")
    try:
        return path.read_bytes()
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from error


def decoded(data: bytes) -> CharsetMatch | None:
    """Returns the bytes decoded in the first of UTF-8, UTF-16, Windows-1252 and Latin-1 that fits, or None.

    Guessing from letter frequencies is turned off, because a table of names can look better in the wrong encoding.
    """
    encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
    return from_bytes(
        data, cp_isolation=encodings, chunk_size=1, steps=1, threshold=100, preemptive_behaviour=False
    ).best()


def decode(data: bytes, path: Path) -> str:
    """Decodes a file's bytes to text with line feeds and no byte order mark. Raises DataError if it is not text."""
    match = decoded(data)
    if match is None or "\0" in str(match).partition("\n")[0]:
        raise DataError(f"{path} is not a text file: save it as UTF-8")
    return str(match).lstrip("\ufeff").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def _csv_grid(path: Path, text: str) -> Grid:
    csv.field_size_limit(_LONGEST_CELL)
    if hint := _EXCEL_DELIMITER_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _rows_of_equal_width(text, each))
    rows = list(_parse(text, delimiter))
    # A quoted cell may show a conflict, as in a bug report, so only the start of a row counts.
    if marked := [row.line for row in rows if row.cells and CONFLICT_MARKER.match(row.cells[0])]:
        raise _conflict_error(path, marked[0])
    # An unclosed quote swallows the rest of the file into one cell, and with it any row added after the end.
    if rows and len(list(_parse(f"{text}\nend", delimiter))) == len(rows):
        raise DataError(f'{path}, line {rows[-1].line}: a quote (") is never closed; close or remove it')
    return Grid(rows, delimiter)


def _conflict_error(path: Path, line: int) -> DataError:
    return DataError(f"{path}, line {line}: the file has a merge conflict; resolve it, and run the command again")


def _parse(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        yield Row(line, [(_FORMULA_GUARD.sub("", cell) if cell[:1] == "'" else cell).strip() for cell in cells])
        line = reader.line_num + 1


def _rows_of_equal_width(text: str, delimiter: str) -> int:
    """Counts how many of the first rows this delimiter splits into the same number of cells."""
    widths = Counter(len(row.cells) for row in islice(_parse(text, delimiter), _SAMPLE_ROWS))
    return max((count for width, count in widths.items() if width > 1), default=0)


def _xlsx_grid(path: Path, data: bytes) -> Grid:
    from openpyxl import load_workbook

    try:
        sheets = {}
        for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some writers record a wrong size
            if sheet.sheet_state == "visible":
                sheets[sheet.title] = [row for row in _numbered(sheet.values) if any(row.cells)]
        fullest = max(sheets, key=lambda title: sum(bool(cell) for row in sheets[title] for cell in row.cells))
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise DataError(f"{path} is not a readable .xlsx workbook: save it again, or as CSV") from error
    if cell := _uncalculated_formula(data, fullest):
        raise DataError(
            f"{path}, cell {cell}: a formula has no stored value; open the file in a spreadsheet and save it"
        )
    several = sum(map(bool, sheets.values())) > 1
    return Grid(sheets[fullest], notes=[f"Read the largest sheet of {path}, {fullest!r}."] if several else [])


def _uncalculated_formula(data: bytes, title: str) -> str | None:
    """Returns the address of the first formula that has no stored value, or None.

    A program that writes a workbook may leave the values out, and they would then be read as empty cells.
    """
    from openpyxl import load_workbook

    def cells(data_only: bool) -> Iterator[Any]:
        sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)[title]
        sheet.reset_dimensions()
        return chain.from_iterable(sheet.rows)

    formulas = {at for at, cell in enumerate(cells(data_only=False)) if cell.data_type == "f"}
    stored = (cell for at, cell in enumerate(cells(data_only=True) if formulas else ()) if at in formulas)
    # A formula whose value is the empty text has the type of text, not that of a number.
    return next((cell.coordinate for cell in stored if cell.value is None and cell.data_type == "n"), None)


def _arff_rows(path: Path, text: str) -> list[Row]:
    import arff

    for pattern, spelling in _ARFF_SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    try:
        document = arff.loads(text)
    except (arff.ArffException, ValueError) as error:
        raise DataError(f"{path} is not valid ARFF: {error}") from error
    header, *rows = _numbered([[name for name, _ in document["attributes"]], *document["data"]])
    written = [number for number, line in enumerate(text.split("\n"), 1) if line.strip()[:1] not in ("", "%", "@")]
    return [header, *(Row(line, row.cells) for line, row in zip(written, rows, strict=False))]


def _json_rows(path: Path, text: str) -> list[Row]:
    if marker := CONFLICT_MARKER.search(text):
        raise _conflict_error(path, text.count("\n", 0, marker.start()) + 1)
    try:
        records = json.loads(text)
    except json.JSONDecodeError as error:
        raise DataError(f"{path}, line {error.lineno}: not valid JSON ({error.msg})") from error
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise DataError(f"{path} is not a table: expected a JSON list with an object for each row")
    names = list(dict.fromkeys(name for record in records for name in record))
    return _numbered([names, *([record.get(name) for name in names] for record in records)])


def _numbered(records: Iterable[Iterable[object]]) -> list[Row]:
    return [Row(line, [_text(value) for value in record]) for line, record in enumerate(records, 1)]


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else _FORMULA_GUARD.sub("", str(value)).strip()


def _header_and_body(source: str, rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Returns the header, and the rows below it padded to its width."""
    header, body = rows[0].cells, rows[1:]
    if body and all(len(row.cells) == len(header) + 1 and row.cells[-1] for row in body):
        header = ["", *header]  # R writes no name over its column of row names
    width = len(header)
    for line, cells in body:
        if any(cells[width:]):
            raise DataError(
                f"{source}, line {line}: {len(cells)} cells under a header of {width}; quote cells that hold the "
                "delimiter, or name the extra column"
            )
    padded = [Row(line, cells[:width] + [""] * (width - len(cells))) for line, cells in body]
    # Files that were concatenated repeat their header.
    if width > 1 and not any(re.fullmatch(_NUMBER, cell) for cell in header):
        padded = [row for row in padded if row.cells != header]
    used = [at for at, name in enumerate(header) if name or any(row.cells[at] for row in padded)]
    if len(used) == width:
        return header, padded
    return [header[at] for at in used], [Row(line, [cells[at] for at in used]) for line, cells in padded]


def _header_position(rows: Sequence[Row], known: set[str]) -> int:
    """Returns the index of the row that is most likely the header."""
    filled = [sum(map(bool, row.cells)) for row in rows]
    usual = median_high(filled)
    # A header has as many filled cells as the rows under it, or one fewer if a column of row numbers has no name.
    wide = [at for at, count in enumerate(filled) if count >= (usual if usual <= 2 else usual - 1)]
    named = [sum(fold(cell) in known for cell in row.cells) for row in rows]
    best = max(wide, key=lambda at: named[at])
    if named[best]:
        return best
    # Of several rows of words above the first number, the last is the header.
    text_rows = 0
    while text_rows < len(wide) and not any(re.fullmatch(_NUMBER, cell) for cell in rows[wide[text_rows]].cells):
        text_rows += 1
    return wide[text_rows - 1] if 0 < text_rows < min(len(wide), 5) else wide[0]
