"""The `faultrank rank` command: its options, its help and what it prints."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from extractor.levels import Level
from faultrank.commands.local_paths import without_folders
from faultrank.commands.options import CoverageReports, Issues, OutputForReview, Report, Verbose, reads_a_tree
from faultrank.commands.output_checks import OutputFormats
from faultrank.commands.table_options import Faults, TargetOption
from faultrank.output.files import FORMATS, write_table, write_text
from faultrank.output.progress import show_progress
from faultrank.output.screen import MOST_ROWS, print_first_rows
from faultrank.output.terminal import Line, print_summary, show, styled_lines
from faultrank.output.terminal_table import table_lines

if TYPE_CHECKING:
    from faultrank.output.listing import Listing
    from faultrank.ranking.ranking import Ranking

_MOST_MODULES_SHOWN = 5
_ROWS_PER_MODULE = 4  # when lines are short, the modules give up their share of them


@OutputFormats([*FORMATS, ".sarif"])
@reads_a_tree
def rank(
    source: Annotated[Path, Argument(metavar="PATH|TABLE", help="A source tree, or a table of metrics.")] = Path(),
    level: Annotated[
        Level | None,
        Option(help="What to rank: by default files, or a table's own rows."),
    ] = None,
    model: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE",
            help="A bundled model, such as history, code, method or el-emam, or a file from `faultrank train`.",
        ),
    ] = None,
    faults: Faults = None,
    issues: Issues = None,
    target: TargetOption = "any",
    order: Annotated[
        Literal["risk", "density"], Option(help="The order density ranks by risk per line, for a fixed review budget.")
    ] = "risk",
    top: Annotated[
        int | None, Option(min=1, metavar="N", help="How many rows to show, or to flag in SARIF: by default, up to 20.")
    ] = None,
    changed_since: Annotated[
        str | None, Option(metavar="REV", help="List only what changed since the merge base with REV.")
    ] = None,
    coverage: CoverageReports = None,
    output: OutputForReview = None,
    report: Report = None,
    verbose: Verbose = False,
    **options: Any,
) -> None:
    """List the most fault-prone modules and files, with the reasons.

    \b
    Examples:
      faultrank rank .
      faultrank rank . --report risk.html
      faultrank rank . --target mandelbug --issues jira.csv
      faultrank rank . --changed-since origin/main -o comment.md
      faultrank rank src --level class --order density -o ranking.csv
      faultrank rank metrics.csv --model model.json
    """
    from faultrank.api.rank import open_ranking
    from faultrank.output.short_summary import short_summary
    from faultrank.output.wording import summary

    inputs = [source, model, faults, *(issues or ()), *(coverage or ()), options.get("compile_commands")]
    with open_ranking(
        source,
        level=level,
        model=model,
        faults=faults,
        issues=issues,
        target=target,
        order=order,
        changed_since=changed_since,
        coverage=coverage,
        for_report=bool(report),
        progress=show_progress,
        **options,
    ) as opened:
        result = _with_shown_reasons(opened.result, output, top or MOST_ROWS)
        details = opened.details() if report else None
    short = short_summary(result)
    print_summary(summary(result) if verbose else short)  # first, so that the ranking is what stays on the screen
    if output:
        _write(result.with_notes(lambda notes: without_folders(notes, *inputs)), output, top or MOST_ROWS)
    if report and details:
        from faultrank.report.rank import rank_page

        show_progress("Drawing the report")
        write_text(rank_page(details.with_notes(lambda notes: without_folders(notes, *inputs))), report)
    if not output:
        _print(result, top, short)


def _with_shown_reasons(result: "Ranking", output: Path | None, top: int) -> "Ranking":
    """Builds reasons only for the rows that will be printed or written."""
    from faultrank.ranking.explaining import with_reasons

    if output is None:
        return with_reasons(result, "module", top=top)
    return with_reasons(result, "file") if output.suffix.lower() == ".sarif" else with_reasons(result)


def _write(result: "Ranking", path: Path, top: int) -> None:
    from faultrank.output.comment import as_comment
    from faultrank.output.listing import Listing, ranking_frame
    from faultrank.output.sarif import as_sarif

    if form := {".md": as_comment, ".sarif": as_sarif}.get(path.suffix.lower()):
        write_text(form(Listing.of(result, result.level), top), path)
    else:
        write_table(ranking_frame(result), path)


def _print(result: "Ranking", top: int | None, summary: list[str]) -> None:
    from faultrank.output.listing import Listing

    listing = Listing.of(result, result.level)
    if listing.rows.empty:
        show(f"{listing.title(0)}.")
        return
    has_modules = result.level != "module" and len(result.tables.get("module", ())) > 1 and not result.changed
    modules = Listing.of(result, "module") if has_modules else None

    def lines_for(count: int) -> list[Line]:
        module_count = min(top or math.ceil(count / _ROWS_PER_MODULE), _MOST_MODULES_SHOWN)
        lines = [*(_first_rows(modules, module_count) if modules else []), *_first_rows(listing, count)]
        has_more = count < len(listing.rows)
        return [*lines, *styled_lines("--top N shows more, and -o ranking.csv writes all." if has_more else "")]

    print_first_rows(lines_for, top, summary)


def _first_rows(listing: "Listing", count: int) -> list[Line]:
    from faultrank.output.listing import score_texts
    from faultrank.output.wording import describe_scores

    rows = listing.rows.head(count).dropna(axis="columns", how="all")
    shown = rows.assign(score=score_texts(listing.whole["score"], rows.index))
    if "coverage" in (table := listing.ranking.tables[listing.level]):
        shown.insert(3, "covered", table["coverage"][rows.index].map("{:.0%}".format, na_action="ignore"))
    title, caption = listing.title(len(rows)), describe_scores(listing.ranking, listing.level)
    return [Line(), *table_lines(shown.rename(columns={"name": listing.kind}), title, caption, below=["reasons"])]
