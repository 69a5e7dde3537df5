"""Reading a source file as text."""

import stat
from pathlib import Path

from charset_normalizer import from_bytes

MAX_FILE_BYTES = 16 * 2**20


class RefusedFileError(Exception):
    """A file that cannot be measured. The message is the reason, for its `failed` row."""


def read_bytes(path: Path, at_most: int = MAX_FILE_BYTES) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a FIFO would wait for ever
            raise RefusedFileError("not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise RefusedFileError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        with path.open("rb") as stream:
            return stream.read(min(at_most, status.st_size))
    except OSError as error:
        raise RefusedFileError(f"cannot be read: {error.strerror}") from error


def decode(data: bytes) -> str:
    """The text of a file, with LF line ends and no BOM."""
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"], threshold=100).best()
    if match is None:
        raise RefusedFileError("not a text file")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")
