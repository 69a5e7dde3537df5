"""Chooses the few reasons that are shown for a row, so that none repeats another."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from extractor.levels import Level
from extractor.metrics import CATALOGUE
from faultrank.reasons.builder import ReasonBuilder
from faultrank.reasons.reason import Activity, MetricLocation, Reason, RowReasons
from predictor.models.scoring import Contribution
from predictor.ranking.explanations import Explanation

_SIZE_FAMILIES = ("Lines", "Statements", "Halstead")
_MOST_REASONS = 3
_MOST_REASONS_WITH_CONSTRUCTS = 2
_DEEP_NESTING = 3


@dataclass(frozen=True)
class ReasonSelector:
    """Chooses which of the metrics that raised a row's score are shown as its reasons."""

    builders: Mapping[Level | None, ReasonBuilder]  # empty for a table, which has no code or history to point at
    scored_level: Level | None  # the level of the rows that the model scored
    by_density: bool

    def select(self, explanation: Explanation) -> RowReasons:
        """Returns the finished reasons for one row."""
        if explanation.is_empty:
            return RowReasons(explanation)
        reasons, members = self._most_important(explanation), explanation.members
        if members and members.count and not (reasons or explanation.constructs):
            return RowReasons(explanation, top_member=self.select(members.leaders[0].explanation))
        return RowReasons(explanation, reasons)

    def _most_important(self, explanation: Explanation) -> list[Reason]:
        contributions = sorted(one_per_theme(explanation.contributions), key=self._is_weak)
        builder = self.builders.get("module" if explanation.members else self.scored_level)
        if builder and explanation.position is not None:
            candidates = list(builder.reasons(explanation.position, contributions))
        else:
            candidates = [Reason(*each) for each in contributions]
        chosen: list[Reason] = []
        for reason in _without_repeats(candidates):
            if not chosen or (reason.is_high and not _is_shallow_nesting(reason)):
                # It is enough to say once that a row has more than its siblings.
                is_said = any(each.is_most_of_siblings for each in chosen)
                chosen.append(reason._replace(is_most_of_siblings=False) if is_said else reason)
        return chosen[: _MOST_REASONS_WITH_CONSTRUCTS if explanation.constructs else _MOST_REASONS]

    def _is_weak(self, contribution: Contribution) -> tuple[bool, bool]:
        """Sorts last a low value, shallow nesting, and size in a ranking by density, where size is also the cost."""
        is_cost = self.by_density and _theme(contribution.metric) == "size"
        return not contribution.is_high, _is_shallow_nesting(contribution) or is_cost


def _is_shallow_nesting(reason: Reason | Contribution) -> bool:
    return reason.metric == "MaxNesting" and reason.value < _DEEP_NESTING


def _theme(name: str) -> str:
    """Returns a name that is shared by the metrics that tell a reader the same thing, such as "size"."""
    metric = CATALOGUE.get(name)
    if metric is None:
        return name
    if metric.events:
        subject = "fixes" if metric.events == "fixes" else "change"
        return f"{subject} {'around it' if metric.mean_over or metric.of_file else 'of its own'}"
    if name == "SLOC" or (metric.family.startswith(_SIZE_FAMILIES) and not name.startswith("File")):
        return "size"
    return "complexity" if "Cyclomatic" in name or "Cognitive" in name else metric.label


def one_per_theme(contributions: Iterable[Contribution]) -> list[Contribution]:
    """Keeps only the first of each group of metrics that say the same thing, such as size. For size it prefers SLOC."""
    themes: dict[str, Contribution] = {}
    for each in contributions:
        if _theme(each.metric) not in themes or each.metric == "SLOC":
            themes[_theme(each.metric)] = each
    return list(themes.values())


def _without_repeats(reasons: list[Reason]) -> list[Reason]:
    facts = [reason.fact for reason in reasons if isinstance(reason.fact, Activity)]
    return [reason for reason in reasons if not any(_implies(fact, reason.fact) for fact in facts)]


def _implies(fact: Activity, other: Activity | MetricLocation | None) -> bool:
    """Tells whether `other` adds nothing to `fact`: a fix is also a change, and a row's change is also its file's."""
    if not isinstance(other, Activity) or (other.amount, other.latest.id) != (fact.amount, fact.latest.id):
        return False
    if fact.amount > 1 and fact.months != other.months:
        return False
    is_wider_kind = fact.kind in ("fixes", "creation") and other.kind == "edits"
    is_wider_place = (fact.whose, other.whose) in (("own", "file"), ("own", "folder"), ("file", "folder"))
    is_same_kind, is_same_place = fact.kind == other.kind, fact.whose == other.whose
    return (is_wider_kind and is_same_place) or (is_wider_place and (is_wider_kind or is_same_kind))
