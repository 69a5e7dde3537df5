"""Faults from the git log alone: the fix commits, typed by their messages and diffs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from extractor.history.commits import Fault, History
from extractor.history.constructs import constructs_changed
from extractor.history.fixes import fix_faults
from faultrank.labels.log import FaultLog
from predictor.targets import Target
from predictor.trackers.cues import diff_cue
from predictor.trackers.suggest import verdict_on_fix

_FLATTERING = (
    "Mandelbugs are suggested from fix commits' messages and diffs. The diff rules look for the same locks and waits "
    "that the model counts, so these labels flatter it; --issues, or a reviewed list as --faults, is a better guide."
)


def from_commits(history: History | None, target: Target, typed: bool) -> FaultLog:
    """Types need every fix's diff, so they are left unknown unless `typed`."""
    if history is None:
        return FaultLog("commits", [], target)
    fixes = fix_faults(history.commits)
    notes = [_FLATTERING] if target.needs_types else []
    return FaultLog("commits", list(_typed(history, fixes)) if typed else fixes, target, notes=notes)


def _typed(history: History, fixes: Sequence[Fault]) -> Iterator[Fault]:
    for fix, constructs in zip(fixes, constructs_changed(history, fixes), strict=True):
        if fix.type == "NOC":
            yield replace(fix, evidence=f"suggested NOC: {fix.evidence}")
        else:
            verdict = verdict_on_fix(fix.commits[0].message, [diff_cue(*each) for each in constructs])
            yield replace(fix, type=verdict.type, evidence=f"{verdict.evidence}; {fix.evidence}")
