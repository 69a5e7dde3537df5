"""The Metric type, and helpers for declaring metrics and their evidence."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from inspect import cleandoc
from typing import Any, Literal, TypeVar

from extractor.facts import Use
from extractor.history.events import EventKind
from extractor.levels import Level
from extractor.linking.system import Class, Function, Region
from extractor.metrics.scope import Scope
from extractor.places import Place

Aggregate = Literal["mean", "sum", "max"]
Dependency = Literal["used", "named"]  # a class that code uses, by its bound names, or one whose name it contains

UNDERSTAND = "Carrozza et al. (2013), Table I, which uses the names of SciTools Understand"

ALL_LEVELS: tuple[Level, ...] = ("method", "class", "file", "module")
ABOVE_METHODS: tuple[Level, ...] = ("class", "file", "module")


class RollUp(Enum):
    """How a metric's values are aggregated to files and modules."""

    WRITTEN = "A file counts what is written in it. A module takes the mean over its classes."
    CLASS = "A file takes the maximum over the classes that it defines or implements, a module their mean."
    FLAG = (
        "A file has 1 if any of its free functions, or any class that it defines or implements, has 1. A module "
        "takes the mean."
    )
    FILE = "A file counts what is written in it. A module takes the mean over its files."
    TOTAL = "A file counts what is written in it. A module has the total."
    HISTORY = "A class or method counts the commits that changed its lines. A module takes the mean over its files."


class Needs(Enum):
    """The kind of input that a metric needs: syntax only, resolved names, or the git log."""

    SYNTAX = auto()
    SYNTAX_AND_LINKS = auto()  # it uses resolved names where there are any, and has a value without them
    LINKS = auto()  # so it is empty for code that is known from syntax alone
    RECENT_HISTORY = auto()  # the git log, no further back than the horizon
    HISTORY = auto()


Compute = Callable[[Scope], float]
EvidenceFunction = Callable[[Scope], Iterable[Place]]
C = TypeVar("C", bound=Callable[[Any], float | None])


@dataclass(frozen=True)
class Metric:
    """The definition of one metric: its name, its documentation, the function that computes it, and its levels."""

    name: str
    label: str  # plain words: a plural that can follow a number, as in "12 try blocks", or a quantity's name
    definition: str
    family: str
    source: str
    compute: Callable[[Any], Any]  # a number from a Scope, or from an EntityHistory if it needs history
    levels: tuple[Level, ...] = ALL_LEVELS
    roll_up: RollUp = RollUp.WRITTEN
    needs: Needs = Needs.SYNTAX
    evidence: EvidenceFunction | None = None  # by default, each method's own value
    mean_over: Literal["folder", Dependency] | None = None  # if set, the value is the mean over these other rows
    events: EventKind | None = None  # the commits that a metric of history counts
    of_file: str = ""  # if set, a method takes this metric's value from its file
    is_density: bool = False  # the value is summed over the file or folder, and divided by its size
    is_local: bool = False  # see `Family.metric`

    @property
    def needs_binding(self) -> bool:
        """Returns whether the metric needs the code's names resolved to their declarations."""
        return self.needs in (Needs.SYNTAX_AND_LINKS, Needs.LINKS) or self.mean_over == "used"

    @property
    def needs_history(self) -> bool:
        """Returns whether the metric is computed from the git log."""
        return self.needs in (Needs.RECENT_HISTORY, Needs.HISTORY)


@dataclass
class Family:
    """Metrics of one kind and one source, in the order of their columns."""

    name: str
    source: str
    metrics: list[Metric] = field(default_factory=list)

    def metric(
        self,
        name: str,
        label: str,
        definition: str = "",
        *,
        levels: tuple[Level, ...] = ALL_LEVELS,
        roll_up: RollUp = RollUp.WRITTEN,
        needs: Needs = Needs.SYNTAX,
        evidence: EvidenceFunction | None = None,
        source: str = "",
        local: bool = False,
    ) -> Callable[[C], C]:
        """Returns a decorator that declares a metric. The function's docstring is the definition, unless one is given.

        A `local` one is cached, and sees only the files that hold its row's own class: no ancestor, user or callee.
        """

        def declare(compute: C) -> C:
            text = " ".join(cleandoc(definition or compute.__doc__ or "").splitlines())
            shown_at = ABOVE_METHODS if roll_up in (RollUp.CLASS, RollUp.FLAG) else levels
            self.metrics.append(
                Metric(
                    name,
                    label,
                    text,
                    self.name,
                    source or self.source,
                    compute,
                    shown_at,
                    roll_up,
                    needs,
                    evidence,
                    is_local=local,
                )
            )
            return compute

        return declare


def at_class(subject: Class, what: str) -> Place:
    """Returns the file and line of a class's declaration, with the text `what`, as evidence for a metric's value."""
    return Place(subject.file.source.path, subject.facts.line, what)


def at_function(function: Function, what: str) -> Place:
    """Returns the file and line of a function's declaration, with the text `what`, as evidence for a metric's value."""
    return Place(function.file.source.path, function.facts.line, f"{function.facts.name}: {what}")


_VERBS = (
    "derives from",
    "has a field of type",
    "has a parameter of type",
    "names the type",
    "calls",
    "reads",
    "writes",
)


def at_use(scope: Scope, region: Region, use: Use) -> list[Place]:
    """Returns a Place for each line on which a call or other reference occurs, with text that names its target."""
    target = region.file.known.get(use.owner)
    name = ".".join(filter(None, [target.facts.name if target else use.owner, use.member]))
    client = f"{region.owner.facts.name} " if region.owner and region.owner not in scope.classes else ""
    what = f"{client}{_VERBS[use.kind]} {name}{'' if use.bound else ' (unbound)'}"
    return [Place(region.file.source.path, line, what) for line in use.lines]
