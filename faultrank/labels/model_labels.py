"""Decides how the known faults serve a model: to fit it, to test it, or only to count earlier fixes."""

from dataclasses import dataclass
from datetime import date

from extractor.levels import Level
from extractor.snapshot import Snapshot
from faultrank.labels.log import FaultLog
from faultrank.labels.sources import FaultSource, fault_log
from predictor.tables.fault_lists import FaultList
from predictor.targets import ANY, Target

_NO_METHODS = "The list of faults names no commits, so it cannot be traced to methods: use one from `faultrank faults`."


@dataclass(frozen=True)
class Labels:
    """Says how a model may use the known faults: to count earlier fixes, to be fitted, or to be tested.

    It holds the log whose fixes the history metrics count, a flag for fitting to an earlier revision, and optional
    fault lists to fit to or to hold out.
    """

    log: FaultLog  # the fixes that the history metrics count
    fit_on_past: bool = (
        False  # whether to fit the model to an earlier revision, labelled with the later faults of `log`
    )
    fit_on_today: FaultList | None = None  # labels for today's rows, used if the past gives no fit
    held_out: FaultList | None = None  # faults that the model must not see, so that they can test it
    notes: tuple[str, ...] = ()


def ranking_log(
    snapshot: Snapshot, source: FaultSource, target: Target, until: date | None, *, is_model_given: bool
) -> FaultLog:
    """Returns the FaultLog for a ranking, with only the faults known on the day `until`.

    A model that the user gave learns nothing, so a fault list keeps its later faults, which are a fair test of it.
    """
    if is_model_given:
        return fault_log(snapshot, source, ANY, until=None if isinstance(source, FaultList) else until)
    return fault_log(snapshot, source, target, until=until)


def labels_for_model(snapshot: Snapshot, log: FaultLog, level: Level, *, is_model_given: bool) -> Labels:
    """Decides whether the faults of `log` are used to fit the model, to test it, or only to count earlier fixes.

    A model that the user gave is never fitted.
    """
    if is_model_given:
        # A fault list is the model's test, so the history metrics count the fixes in commit messages instead.
        return Labels(fault_log(snapshot) if log.fault_list else log, held_out=log.fault_list)
    if level != "method":
        return Labels(log, fit_on_past=not log.undated_faults, fit_on_today=log.fault_list)
    if log.undated_faults:  # names of files or classes do not say which methods were faulty
        return Labels(fault_log(snapshot, None, log.target), fit_on_past=True, notes=(_NO_METHODS,))
    return Labels(log, fit_on_past=True)
