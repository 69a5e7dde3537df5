"""The `faultrank plan` command: its options, its help and what it prints."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from faultrank.commands.local_paths import without_folders
from faultrank.commands.options import CoverageReports, Issues, MethodModel, Report, Verbose, reads_a_tree
from faultrank.commands.output_checks import OutputFormats
from faultrank.commands.table_options import Faults, TargetOption
from faultrank.output.destinations import check_not_edited_plan
from faultrank.output.files import FORMATS, write_table, write_text
from faultrank.output.progress import show_progress
from faultrank.output.screen import print_first_rows
from faultrank.output.terminal import print_summary

if TYPE_CHECKING:
    from faultrank.planning.plan import Plan


@OutputFormats([*FORMATS, ".sarif"])
@reads_a_tree
def plan(
    path: Annotated[Path, Argument(metavar="PATH", help="A source tree.")] = Path(),
    budget: Annotated[
        str, Option(metavar="2d|6000|20%", help="How much to read: days (2,000 lines each), lines, or a share.")
    ] = "2d",
    since: Annotated[
        str | None, Option(metavar="REV", help="Plan only the methods that were added or edited since REV.")
    ] = None,
    reviewed: Annotated[
        list[Path] | None,
        Option(metavar="PLAN.md", help="Leave out the methods ticked in this plan, until they change. Repeatable."),
    ] = None,
    split: Annotated[
        int | None, Option(min=1, metavar="N", help="Divide the plan among N people, with each file kept whole.")
    ] = None,
    top: Annotated[
        int | None, Option(min=1, metavar="N", help="How many methods to show: by default, those that fit in 90 lines.")
    ] = None,
    target: TargetOption = "any",
    coverage: CoverageReports = None,
    model: MethodModel = None,
    faults: Faults = None,
    issues: Issues = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write .csv, .json, .sarif, or a .md checklist; - prints CSV."),
    ] = None,
    report: Report = None,
    verbose: Verbose = False,
    **options: Any,
) -> None:
    """List the methods to read, with reasons and what to check.

    \b
    Examples:
      faultrank plan .
      faultrank plan . --budget 5d -o plan.md
      faultrank plan . --reviewed plan.md -o next.md
      faultrank plan . --since v2.1 --split 3 -o release.md
      faultrank plan . --budget 5% --coverage jacoco.xml
      faultrank plan . --report plan.html
      faultrank plan . --target mandelbug
    """
    from faultrank.api.plan import open_plan
    from faultrank.output.plan_summary import headline, plan_notes, plan_warnings, read_so_far
    from faultrank.output.plan_terminal import plan_lines
    from faultrank.output.short_summary import short_summary

    inputs = [
        path,
        model,
        faults,
        *(issues or ()),
        *(coverage or ()),
        *(reviewed or ()),
        options.get("compile_commands"),
    ]
    with open_plan(
        path,
        budget=budget,
        since=since,
        reviewed=reviewed,
        split=split,
        target=target,
        coverage=coverage,
        model=model,
        faults=faults,
        issues=issues,
        for_report=bool(report),
        progress=show_progress,
        **options,
    ) as opened:
        result, details = opened.result, opened.details() if report else None
    ending = [headline(result)] if output else []
    short = short_summary(result.ranking, [*plan_warnings(result), *result.notes], [*read_so_far(result), *ending])
    print_summary([*plan_notes(result), *ending] if verbose else short)
    if report and details:
        from faultrank.report.rank import rank_page

        show_progress("Drawing the report")
        write_text(rank_page(details.with_notes(lambda notes: without_folders(notes, *inputs))), report)
    if output:
        _write(result.with_notes(lambda notes: without_folders(notes, *inputs)), output)
    else:
        print_first_rows(lambda count: plan_lines(result, path if path.is_dir() else path.parent, count), top, short)


def _write(result: "Plan", path: Path) -> None:
    from faultrank.output.plan import plan_frame
    from faultrank.output.plan_markdown import as_checklist
    from faultrank.output.plan_sarif import as_sarif
    from faultrank.planning.overwriting import checksum_path, table_checksum

    check_not_edited_plan(path)  # again, since someone may have written in it during this run
    if form := {".md": as_checklist, ".sarif": as_sarif}.get(path.suffix.lower()):
        write_text(form(result), path)
    else:
        write_table(plan_frame(result), path)
    if path.suffix.lower() == ".csv" and path.is_file():
        checksum_path(path).unlink(missing_ok=True)  # if it is a link, what it leads to must not be written
        write_text(table_checksum(path), checksum_path(path))
