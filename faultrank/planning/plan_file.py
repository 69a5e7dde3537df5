"""The marks that make a Markdown plan readable by a program, and the reading of a plan that people have ticked.

Each mark is an HTML comment, which a rendered page hides. None has a space, so an editor that wraps lines cannot split
it. docs/reference/formats.md describes the format.
"""

import html
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote
from zlib import adler32

from extractor.discovery.text import RefusedFileError, decode, read_bytes
from faultrank.errors import InputError
from faultrank.planning.method_ids import MethodId

VERSION = 1
TITLE = "# Reading plan"

_VERSION_MARK = re.compile(r"<!-- *faultrank-plan:v(\d{1,9})(?::([0-9a-f]+))? *-->")
_ID_MARK = re.compile(
    r"<!-- *id:([0-9a-f]{16})-([0-9a-f]{8})(?:-([0-9a-f]{8}))?(?:-([0-9a-f]{8}))?(?::([\w%./~]+))? *-->"
)
_START_OF_A_MARK = re.compile(r"(id:(?=[0-9a-f]{16}-)|faultrank-plan:(?=v\d))")
_FILE = re.compile(r"`+ ?([^`]+?):\d+ ?`")
_CHECKSUM_MARK = re.compile(r"<!--checksum:[0-9a-f]{8}-->\s*\Z")
# A box starts a list item, or else stands just before a line's first code span: after initials, or in a table.
_BOX = re.compile(
    r"\n([ \t\xa0>]*+)(?:(?:[-*+]|\d+[.)])[ \t\xa0]*|[^`\n]*?(?=\[.?\][ |*~]*`))\\?\[([^\]\\\n]{0,3})\\?\]"
)
_TICKS = ("x", "X", "✓", "✔", "✔️", "✅")
_PLACE_AND_RANK = re.compile(r":\d+ ?`.*\(rank\s", re.DOTALL)
_ITEM_END = re.compile(r"\n[ \t]*\n(?=\S)")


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
    hashes = "-".join(filter(None, (method.code, method.key, method.copy, method.others)))
    folder = quote(method.folder, errors="surrogateescape").replace("-", "%2D")  # a comment cannot hold "--"
    return f"<!--id:{hashes}{folder and ':'}{folder}-->"


def without_marks(text: str) -> str:
    """Returns users' text with a space added inside anything that looks like a plan's hidden id or version comment.

    So a commit's subject that quotes one is not read as one.
    """
    return _START_OF_A_MARK.sub(lambda start: f"{start[0]} ", text)  # quicker than a template


def checksum_mark(text: str) -> str:
    """Returns the HTML comment, on a line of its own, that holds the checksum of a plan's text."""
    return f"<!--checksum:{adler32(text.encode()):08x}-->\n"


def with_checksum(text: str) -> str:
    """Returns a plan's text with a last line by which a later run can tell whether anyone has edited it."""
    return text + checksum_mark(text)


def is_unedited(text: str) -> bool:
    """Tells whether a Markdown plan still ends with the checksum of its text."""
    return with_checksum(_CHECKSUM_MARK.sub("", text)).rstrip() == text.rstrip()


def read_plan(path: Path, name: str) -> SavedPlan:
    """Reads the ticks in a Markdown plan, which messages call `name`.

    Raises InputError if the file is no plan that this release can read.
    """
    try:
        text = "\n" + html.unescape(decode(read_bytes(path)))  # some editors save "<" as "&lt;"
    except RefusedFileError as error:
        raise InputError(f"the reviewed plan {name}: {error}") from error
    if not is_plan(text):
        raise NotAPlanError(f"{name} is not a plan: name a Markdown file that `faultrank plan -o` wrote")
    mark = _VERSION_MARK.search(text)
    if mark and int(mark[1]) > VERSION:
        raise InputError(f"{name} is a plan of version {mark[1]}, from a later release: upgrade faultrank")
    ticked, unticked, without_id = [], [], 0
    for sign, item in _items(text):
        found = _ID_MARK.search(item)
        if found and sign in _TICKS:
            ticked.append(_method_id(found))
        elif found and not sign:
            unticked.append(_method_id(found))
        elif sign in _TICKS and _PLACE_AND_RANK.search(item):  # any other box is a person's own note
            without_id += 1
    unclear = len(_ID_MARK.findall(text)) - len(ticked) - len(unticked)
    return SavedPlan(name, mark[2] or "" if mark else "", ticked, unticked, without_id, unclear)


def _method_id(mark: re.Match[str]) -> MethodId:
    code, key, copy, others, folder = mark.groups("")
    file = _FILE.search(mark.string)
    return MethodId(code, key, copy, others, unquote(folder, errors="surrogateescape"), file[1] if file else "")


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


def has_marks(text: str) -> bool:
    """Tells whether the text has one of a plan's hidden HTML comments: its format version, or the id of a method."""
    return bool(_VERSION_MARK.search(text) or _ID_MARK.search(text))


def is_plan(text: str) -> bool:
    """Tells whether the text is a Markdown plan or a part of one, by its hidden comments, title or checkboxes."""
    if has_marks(text):
        return True
    lines = text.splitlines()
    return TITLE in map(str.strip, lines) or any(
        _BOX.match(f"\n{line}") and _PLACE_AND_RANK.search(line) for line in lines
    )
