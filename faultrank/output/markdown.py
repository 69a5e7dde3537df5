"""Writes Markdown in which users' text is shown as it is, and never becomes markup.

GitHub finds mentions, issue numbers, links and emoji even after a backslash, but never inside code. So a word that
could be any of those, or markup, is put in a code span.
"""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from faultrank.output.terminal import cell_text

if TYPE_CHECKING:
    import pandas as pd

_ACTIVE = re.compile(r"[\\`*_\[\]<>|&~#@$]|:\S|www\.|\bgh-\d", re.IGNORECASE)
_WORD = re.compile(r"[^ ]*[^ .,;]")  # without the punctuation after it
# With a space on each side, so that no span that is added beside it can pair with its backticks.
_QUOTED_CODE = re.compile(r"((?<![^ ])\(?`[^`]+`(?:'s)?[),.;:]*(?![^ ]))")
_SPAN = re.compile(r"(`+)(?!`) ?(.+?) ?(?<!`)\1(?!`)")


def as_markdown(table: "pd.DataFrame", messages: Collection[str] = ()) -> str:
    """Returns a table as a Markdown table. `messages` names the columns that hold faultrank's own messages."""
    escapes = [escape_message if name in messages else escape_markdown for name in table.columns]
    rows = table.itertuples(index=False)
    cells = [[escape(cell_text(value)) for escape, value in zip(escapes, row, strict=True)] for row in rows]
    numeric = set(table.select_dtypes("number").columns)
    rule = ["--:" if name in numeric else "---" for name in table.columns]
    return "".join(map(table_row, [[escape_markdown(cell_text(name)) for name in table.columns], rule, *cells]))


def table_row(cells: list[str]) -> str:
    """Returns one line of a Markdown table. Only `|` is escaped, because it ends a cell even inside code."""
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


def escape_markdown(text: str) -> str:
    """Returns the text with a code span around each word that could become markup, a link or a mention."""
    if not _ACTIVE.search(text):
        return text
    return _WORD.sub(lambda word: code(word[0]) if _ACTIVE.search(word[0]) else word[0], text)


def escape_message(text: str) -> str:
    """Escapes one of faultrank's own messages for Markdown, so that no word becomes markup, a link or a mention.

    A name in backticks is shown as code, and the parentheses around a remark stay outside the code spans.
    """
    if not _ACTIVE.search(text):
        return text
    parts = _QUOTED_CODE.split(text)
    return "".join(part if at % 2 else _WORD.sub(_escape_in_remark, part) for at, part in enumerate(parts))


def _escape_in_remark(word: re.Match[str]) -> str:
    start = "(" if word[0].startswith("(") else ""
    rest = word[0].removeprefix(start)
    end = ")" if rest.endswith(")") and rest.count(")") > rest.count("(") else ""
    return f"{start}{escape_markdown(rest.removesuffix(end))}{end}"


def code(text: str) -> str:
    """Returns the text as a Markdown code span, even if it has backticks."""
    if "`" not in text:
        return f"`{text}`" if text else ""
    fence = "`" * (1 + max(map(len, re.findall("`+", text))))
    return f"{fence} {text} {fence}"


def unescape_cell(cell: str) -> str:
    """Returns the original text of a cell that `as_markdown` wrote."""
    return _SPAN.sub(r"\2", cell.replace(r"\|", "|"))
