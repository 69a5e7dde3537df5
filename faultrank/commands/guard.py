"""What every command gets with no code of its own: a check of `-o` and `--report`, and a line of progress."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from typer import Typer

from faultrank.output.destinations import check_destination
from faultrank.output.files import FORMATS
from faultrank.output.progress import clear_progress, show_progress

Command = TypeVar("Command", bound=Callable[..., Any])


@dataclass(frozen=True)
class Writes:
    """Decorates a command whose `-o` is not a plain table."""

    suffixes: Collection[str] = tuple(FORMATS)
    merges: bool = False  # it updates a fault list, keeping the edits

    def __call__(self, command: Command) -> Command:
        vars(command)["writes"] = self
        return command


class GuardedApp(Typer):
    def command(self, *names: Any, **settings: Any) -> Callable[[Any], Any]:
        register = super().command(*names, **settings)
        return lambda command: register(_announced(_guarded(command)))


def _announced(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def announced(**arguments: Any) -> None:
        show_progress("Starting")  # pandas and its kin take seconds to import
        try:
            command(**arguments)
        finally:
            clear_progress()

    return announced


def _guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Any other argument that names a file is taken to be an input."""
    writes = vars(command).get("writes", Writes())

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
