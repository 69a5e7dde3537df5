"""The marks that make a Markdown plan readable by a program. docs/reference/formats.md describes them.

Each is an HTML comment, which a rendered page hides. None has a space, so an editor that wraps lines cannot split it.
"""

from zlib import adler32

from faultrank.planning.method_ids import MethodId

VERSION = 1
TITLE = "# Reading plan"


def version_mark(first_commit: str) -> str:
    """Returns the mark at the top of a plan, which gives the version of the format and identifies the project."""
    return f"<!--faultrank-plan:v{VERSION}{first_commit and ':'}{first_commit}-->"


def id_mark(method: MethodId) -> str:
    """Returns the mark that follows a method's box."""
    return f"<!--id:{method}-->"


def with_checksum(text: str) -> str:
    """Returns a plan's text with a last line by which a later run can tell whether anyone has edited it."""
    return f"{text}<!--checksum:{adler32(text.encode()):08x}-->\n"
