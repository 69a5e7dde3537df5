"""What is to be predicted: any fault, or Mandelbugs alone."""

from dataclasses import dataclass
from typing import Literal

from predictor.errors import DataError
from predictor.fault_types import MANDELBUGS, TYPES

TargetName = Literal["any", "mandelbug"]


@dataclass(frozen=True)
class Target:
    name: TargetName
    types: frozenset[str]  # of the faults that count
    needs_types: bool  # whether a fault of unknown type is left out
    # The bundled models: for a tree with history and without, and those that a table may fit, the best first.
    with_history: str
    without_history: str
    table_models: tuple[str, ...]
    methods_with_history: str
    methods_without_history: str
    # What to call the faults that count.
    fixes: str
    faults: str
    report: str

    def model_for(self, level: str | None, has_history: bool) -> str:
        """The bundled model that scores a tree's rows of that level."""
        if level == "method":
            return self.methods_with_history if has_history else self.methods_without_history
        return self.with_history if has_history else self.without_history


ANY = Target(
    "any",
    frozenset(TYPES) - {"NOC"},
    needs_types=False,
    with_history="history",
    without_history="code",
    table_models=("history", "el-emam", "code"),
    methods_with_history="method",
    methods_without_history="method-code",
    fixes="fixes",
    faults="faults",
    report="bug",
)
MANDELBUG = Target(
    "mandelbug",
    MANDELBUGS,
    needs_types=True,
    with_history="mandelbug",
    without_history="mandelbug-code",
    table_models=("mandelbug", "mandelbug-code"),
    methods_with_history="method-mandelbug",
    methods_without_history="method-mandelbug-code",
    fixes="Mandelbug fixes",
    faults="Mandelbugs",
    report="Mandelbug",
)


def target_named(name: str) -> Target:
    for target in (ANY, MANDELBUG):
        if target.name == name:
            return target
    raise DataError(f"{name!r} is not one of any, mandelbug")
