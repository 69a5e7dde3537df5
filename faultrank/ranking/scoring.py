"""Makes a Ranking with a chosen model: scores the rows of the model's level, and adds them up to files and modules."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from datetime import date

import pandas as pd
from msgspec import structs

from extractor.entities import Entity, module_entity
from extractor.levels import Level
from extractor.measure import Binding
from extractor.snapshot import Snapshot
from extractor.snapshot.tables import metrics_table
from faultrank.errors import InputError
from faultrank.labels.from_list import has_earlier_faults
from faultrank.learning.choice import ModelChoice, history_features
from faultrank.ranking.ranking import Ranking, SummaryNotes, TreeSummary
from faultrank.ranking.tree_ranking import TreeRanking
from faultrank.reasons.builder import ReasonBuilder, is_additive, reason_builders
from faultrank.reasons.constructs import CONSTRUCT_METRICS, constructs_of
from predictor.evaluation.known_faults import LEAKAGE_NOTE, known_fault_notes
from predictor.models.scoring import ScoredTable, score
from predictor.ranking.explanations import scored_rows
from predictor.ranking.order import Order, in_order
from predictor.ranking.roll_up import Tables, roll_up
from predictor.tables.table import LEVELS, PLURAL, Table, measured_table
from predictor.targets import MANDELBUG, Target, target_named


def rank_table(choice: ModelChoice, level: Level | None, target: Target, order: Order) -> Ranking:
    """Ranks the rows of a table of metrics, and the files and modules that they add up to.

    Raises InputError if they cannot be added up to `level`.
    """
    table = choice.measured
    scored = score(choice.model, table)
    rows = scored_rows(scored, table)
    notes = SummaryNotes([], choice.notes, _known_fault_notes(choice, rows, table), [])
    tables = roll_up(rows, table)
    if level and level not in tables:
        raise InputError(
            f"the rows of {table.source} are {PLURAL[table.level]}, which cannot be added up to {PLURAL[level]}: "
            "leave out --level"
        )
    return Ranking(
        source=table.source,
        level=level or table.level,
        tables=_ordered(tables, order),
        order=order,
        target=target,
        choice=choice,
        scored=scored,
        notes=notes,
    )


def rank_tree(
    source: str,
    snapshot: Snapshot,
    choice: ModelChoice,
    level: Level,
    asked: Target,
    order: Order = "risk",
    until: date | None = None,
) -> TreeRanking:
    """Ranks a source tree with the chosen model. The snapshot must still be open.

    If a tracker's reports name only components, those up to `until` raise or lower the scores of each module. `asked`
    is the user's target, which a model for Mandelbugs overrides.
    """
    snapshot.run.begin("Ranking")
    snapshot = snapshot.with_binding(choice.binding)
    fitted_for = target_named(choice.model.target)
    target = fitted_for if fitted_for.needs_types else asked
    scored = score(choice.model, choice.measured)
    rows = scored_rows(scored, choice.measured, without=CONSTRUCT_METRICS if target is MANDELBUG else ())
    rows, reported, notes = _reweighted(rows, choice, target, until)
    tables = roll_up(rows, choice.measured, _levels_above(snapshot, choice.measured.level or "file"))
    builders = reason_builders(snapshot, choice, scored)
    if "module" in builders:
        _explain_modules(tables["module"], builders["module"], scored, rows)
    entities = {name: _entities(snapshot, name or "file", each) for name, each in tables.items()}
    for name, each in tables.items():
        if target is MANDELBUG and name:
            _annotate(each, "constructs", constructs_of(entities[name], snapshot.with_binding(Binding.ALL), name))
        if reported:
            _annotate(each, "reports", [reported[module] for module in each["module"]])
    if reported:  # the scores are no longer probabilities
        choice = replace(choice, model=structs.replace(choice.model, probability=False, expected_within=None))
    if fitted_for is not target:
        notes.append(f"The model was not fitted for --target {target.name}: leave out --model to use one that was.")
    if _counts_the_listed_fixes(snapshot, choice, until):
        notes.append(LEAKAGE_NOTE)
    elif choice.unseen:
        notes += _known_fault_notes(choice, tables[level], measured_table(tables[level], source))
    unconfirmed = choice.log.unconfirmed_notes if choice.log and snapshot.history else []
    details = [*_measuring_details(snapshot), *unconfirmed]
    summary = SummaryNotes(snapshot.system.notes, [*choice.notes, *unconfirmed], notes, details)
    tables = {
        name: each.assign(entity=pd.Series(entities[name], each.index, dtype=object)) for name, each in tables.items()
    }
    return TreeRanking(
        source=source,
        level=level,
        tables=_ordered(tables, order),
        order=order,
        target=target,
        choice=choice,
        scored=scored,
        notes=summary,
        tree=_tree_summary(snapshot, reasons_use_history=any(each.activities for each in builders.values())),
        snapshot=snapshot,
        reason_builders=builders,
    )


def _measuring_details(snapshot: Snapshot) -> list[str]:
    """Returns the notes that say how the code was measured, and not what is missing from the tree or the settings."""
    warnings = {*snapshot.tree.notes, *snapshot.system.warnings}
    return [note for note in snapshot.system.notes if note not in warnings]


def _entities(snapshot: Snapshot, level: Level, rows: pd.DataFrame) -> list[Entity]:
    """Returns the Entity of each row, while the rows are still in the order in which they were measured."""
    if level == "module":
        return list(map(module_entity, rows["module"]))
    return snapshot.entities(level, free_functions=True)


def _tree_summary(snapshot: Snapshot, reasons_use_history: bool) -> TreeSummary:
    tree, history = snapshot.tree, snapshot.history
    return TreeSummary(
        path=tree.path,
        is_commit=bool(tree.commit),
        head=history.head if history else None,
        reasons_count_from=history.now if history and reasons_use_history else None,
        not_fully_parsed=[file.facts for file in snapshot.system.files if file.facts.parse != "ok"],
        left_out=tree.left_out,
        gaps=tree.gaps,
    )


def _known_fault_notes(choice: ModelChoice, rows: pd.DataFrame, table: Table) -> list[str]:
    if not choice.unseen:
        return []
    return known_fault_notes(
        choice.model, rows, table, choice.unseen, uses_history=bool(history_features(choice.model))
    )


def _counts_the_listed_fixes(snapshot: Snapshot, choice: ModelChoice, until: date | None) -> bool:
    """Tells whether the model's history metrics already count the faults that it would be tested on.

    Faults with no date or commit are taken to be later ones only if the user has gone back in time with --rev.
    """
    if not (choice.unseen and history_features(choice.model)):
        return False
    return has_earlier_faults(snapshot.required_history, choice.unseen, undated_are_later=until is not None)


def _explain_modules(modules: pd.DataFrame, builder: ReasonBuilder, scored: ScoredTable, rows: pd.DataFrame) -> None:
    """Gives each module the metrics that raised the scores of its rows, with each row weighted by its score."""
    metrics = [name for name in scored.values if is_additive(str(name))]
    if not metrics:
        return
    groups, weights = rows["module"].to_numpy(), rows["score"].to_numpy()
    totals = pd.Series(weights).groupby(groups).sum()
    parts = scored.parts[metrics].mul(weights, axis=0).groupby(groups).sum().div(totals.where(totals > 0, 1), axis=0)
    raised = ScoredTable(totals, scored.values[metrics].groupby(groups).sum(), parts).contributions()
    positions = [builder.position_of_module(name) for name in modules["module"]]
    _annotate(modules, "position", positions)
    _annotate(modules, "contributions", [() if at is None else raised[at] for at in positions])


def _reweighted(
    rows: pd.DataFrame, choice: ModelChoice, target: Target, until: date | None
) -> tuple[pd.DataFrame, Counter[str], list[str]]:
    """Returns the rows with scores adjusted by each module's reports, the count of those reports, and a note."""
    reports = choice.log.module_faults(set(rows["module"]), target) if choice.log else None
    if reports is None:
        return rows, Counter(), []
    counts = reports.counts(until=until)
    note = (
        f"Scores were then raised in modules with more {target.report}s reported than the model expects, and lowered "
        "in those with fewer. They give the order of the rows, but are no longer probabilities."
        if counts
        else f"No {target.report} has a module{f' and a date up to {until}' if until else ''}, so the tracker's "
        "export changes no score."
    )
    return rows.assign(score=reports.reweighted(rows["score"], rows["module"], until)), counts, [note]


def _levels_above(snapshot: Snapshot, level: Level) -> dict[Level, pd.DataFrame]:
    above = LEVELS[LEVELS.index(level) + 1 :]
    return {each: metrics_table(snapshot, each, ["SLOC"]) for each in above if each != "class"}


def _annotate(rows: pd.DataFrame, field: str, values: Collection[object]) -> None:
    """Sets one field of each row's Explanation."""
    pairs = zip(rows["reasons"], values, strict=True)
    rows["reasons"] = pd.Series(
        [structs.replace(own, **{field: value}) for own, value in pairs], rows.index, dtype=object
    )


def _ordered(tables: Tables, order: Order) -> Tables:
    return {level: in_order(rows, order, level) for level, rows in tables.items()}
