"""Lists the lines of code or the commits that make up one row's value of a metric, for `faultrank explain`."""

from difflib import get_close_matches
from typing import NamedTuple

import pandas as pd

from extractor.entities import FREE_FUNCTIONS, Entity, Member, class_entity, members
from extractor.history.entity_history import recency_weight
from extractor.levels import Level
from extractor.linking.system import Class
from extractor.metrics import Metric, Needs
from extractor.metrics.evidence import evidence_for
from extractor.metrics.scope import of_class, of_free_functions, of_function
from extractor.names import simple_name
from extractor.places import Place
from extractor.snapshot import Snapshot
from extractor.snapshot.histories import histories_for
from extractor.snapshot.tables import metrics_table
from faultrank.errors import InputError
from faultrank.labels.log import FaultLog
from faultrank.levels import TRAITS
from faultrank.reasons.activity import ActivityFinder
from predictor.tables.table import PLURAL

_CHOICES_NAMED = 5


class Breakdown(NamedTuple):
    """A metric's value for one row, and a table of the lines or commits that it counts."""

    value: float
    items: pd.DataFrame


def find_member(snapshot: Snapshot, level: Level, name: str) -> Member:
    """Returns the class, method or file with this name, or raises an InputError that suggests others.

    The name may be the full name or its end. If several share a name, FILE:NAME or FILE:LINE chooses one.
    """
    has_names = TRAITS[level].is_inside_file
    named = [each for each in members(snapshot.system, level, ranked=True) if each.code or not has_names]
    if level == "class":
        free = (file for file in snapshot.system.files if of_free_functions(snapshot.system, file))
        named += [Member(class_entity(None, file), file, None) for file in free]

    def spellings(member: Member) -> tuple[str, ...]:
        entity = member.entity
        if not has_names:
            return (entity.file,)
        if not entity.name:
            return FREE_FUNCTIONS, f"{entity.file}:{FREE_FUNCTIONS}", f"{entity.file}:{FREE_FUNCTIONS}"
        return full_name(entity), f"{entity.file}:{entity.name}", f"{entity.file}:{entity.line}"

    name = name.replace("\\", "/")
    endings = tuple(f"{separator}{name}" for separator in (".", "::", "/"))
    found = [each for each in named if name in spellings(each)]
    found = found or [each for each in named if any(spelt.endswith(endings) for spelt in spellings(each))]
    if len(found) == 1:
        return found[0]
    if found:
        choices = max(zip(*map(spellings, found), strict=True), key=lambda names: len(set(names)))
        listed = ", ".join(choices[:_CHOICES_NAMED])
        raise InputError(f"{len(found)} {PLURAL[level]} are called {name}: pass one of {listed}")
    close = get_close_matches(name, {simple_name(each.entity.name) or each.entity.file for each in named})
    hint = f"did you mean {' or '.join(close)}?" if close else "if it is test or generated code, add --all"
    raise InputError(f"no measured {level} is called {name}: {hint}")


def full_name(entity: Entity) -> str:
    """Returns a method's name with its class, a class's name, or a file's path."""
    if entity.level == "class" and not entity.name:
        return f"{entity.file}:{FREE_FUNCTIONS}"
    owner = entity.parent.name if entity.level == "method" and entity.parent else ""
    return f"{owner}{'::' if '::' in owner else '.'}{entity.name}" if owner else entity.name or entity.file


def lines_counted_in(snapshot: Snapshot, member: Member, metric: Metric) -> Breakdown:
    """Returns a code metric's value for a class or method, with the lines that it counts.

    Raises InputError if the metric needs resolved names and the code was not compiled.
    """
    code, system = member.code, snapshot.system
    if code is None:
        scope = of_free_functions(system, member.file)
        assert scope is not None
    else:
        scope = of_class(system, code) if isinstance(code, Class) else of_function(system, code)
    if metric.needs is Needs.LINKS and not scope.is_linked:
        name = member.entity.name or full_name(member.entity)
        raise InputError(
            f"{name} has no {metric.name}, because it is not compiled with these settings: define the macros of "
            "its #if with -D"
        )
    return Breakdown(metric.compute(scope), pd.DataFrame(evidence_for(metric, scope), columns=list(Place._fields)))


def commits_counted_in(snapshot: Snapshot, log: FaultLog, entity: Entity, metric: Metric) -> Breakdown:
    """Returns a history metric's value for an entity, with the commits that it counts, the latest first.

    Each commit has the amount that it adds (lines, or 1 for a fix or a commit), and a weight that falls with its age.
    """
    level, faults, now = entity.level, log.real_faults, snapshot.required_history.now
    values = metrics_table(snapshot, level, [metric.name], faults, free_functions=True)[metric.name]
    traced = TRAITS[level].file_history_at if metric.of_file else level
    histories = {traced: histories_for(snapshot, traced, [metric], faults)}
    activities = ActivityFinder(snapshot, level, [[entity]], histories)
    found = activities.events(0, metric.events or "commits", activities.whose(metric))
    is_recent = metric.needs is Needs.RECENT_HISTORY
    rows = [
        (
            commit.id,
            commit.date.isoformat(),
            amount,
            recency_weight(now, commit.time) if is_recent else 1,
            summary or commit.subject,
        )
        for _, commit, amount, summary, _ in sorted(found, key=lambda each: -each.commit.time)
    ]
    value = values.iloc[snapshot.entities(level, free_functions=True).index(entity)]
    return Breakdown(float(value), pd.DataFrame(rows, columns=["commit", "date", "amount", "weight", "summary"]))
