"""The `faultrank plan` command: its options, its help and what it prints."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from faultrank.commands.local_paths import without_folders
from faultrank.commands.options import CoverageReports, Issues, MethodModel, Report, reads_a_tree
from faultrank.commands.table_options import Faults, TargetOption
from faultrank.output.files import write_table, write_text
from faultrank.output.progress import show_progress
from faultrank.output.terminal import print_summary, show, wrapped

if TYPE_CHECKING:
    from faultrank.planning.plan import Plan


@reads_a_tree
def plan(
    path: Annotated[Path, Argument(metavar="PATH", help="A source tree.")] = Path(),
    budget: Annotated[
        str, Option(metavar="2d|6000|20%", help="How much to read: days (2,000 lines each), lines, or a share.")
    ] = "2d",
    target: TargetOption = "any",
    coverage: CoverageReports = None,
    model: MethodModel = None,
    faults: Faults = None,
    issues: Issues = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write .csv, .json, or a .md checklist; - prints CSV."),
    ] = None,
    report: Report = None,
    **options: Any,
) -> None:
    """List the methods to read, with reasons and what to check.

    \b
    Examples:
      faultrank plan .
      faultrank plan . --budget 5d -o plan.md
      faultrank plan . --budget 5% --coverage jacoco.xml
      faultrank plan . --report plan.html
      faultrank plan . --target mandelbug
    """
    from faultrank.api.plan import open_plan
    from faultrank.output.plan import as_checklist, headline, plan_frame, plan_notes

    inputs = [path, model, faults, *(issues or ()), *(coverage or ()), options.get("compile_commands")]
    with open_plan(
        path,
        budget=budget,
        target=target,
        coverage=coverage,
        model=model,
        faults=faults,
        issues=issues,
        progress=show_progress,
        **options,
    ) as opened:
        result, details = opened.result, opened.details() if report else None
    print_summary([*plan_notes(result), *([headline(result)] if output else [])])
    if report and details:
        from faultrank.report.rank import rank_page

        show_progress("Drawing the report")
        write_text(rank_page(details.with_notes(lambda notes: without_folders(notes, *inputs))), report)
    if not output:
        _print(result, path)
    elif output.suffix.lower() == ".md":
        write_text(as_checklist(result.with_notes(lambda notes: without_folders(notes, *inputs))), output)
    else:
        write_table(plan_frame(result), output)


def _print(plan: "Plan", path: Path) -> None:
    """Prints the plan. Each method starts with `path:line:`, which editors turn into a link."""
    from faultrank.output.plan import entries_by_file, headline

    folder = path if path.is_dir() else path.parent
    for file, totals, steps in entries_by_file(plan):
        show()
        show(f"{Path(file).name}: {totals}", "bold")
        for step in steps:
            show(f"{folder / file}:{step.line}: {step.name} ({step.facts})")
            for label, words in (("why:", step.reasons), ("check:", step.check)):
                for line in wrapped(words, " " * 11, f"    {label:7}"):
                    show(line, "dim")
    show()
    for line in wrapped(headline(plan)):
        show(line, "bold")
