"""Adds to every command a check of `-o` and `--report` before the work starts, a progress line, and `--verbose`."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from typer import Typer

from faultrank.commands.options import Verbose
from faultrank.output.destinations import check_destination
from faultrank.output.files import FORMATS
from faultrank.output.progress import clear_progress, show_progress, take_step_times
from faultrank.output.terminal import print_summary

Command = TypeVar("Command", bound=Callable[..., Any])


@dataclass(frozen=True)
class OutputFormats:
    """A decorator that declares the file types that a command's `-o` accepts, if they are not the usual tables."""

    suffixes: Collection[str] = tuple(FORMATS)
    merges: bool = False  # whether the command updates an existing fault list, keeping the user's edits

    def __call__(self, command: Command) -> Command:
        vars(command)["writes"] = self
        return command


class CheckedApp(Typer):
    """A Typer application whose commands check their output paths and show progress."""

    def command(self, *names: Any, **settings: Any) -> Callable[[Any], Any]:
        """Returns a decorator that registers a command, adding a check of its output paths, progress and --verbose."""
        register = super().command(*names, **settings)
        return lambda command: register(_with_progress(_with_output_check(command)))


def _with_progress(command: Callable[..., None]) -> Callable[..., None]:
    """Wraps a command so that it shows its steps. The command gets `verbose` only if it declares it."""
    parameters = dict(inspect.signature(command).parameters)
    is_declared = "verbose" in parameters
    parameters.setdefault(
        "verbose", inspect.Parameter("verbose", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Verbose)
    )

    @wraps(command)
    def with_progress(*, verbose: bool, **arguments: Any) -> None:
        show_progress("Starting")  # pandas and similar libraries take seconds to import
        try:
            command(**arguments, **({"verbose": verbose} if is_declared else {}))
        finally:
            clear_progress()
            times = ", ".join(f"{step} {seconds:.1f} s" for step, seconds in take_step_times().items())
            print_summary([f"Time: {times}."] if verbose else [])

    with_progress.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    with_progress.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    return with_progress


def _with_output_check(command: Callable[..., None]) -> Callable[..., None]:
    """Wraps a command so that it first checks its output paths. Every other path argument counts as an input."""
    writes = vars(command).get("writes", OutputFormats())

    @wraps(command)
    def checked(**arguments: Any) -> None:
        given = [value for name, value in arguments.items() if name not in ("output", "report")]
        inputs = [each for value in given for each in (value if isinstance(value, list | tuple) else [value])]
        if output := arguments.get("output"):
            check_destination(Path(output), writes.suffixes, inputs, writes.merges)
        if report := arguments.get("report"):
            check_destination(Path(report), (".html", ".htm"), inputs)
        command(**arguments)

    return checked
