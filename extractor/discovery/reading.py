"""Reading the few bytes that discovery needs, from a tree that is not trusted."""

from pathlib import Path

from extractor.discovery.text import Location, RefusedFileError, decode, read_bytes

HEAD_BYTES = 8192


def read_optional(path: Path) -> str:
    """Returns the text of an optional file, or "" if it cannot be read. As in git, a link is not followed."""
    try:
        return "" if path.is_symlink() else decode(read_bytes(path))
    except (RefusedFileError, OSError):
        return ""


def read_head(path: Location) -> str:
    """Returns the ASCII characters at the start of a source file, which are all that the rules for roles need."""
    try:
        data = read_bytes(path, HEAD_BYTES)
    except RefusedFileError:
        return ""
    text = data.replace(b"\0", b"").decode("ascii", "ignore")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
