"""Reading a source file as text."""

import os
import re
import stat
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MAX_FILE_BYTES = 16 * 2**20

_NARROW = ["utf_16", "cp1252", "latin_1"]
_WIDE = ["utf_16", "utf_16_le", "utf_16_be"]
_DOUBLE_BYTE = ["cp932", "gb18030"]  # Shift JIS and GBK. Big5 pairs its bytes as GBK does
_BACKSLASH_AFTER_NON_ASCII = re.compile(r"[^\x00-\x7f]\\")
_LITERAL_OR_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|/\*.*?\*/|//.*+(?<!\\)""")
_CONTROL = bytes([*range(0x09), *range(0x0E, 0x1A), *range(0x1C, 0x20)])
_SAMPLE_CHARACTERS = 8192
_MAX_CONTROL_SHARE = 0.03  # random bytes have 0.1; source has at most a stray one in a literal or a comment


class RefusedFileError(Exception):
    """An error for a file that cannot be measured. Its message is the reason shown in the file's `failed` row."""


class HeldFile(NamedTuple):
    """A file of a commit that is held in memory, which is much quicker than writing, reading and deleting it."""

    blob: str  # its id in git
    data: bytes


Location = Path | str | HeldFile  # where a file can be read


def read_bytes(path: Location, at_most: int = MAX_FILE_BYTES) -> bytes:
    """Returns the bytes of a regular file within the size limit, or raises RefusedFileError.

    Only the first `at_most` bytes are read. It avoids pathlib, which would double the time to read a tree that the
    system has cached.
    """
    if isinstance(path, HeldFile):
        return path.data[:at_most]
    try:
        status = os.stat(path)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode):  # opening a FIFO would wait for ever
            raise RefusedFileError("not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise RefusedFileError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        with open(path, "rb", buffering=0) as stream:  # noqa: PTH123
            return stream.read(at_most) if at_most < status.st_size else stream.readall()
    except OSError as error:
        raise RefusedFileError(f"cannot be read: {error.strerror}") from error


def decode(data: bytes) -> str:
    """Returns the bytes of a file as text, with LF line ends and no BOM. Raises RefusedFileError if they are binary."""
    text = _as_text(data.removeprefix(BOM_UTF8))
    if text is None or _is_binary(text[:_SAMPLE_CHARACTERS]):
        raise RefusedFileError("not a text file")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _as_text(data: bytes) -> str | None:
    """Returns the text of a file in its likeliest encoding, or None if no encoding fits."""
    # Source code is too unlike prose for statistical detection, so the first encoding that fits wins.
    # Only the byte order of UTF-16, in which about half of the bytes are zero, needs a sample of the text.
    is_wide = data.count(0, 0, _SAMPLE_CHARACTERS) > 1 + min(len(data), _SAMPLE_CHARACTERS) / 8
    if not is_wide:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    from charset_normalizer import from_bytes  # imported late, as most trees are all UTF-8

    match = from_bytes(
        data,
        cp_isolation=_WIDE if is_wide else _narrow_encodings(data),
        chunk_size=64 if is_wide else 1,
        steps=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    return None if match is None else str(match)


def _narrow_encodings(data: bytes) -> list[str]:
    """Returns the encodings to try for a file that is not UTF-8, and has few zero bytes.

    In Shift JIS, GBK and Big5, a character's second byte can be that of a backslash. Read as Western text, it would
    escape the quote that ends a string, or join the next line to a C++ comment.
    """
    if not _has_stray_backslash(data.decode("latin_1")):
        return _NARROW
    for encoding in _DOUBLE_BYTE:
        with suppress(UnicodeDecodeError):
            if not _has_stray_backslash(data.decode(encoding)):
                return [encoding]
    return _NARROW


def _has_stray_backslash(text: str) -> bool:
    """Returns whether a backslash after a non-ASCII character leaves a string open, ends a comment or is in code."""
    lines = re.split("[\r\n]", text) if _BACKSLASH_AFTER_NON_ASCII.search(text) else []
    rests = (_LITERAL_OR_COMMENT.sub("", line) for line in lines if _BACKSLASH_AFTER_NON_ASCII.search(line))
    return any('"' in rest or _BACKSLASH_AFTER_NON_ASCII.search(rest) for rest in rests)


def has_text(path: Location) -> bool:
    """Returns whether a file can be read as text and is not blank."""
    try:
        return bool(decode(read_bytes(path)).strip())
    except RefusedFileError:
        return False


def _is_binary(sample: str) -> bool:
    encoded = sample.encode(errors="ignore")  # bytes are counted much sooner
    return len(encoded) - len(encoded.translate(None, _CONTROL)) > max(2, len(sample) * _MAX_CONTROL_SHARE)
