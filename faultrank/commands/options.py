"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

LevelName = Literal["file", "class", "method", "module"]
Restore = Annotated[
    bool, Option("--restore", help="Put back the rows that were deleted from the -o list. Your edits stay.")
]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write every row to a .csv, .json or .md file; - prints CSV."),
]
OutputForReview = Annotated[
    Path | None,
    Option(
        "--output", "-o", metavar="FILE", help="Write .csv, .json, .sarif, or .md for a pull request; - prints CSV."
    ),
]
MethodModel = Annotated[
    str | None, Option(metavar="NAME|FILE", help="A model of methods: bundled, or from `faultrank train`.")
]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report: one page, which works offline.")]
CoverageReports = Annotated[
    list[Path] | None, Option(metavar="FILE", help="A report of JaCoCo, lcov or Cobertura. Repeatable.")
]
Issues = Annotated[
    list[Path] | None,
    Option(metavar="EXPORT", help="A tracker's export, or a corrected file from classify. Repeatable."),
]


def _tree_options(
    *,
    rev: Annotated[
        str | None, Option("--rev", metavar="REV", help="Measure this commit, and use no later history.")
    ] = None,
    all: Annotated[bool, Option("--all", help="Also measure test, generated and vendored files.")] = False,
    exclude: Annotated[list[str] | None, Option(metavar="GLOB", help="Leave out these files. Repeatable.")] = None,
    modules: Annotated[
        str | None,
        Option(metavar="dir|build|DEPTH|MAP", help="What a module is: by default, a directory."),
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
    """Give a command the options for reading a tree. It receives those that were set as `**options: TreeOptions`.

    One that the command declares itself, to give it other help, takes the place of the shared one.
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
