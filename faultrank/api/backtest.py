"""`faultrank.backtest`: tests the default ranking on the repository's own past."""

from typing import Unpack

from extractor.levels import Level
from extractor.snapshot.opening import with_history
from faultrank.api.frames import as_frame
from faultrank.api.options import AnyPath, TreeOptions, check_choice, last_day, snapshot_of
from faultrank.errors import InputError, input_errors
from faultrank.labels.sources import Exports, fault_log, open_source
from faultrank.learning.backtest import earlier_rankings
from predictor.evaluation.backtest import Backtest, evaluate, top_fifth_note
from predictor.evaluation.effort_aware import PlanBacktest
from predictor.tables.table import PLURAL, TableSource
from predictor.targets import TargetName, target_named

DATES = 4


@input_errors()
def run_backtest(
    path: AnyPath,
    *,
    level: Level = "file",
    faults: TableSource | None = None,
    issues: Exports | None = None,
    target: TargetName = "any",
    dates: int = DATES,
    **options: Unpack[TreeOptions],
) -> Backtest:
    """Ranks the tree at up to `dates` earlier dates, and scores each ranking against the fixes that followed.

    There is a row for each way of ranking and each date. Rows with the date "all" are the means. `plan_twentieth` and
    `plan_fifth` score the reading plan, and `attrs` hold the conclusions.

    `faults` is a reviewed list from `faultrank faults`, and `issues` is a tracker's export. Either replaces the fixes
    found in commit messages. With `target="mandelbug"`, the ranking for all faults is one more baseline.
    """
    check_choice(level, Level)
    wanted = target_named(target)
    if dates < 1:
        raise InputError("a backtest needs at least one date")
    fault_source = open_source(issues, faults, wanted)
    with snapshot_of(path, options) as snapshot:
        snapshot = with_history(snapshot)
        history = snapshot.required_history
        log = fault_log(snapshot, fault_source, wanted, until=last_day(snapshot, options))
        log.check_dated("backtest")
        periods = earlier_rankings(snapshot, log, level, dates)
    notes = [*history.notes, *(log.notes or ["Faults are the commits whose messages describe a fix."])]
    notes += periods.notes
    if periods.stopped_because:
        notes.append(f"The backtest stops early, because {periods.stopped_because}.")
    if wanted.needs_types and periods.level != "module" and len(periods.modules[0].names) > 1:
        notes.append(top_fifth_note(periods.modules))
    plan = PlanBacktest(periods.readings[::-1]) if periods.readings else None
    return evaluate(str(path), PLURAL[periods.level], periods.rows[::-1], notes, plan)


backtest = as_frame("backtest", run_backtest, Backtest.frame)
