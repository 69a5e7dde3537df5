"""The marks that make a Markdown plan readable by a program, and the reading of a plan that people have ticked.

Each mark is an HTML comment, which a rendered page hides. None has a space, so an editor that wraps lines cannot split
it. docs/reference/formats.md describes the format.
"""

import html
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import adler32

from extractor.discovery.text import RefusedFileError, decode, read_bytes
from faultrank.errors import InputError
from faultrank.planning.method_ids import MethodId

VERSION = 1
TITLE = "# Reading plan"

_VERSION_MARK = re.compile(r"<!-- *faultrank-plan:v(\d{1,9})(?::([0-9a-f]+))? *-->")
_ID_MARK = re.compile(r"<!-- *id:([0-9a-f]{16})-([0-9a-f]{8})(?:-([0-9a-f]{8}))? *-->")
_CHECKSUM_MARK = re.compile(r"<!--checksum:[0-9a-f]{8}-->\s*\Z")
# A box starts a list item, or else stands just before a line's first code span: after initials, or in a table.
_BOX = re.compile(
    r"\n([ \t\xa0>]*+)(?:(?:[-*+]|\d+[.)])[ \t\xa0]*|[^`\n]*?(?=\[.?\][ |*~]*`))\\?\[([^\]\\\n]{0,3})\\?\]"
)
_TICKS = ("x", "X", "✓", "✔", "✔️", "✅")
_PLACE_AND_RANK = re.compile(r":\d+ ?`.*\(rank\s", re.DOTALL)
_ITEM_END = re.compile(r"\n[ \t]*\n(?=\S)")
# The columns of a plan's table. A person's notes in a spreadsheet make another column.
_COLUMNS = {
    *("rank", "language", "module", "file", "class", "method", "line", "end_line", "role", "parse"),
    *("score", "SLOC", "reasons", "check", "tests", "coverage", "part"),
}


class NotAPlanError(InputError):
    """A file was given as a plan, and is something else."""


class SavedPlan(NamedTuple):
    """What a plan's file says about the methods in it."""

    name: str  # for messages
    first_commit: str  # of its project, or "" if the plan does not say
    ticked: list[MethodId]
    unticked: list[MethodId]
    ticks_without_id: int  # such as all those in a plan from an earlier release
    unclear_boxes: int  # the methods whose box is missing, or holds something other than a tick


def version_mark(first_commit: str) -> str:
    """Returns the HTML comment at the top of a Markdown plan, which gives the format's version and the project."""
    return f"<!--faultrank-plan:v{VERSION}{first_commit and ':'}{first_commit}-->"


def id_mark(method: MethodId) -> str:
    """Returns the HTML comment that follows a method's checkbox in a Markdown plan, and holds the method's id."""
    return f"<!--id:{method}-->"


def with_checksum(text: str) -> str:
    """Returns a plan's text with a last line by which a later run can tell whether anyone has edited it."""
    return f"{text}<!--checksum:{adler32(text.encode()):08x}-->\n"


def read_plan(path: Path, name: str) -> SavedPlan:
    """Reads the ticks in a plan, or raises an InputError if the file is no plan that this release can read."""
    try:
        text = "\n" + html.unescape(decode(read_bytes(path)))  # some editors save "<" as "&lt;"
    except RefusedFileError as error:
        raise InputError(f"the reviewed plan {name}: {error}") from error
    if not _is_plan(text):
        raise NotAPlanError(f"{name} is not a plan: name a Markdown file that `faultrank plan -o` wrote")
    mark = _VERSION_MARK.search(text)
    if mark and int(mark[1]) > VERSION:
        raise InputError(f"{name} is a plan of version {mark[1]}, from a later release: upgrade faultrank")
    ticked, unticked, without_id = [], [], 0
    for sign, item in _items(text):
        found = _ID_MARK.search(item)
        if found and sign in _TICKS:
            ticked.append(MethodId(*found.groups("")))
        elif found and not sign:
            unticked.append(MethodId(*found.groups("")))
        elif sign in _TICKS and _PLACE_AND_RANK.search(item):  # any other box is a person's own note
            without_id += 1
    unclear = len(_ID_MARK.findall(text)) - len(ticked) - len(unticked)
    return SavedPlan(name, mark[2] or "" if mark else "", ticked, unticked, without_id, unclear)


def _items(text: str) -> Iterator[tuple[str, str]]:
    """Yields the sign in each box, and the text of its list item.

    A method's id can be anywhere in its item. Editors wrap lines, and in one that hides comments, a note that is typed
    at the end of the line lands before the id. Such a note may have a box of its own.
    """
    _, *pieces = _BOX.split(text)
    boxes = deque(zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True))
    while boxes:
        indent, inside, item = boxes.popleft()
        while boxes and _PLACE_AND_RANK.search(item) and not _ID_MARK.search(item):
            next_indent, _, note = boxes[0]
            if len(next_indent) <= len(indent) or _PLACE_AND_RANK.search(note):
                break
            item += f"\n {note}"
            boxes.popleft()
        yield inside.strip(), _ITEM_END.split(item, maxsplit=1)[0]


def why_not_replaceable(path: Path) -> str:
    """Returns why a plan must not be overwritten, and what to do. It is "" for an unedited plan or any other file."""
    text = ""
    with suppress(RefusedFileError):
        text = "\n" + decode(read_bytes(path))
    if path.suffix.lower() == ".csv":
        return "is a plan to which someone has added a column: write to another name" if _has_added_column(text) else ""
    if not _is_plan(text):
        return ""
    if not (_VERSION_MARK.search(text) or _ID_MARK.search(text)):
        return "is a plan from an earlier release, and may hold notes: write to another name, or delete it first"
    is_unedited = with_checksum(_CHECKSUM_MARK.sub("", text[1:])).rstrip() == text[1:].rstrip()
    advice = "write to another name, and pass this one to `plan --reviewed` to leave out what was read"
    return "" if is_unedited else f"is a plan that someone has ticked or written in: {advice}"


def _has_added_column(text: str) -> bool:
    """Tells whether this is the table of a plan, with a column that faultrank did not write."""
    header = {cell.strip('" ') for cell in re.split(r"[,;\t]", text[1:].partition("\n")[0])}
    return header >= {"rank", "method", "reasons", "check"} and not header <= _COLUMNS


def _is_plan(text: str) -> bool:
    """Tells whether this is a plan, or a part of one. Before version 1 a plan had no marks."""
    if _VERSION_MARK.search(text) or _ID_MARK.search(text):
        return True
    lines = text.splitlines()
    return TITLE in map(str.strip, lines) or any(
        _BOX.match(f"\n{line}") and _PLACE_AND_RANK.search(line) for line in lines
    )
