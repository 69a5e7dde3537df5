"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

Restore = Annotated[
    bool,
    Option(
        "--restore", help="Put back the rows that were deleted from the fault list named by -o. Your edits are kept."
    ),
]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write every row to a .csv, .json or .md file; - prints CSV."),
]
OutputForReview = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write .csv, .json, .sarif, .md for a pull request, or gl-code-quality-report.json; - prints CSV.",
    ),
]
MethodModel = Annotated[
    str | None, Option(metavar="NAME|FILE", help="A model of methods: a bundled one, or a file from `faultrank train`.")
]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", help="Also write a one-page HTML report that works offline.")
]
Verbose = Annotated[bool, Option("--verbose", help="Print the whole summary, and the time that each step took.")]
CoverageReports = Annotated[
    list[Path] | None, Option(metavar="FILE", help="A test coverage report from JaCoCo, lcov or Cobertura. Repeatable.")
]
Issues = Annotated[
    list[Path] | None,
    Option(metavar="EXPORT", help="An issue tracker's export, or a file from `faultrank classify`. Repeatable."),
]


def _tree_options(
    *,
    rev: Annotated[
        str | None, Option("--rev", metavar="REV", help="Measure this commit, and use no later history.")
    ] = None,
    all: Annotated[bool, Option("--all", help="Also measure test, generated and vendored files.")] = False,
    exclude: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Leave out the files that match. Repeatable.")
    ] = None,
    modules: Annotated[
        str | None,
        Option(metavar="dir|build|DEPTH|MAP", help="How to group files into modules: by default, by directory."),
    ] = None,
    compile_commands: Annotated[
        Path | None, Option(metavar="FILE", help="C++: a compile_commands.json, if it is not in the tree.")
    ] = None,
    include_dirs: Annotated[
        list[Path] | None, Option("-I", metavar="DIR", help="C++: also look for headers here. Repeatable.")
    ] = None,
    defines: Annotated[
        list[str] | None, Option("-D", metavar="NAME[=VALUE]", help="C++: define this macro. Repeatable.")
    ] = None,
    jobs: Annotated[int | None, Option(min=1, metavar="N", help="Worker processes: by default, one per core.")] = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Neither read nor write the cache.")] = False,
) -> None:
    """Holds the signature that `reads_a_tree` adds to a command."""


def reads_a_tree(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options for reading a tree to a command, which receives those that were set as `**options`.

    If the command declares one of them itself, to give it another help text, its own declaration is used.
    """
    own = [each for each in inspect.signature(command).parameters.values() if each.kind is not each.VAR_KEYWORD]
    shared = dict(inspect.signature(_tree_options).parameters)
    for each in own:
        shared.pop(each.name, None)

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        if arguments.pop("no_cache"):
            arguments["cache"] = False
        command(**{name: value for name, value in arguments.items() if value or name not in shared})

    parameters = [*own, *shared.values()]
    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options
