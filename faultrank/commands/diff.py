"""The `faultrank diff` command: its options, its help and what it prints."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option

from faultrank.commands.local_paths import without_folders
from faultrank.commands.options import CoverageReports, Issues, MethodModel, OutputForReview, Report, reads_a_tree
from faultrank.commands.output_checks import OutputFormats
from faultrank.commands.table_options import Faults
from faultrank.output.files import FORMATS, write_table, write_text
from faultrank.output.progress import show_progress
from faultrank.output.terminal import print_summary, show, wrapped
from faultrank.output.terminal_table import print_table

if TYPE_CHECKING:
    from faultrank.review.review import Review
    from faultrank.rules.rule import Finding


@OutputFormats([*FORMATS, ".sarif"])
@reads_a_tree
def diff(
    path: Annotated[Path, Argument(metavar="PATH", help="A source tree in a git repository.")] = Path(),
    *,
    since: Annotated[str, Option(metavar="REV", help="Compare with the merge base of this branch and REV.")],
    level: Annotated[
        Literal["method", "file", "module"],
        Option(help="What each row describes. The levels file and module show where risk rose and fell."),
    ] = "method",
    coverage: CoverageReports = None,
    model: MethodModel = None,
    faults: Faults = None,
    issues: Issues = None,
    top: Annotated[int, Option(min=1, metavar="N", help="How many rows to show in the terminal.")] = 20,
    exit_code: Annotated[bool, Option("--exit-code", help="Exit with 1 if the change brings in a hazard.")] = False,
    output: OutputForReview = None,
    report: Report = None,
    **options: Any,
) -> None:
    """List what a branch or a release changed, in review order.

    \b
    Examples:
      faultrank diff . --since origin/main
      faultrank diff . --since origin/main --coverage jacoco.xml -o comment.md
      faultrank diff . --since v2.0 --level module --report release.html
    """
    from faultrank.api.diff import review_changes
    from faultrank.output.review.wording import headline, review_notes

    result = review_changes(
        path,
        since,
        level=level,
        coverage=coverage,
        model=model,
        faults=faults,
        issues=issues,
        progress=show_progress,
        **options,
    )
    notes = review_notes(result) if result.rows else [*result.omissions.notes(), *result.notes]
    print_summary([*notes, *([headline(result)] if output else [])])
    inputs = [path, model, faults, *(issues or ()), *(coverage or ()), options.get("compile_commands")]
    shared = result.with_notes(lambda notes: without_folders(notes, *inputs))
    if report:
        from faultrank.report.diff import diff_page

        write_text(diff_page(shared), report)
    if output:
        _write(shared, output)
    else:
        source = Path(result.source)
        _print(result, source if source.is_dir() else source.parent, top)
    if exit_code and result.hazards.new:
        raise Exit(1)


def _write(review: "Review", path: Path) -> None:
    from faultrank.output.review.code_quality import CODE_QUALITY_NAME, as_code_quality
    from faultrank.output.review.comment import as_comment
    from faultrank.output.review.sarif import as_sarif
    from faultrank.output.review.table import review_frame

    if path.name.lower().endswith(CODE_QUALITY_NAME):
        write_text(as_code_quality(review), path)
    elif form := {".md": as_comment, ".sarif": as_sarif}.get(path.suffix.lower()):
        write_text(form(review), path)
    else:
        write_table(review_frame(review), path)


def _print(review: "Review", folder: Path, top: int) -> None:
    from faultrank.output.review.wording import describe_trend, headline

    if not review.rows:
        show(headline(review))
        return
    _print_findings("New hazards", review.hazards.new, folder, top)
    if review.level == "method":
        _print_rows(review, folder, top)
    else:
        _print_shifts(review, top)
    show()
    for sentence in [headline(review), *([] if review.level == "method" else [describe_trend(review)])]:
        for line in wrapped(sentence):
            show(line, "bold")


def _print_rows(review: "Review", folder: Path, top: int) -> None:
    """Prints the changed methods, and the findings that are not hazards."""
    import pandas as pd

    from faultrank.output.review.cells import row_cells
    from faultrank.output.review.wording import score_caption
    from faultrank.review.review import is_hazard

    rows = review.rows[:top]
    table = pd.DataFrame([row_cells(review, row) for row in rows]).rename(columns={"name": "method"})
    table.insert(0, "rank", range(1, len(rows) + 1))
    show()
    print_table(
        table.loc[:, (table != "").any()], _title("To review", top, len(review.rows)), score_caption(review.level)
    )
    _print_findings("To check", [each for each in review.findings if not is_hazard(each)], folder, top)


def _print_findings(title: str, findings: Sequence["Finding"], folder: Path, top: int) -> None:
    """Prints each finding as `path:line:`, which editors turn into a link."""
    from faultrank.output.findings import describe_finding
    from faultrank.output.review.wording import display_name
    from faultrank.review.review import is_hazard

    if findings:
        show()
        show(_title(title, top, len(findings)), "bold")
    for finding in findings[:top]:
        rule = f"{finding.rule.name} in " if is_hazard(finding) else ""
        show(f"{folder / finding.entity.file}:{finding.shown_line}: {rule}{display_name(finding.entity)}")
        for line in wrapped(describe_finding(finding), "    "):
            show(line, "dim")


def _print_shifts(review: "Review", top: int) -> None:
    import pandas as pd

    from faultrank.output.review.cells import rises_and_falls, risk_change_cells
    from faultrank.output.review.wording import score_caption

    for title, shifts in rises_and_falls(review).items():
        table = pd.DataFrame([risk_change_cells(review, each) for each in shifts[:top]])
        table = table.rename(columns={"name": review.level})
        show()
        print_table(table, _title(title, top, len(shifts)), score_caption(review.level), below=["methods"])


def _title(subject: str, top: int, count: int) -> str:
    return subject + (f": the first {top:,} of {count:,}" if count > top else "")
