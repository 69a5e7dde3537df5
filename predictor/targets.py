"""The target of a prediction: any fault, or only Mandelbugs."""

from dataclasses import dataclass
from typing import Literal

from predictor.errors import DataError
from predictor.fault_types import MANDELBUGS, TYPES

TargetName = Literal["any", "mandelbug"]


@dataclass(frozen=True)
class Target:
    """The kind of fault to predict (any fault, or Mandelbugs), with its bundled models and its words for messages."""

    name: TargetName
    types: frozenset[str]  # the fault types that count
    needs_types: bool  # whether a fault of unknown type is left out
    # Names of bundled models: for a tree with and without history, and those to try on a table, the best first.
    with_history: str
    without_history: str
    table_models: tuple[str, ...]
    methods_with_history: str
    methods_without_history: str
    # The words that messages use for this kind of fault.
    fixes: str
    faults: str
    report: str

    def model_for(self, level: str | None, has_history: bool) -> str:
        """Returns the name of the bundled model for a source tree at this level, with or without git history."""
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
    """Returns the Target called "any" or "mandelbug". Raises DataError for another name."""
    for target in (ANY, MANDELBUG):
        if target.name == name:
            return target
    raise DataError(f"{name!r} is not one of any, mandelbug")
