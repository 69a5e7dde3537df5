"""Writes a ranking as a Markdown comment for a pull request, within GitHub's limit on size."""

from bisect import bisect_right
from itertools import accumulate

from faultrank.output.listing import Listing, score_texts
from faultrank.output.markdown import code, escape_markdown, table_row
from faultrank.output.terminal import cell_text, printable
from faultrank.output.wording import describe_scores, model_line, summary

LIMIT = 65_536  # GitHub counts characters; counting bytes is on the safe side
_RESERVE = 1_500  # for the frame around the rows, and for a marker that a bot adds
_NOTES_LIMIT = 8_000


def as_comment(listing: Listing, top: int) -> str:
    """Returns a ranking as a Markdown comment for a pull request.

    The first `top` rows are visible, the rest are collapsed, and those beyond GitHub's size limit are left out.
    """
    title = f"### faultrank: {escape_markdown(printable(listing.title(min(top, len(listing.rows)))))}\n\n"
    header = (
        table_row(["Rank", "Score", "SLOC", listing.kind.capitalize(), "Why"]) + "| --: | --: | --: | --- | --- |\n"
    )
    scores = score_texts(listing.whole["score"])
    cells = (map(cell_text, row) for row in listing.rows.assign(score=scores).itertuples(index=False))
    rows = [table_row([*numbers, code(name), escape_markdown(reasons)]) for *numbers, name, reasons in cells]
    # The model comes first, as it says what the scores mean.
    ordered = dict.fromkeys([model_line(listing.ranking), *summary(listing.ranking)])
    remarks = "".join(lines_that_fit([f"- {escape_markdown(printable(note))}\n" for note in ordered], _NOTES_LIMIT))
    kept = lines_that_fit(rows, LIMIT - _RESERVE - _size(title + remarks))

    parts = [title, header + "".join(kept[:top]) + "\n" if kept else ""]
    if kept[top:]:
        parts.append(collapsed_section(f"The next {len(kept) - top:,}", header + "".join(kept[top:])))
    if len(kept) < len(rows):
        parts.append(f"{len(rows) - len(kept):,} more do not fit in a comment: `-o ranking.csv` writes them all.\n\n")
    meaning = escape_markdown(describe_scores(listing.ranking, listing.level))
    parts.append(f"{meaning} A high rank says where to look. It does not mean that a fault was found.\n\n")
    return "".join([*parts, collapsed_section("The model, and what was measured", remarks)]).rstrip() + "\n"


def collapsed_section(heading: str, body: str) -> str:
    """Returns Markdown that shows only `heading` until the reader opens it."""
    return f"<details><summary>{heading}</summary>\n\n{body}\n</details>\n\n"


def lines_that_fit(lines: list[str], room: int) -> list[str]:
    """Returns as many of the first lines as fit in `room` bytes."""
    return lines[: bisect_right(list(accumulate(map(_size, lines))), room)]


def _size(text: str) -> int:
    return len(text.encode())
