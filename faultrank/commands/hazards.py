"""The `faultrank hazards` command: its options, its help and what it prints."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from faultrank.commands.local_paths import without_folders
from faultrank.commands.options import Report, reads_a_tree
from faultrank.commands.output_checks import OutputFormats
from faultrank.output.files import FORMATS, wants_csv, write_csv, write_table, write_text
from faultrank.output.progress import show_progress
from faultrank.output.terminal import print_summary, show, wrapped

if TYPE_CHECKING:
    from faultrank.hazard_search.result import Hazards


@OutputFormats([*FORMATS, ".sarif"])
@reads_a_tree
def hazards(
    path: Annotated[Path, Argument(metavar="PATH", help="A source tree.")] = Path(),
    exit_code: Annotated[bool, Option("--exit-code", help="Exit with 1 if there is a hazard.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write .csv, .json, .md or .sarif; - prints CSV.")
    ] = None,
    report: Report = None,
    **options: Any,
) -> None:
    """List likely races, deadlocks and leaks, with evidence.

    \b
    To silence one, write this on its line or the line above:
      // faultrank: ignore RULE reason

    \b
    Examples:
      faultrank hazards .
      faultrank hazards . --exit-code -o hazards.sarif
      faultrank hazards . --report hazards.html
    """
    from faultrank.api.hazards import hazards_of_tree
    from faultrank.output.hazards import headline

    found, folder = hazards_of_tree(path, progress=show_progress, **options), path if path.is_dir() else path.parent
    print_summary([*found.notes, *([headline(found)] if output else [])])
    shared = replace(found, notes=without_folders(found.notes, path, options.get("compile_commands")))
    if report:
        from faultrank.report.hazards import hazards_page

        write_text(hazards_page(shared, path.resolve().name), report)
    if output:
        _write(shared, folder, output)
    else:
        _print(found, folder)
    if exit_code and found.findings:
        raise Exit(1)


def _write(found: "Hazards", folder: Path, output: Path) -> None:
    from faultrank.output.hazards import as_csv, as_sarif, hazards_frame
    from faultrank.output.markdown import as_markdown

    if wants_csv(output):
        write_csv(as_csv(found), output)
    elif output.suffix.lower() == ".sarif":
        write_text(as_sarif(found, folder.resolve()), output)
    elif output.suffix.lower() == ".md":
        write_text(as_markdown(hazards_frame(found), messages=["message"]), output)
    else:
        write_table(hazards_frame(found), output)


def _print(found: "Hazards", folder: Path) -> None:
    """Prints the hazards. Each starts with `path:line:`, which editors turn into a link."""
    from faultrank.output.findings import describe_finding
    from faultrank.output.hazards import headline, place_name

    for finding in found.findings:
        name = place_name(finding)
        show(f"{folder / finding.entity.file}:{finding.line}: {finding.rule.name}{f' in {name}' if name else ''}")
        for line in wrapped(describe_finding(finding), "    "):
            show(line, "dim")
        show()
    advice = " `faultrank explain RULE` says what to do about each kind." if found.findings else ""
    for line in wrapped(headline(found) + advice):
        show(line, "bold")
