"""Finds faults in the git log alone: the fix commits, with types suggested by their messages and diffs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from extractor.history.commits import Fault, History
from extractor.history.fixes.constructs import constructs_changed
from extractor.history.fixes.recognition import fix_faults
from faultrank.labels.log import FaultLog
from predictor.targets import Target
from predictor.trackers.cues import diff_cue
from predictor.trackers.suggest import classify_fix

_RARE = 0.05  # in a project with informative messages, 20% to 50% of the commits are fixes
_FEWEST_COMMITS = 10
_CIRCULAR_LABELS = (
    "Mandelbugs are suggested from fix commits' messages and diffs. The diff rules look for the same locks and waits "
    "that the model counts, so the model looks better on these labels than it is. For better labels, give --issues, "
    "or a reviewed list as --faults."
)


def from_commits(history: History | None, target: Target, typed: bool) -> FaultLog:
    """Returns a FaultLog of the commits whose messages describe a fix.

    Suggesting types means reading the diff of every fix, so types stay unknown unless `typed` is true. With no history,
    the log is empty.
    """
    if history is None:
        return FaultLog([], target)
    fixes = fix_faults(history)
    warnings = _few_fixes_warning(history, fixes)
    notes = [*warnings, *([_CIRCULAR_LABELS] if target.needs_types else [])]
    return FaultLog(list(_with_types(history, fixes)) if typed else fixes, target, notes=notes, warnings=warnings)


def _few_fixes_warning(history: History, fixes: Sequence[Fault]) -> list[str]:
    edits = sum(bool(commit.edits) for commit in history.possible_fixes)
    if edits < _FEWEST_COMMITS or len(fixes) >= _RARE * edits:
        return []
    return [
        f"Hardly any commit message is recognised as a fix: {len(fixes):,} of {edits:,}. The messages may give only a "
        "tracker's key, say too little, or be in a language whose words for a fix are not known. Give the tracker's "
        "export as --issues, or a list of faults as --faults, to a command that takes them."
    ]


def _with_types(history: History, fixes: Sequence[Fault]) -> Iterator[Fault]:
    for fix, constructs in zip(fixes, constructs_changed(history, fixes), strict=True):
        if fix.type == "NOC":
            yield replace(fix, evidence=f"suggested NOC: {fix.evidence}")
        else:
            message = fix.commits[0].message
            text = message if fix.summary == fix.commits[0].subject else f"{fix.summary}\n{message}"  # a merge's title
            verdict = classify_fix(text, [diff_cue(*each) for each in constructs])
            yield replace(fix, type=verdict.type, evidence=f"{verdict.evidence}; {fix.evidence}")
