"""Faults from the git log alone: the fix commits, typed by their messages and diffs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from extractor.history.commits import Fault, History
from extractor.history.fixes.constructs import constructs_changed
from extractor.history.fixes.recognition import fix_faults
from faultrank.labels.log import FaultLog
from predictor.targets import Target
from predictor.trackers.cues import diff_cue
from predictor.trackers.suggest import classify_fix

_RARE = 0.05  # where messages tell, a fifth to a half of the commits are fixes
_FEWEST_COMMITS = 10
_FLATTERING = (
    "Mandelbugs are suggested from fix commits' messages and diffs. The diff rules look for the same locks and waits "
    "that the model counts, so these labels flatter it; --issues, or a reviewed list as --faults, is a better guide."
)


def from_commits(history: History | None, target: Target, typed: bool) -> FaultLog:
    """Types need every fix's diff, so they are left unknown unless `typed`."""
    if history is None:
        return FaultLog([], target)
    fixes = fix_faults(history)
    doubt = _few_recognised(history, fixes)
    notes = [*doubt, *([_FLATTERING] if target.needs_types else [])]
    return FaultLog(list(_typed(history, fixes)) if typed else fixes, target, notes=notes, warnings=doubt)


def _few_recognised(history: History, fixes: Sequence[Fault]) -> list[str]:
    edits = sum(bool(commit.edits) for commit in history.counted)
    if edits < _FEWEST_COMMITS or len(fixes) >= _RARE * edits:
        return []
    return [
        f"Hardly any commit message is recognised as a fix: {len(fixes):,} of {edits:,}. The messages may give only a "
        "tracker's key, say too little, or be in a language whose words for a fix are not known. Give the tracker's "
        "export as --issues, or a list of faults as --faults, to a command that takes them."
    ]


def _typed(history: History, fixes: Sequence[Fault]) -> Iterator[Fault]:
    for fix, constructs in zip(fixes, constructs_changed(history, fixes), strict=True):
        if fix.type == "NOC":
            yield replace(fix, evidence=f"suggested NOC: {fix.evidence}")
        else:
            message = fix.commits[0].message
            text = message if fix.summary == fix.commits[0].subject else f"{fix.summary}\n{message}"  # a merge's title
            verdict = classify_fix(text, [diff_cue(*each) for each in constructs])
            yield replace(fix, type=verdict.type, evidence=f"{verdict.evidence}; {fix.evidence}")
