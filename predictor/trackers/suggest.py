"""Suggests a fault's type from its report or commit message, by the steps in section IV.B of Carrozza et al."""

from collections.abc import Sequence

from grammars import load
from predictor.fault_types import Classification
from predictor.tables.sheets import fold
from predictor.trackers.cues import Cue, extract_prose, find_cues, find_phrase, has_too_few_words
from predictor.trackers.report import Report

_CUES_SHOWN = 5
_MIN_AGING_WEIGHT = 2  # more than a passing mention of memory


def classify_report(report: Report) -> Classification:
    """Returns the fault type that a report already has, or else one suggested from its fields and keywords."""
    if report.verdict:
        return report.verdict
    if reason := _not_a_bug_by_fields(report):
        return Classification("NOC", reason)
    summary, description = extract_prose(report.summary), extract_prose(report.description)
    if reason := _not_a_bug_by_summary(report, summary):
        return Classification("NOC", reason)
    cues = [*find_cues(summary, description), *_field_cues(report)]
    if mandelbug := _mandelbug(cues):
        return mandelbug
    if doubt := report.marks.get("not_reproduced") or report.marks.get("incomplete"):
        return Classification("UNK", doubt)
    return _bohrbug_or_unknown(cues, f"{summary} {description}")


def classify_fix(message: str, diff_cues: Sequence[Cue] = ()) -> Classification:
    """Suggests the fault type of a fix commit, from the keywords in its message and the cues in its diff."""
    subject, _, body = message.strip().partition("\n")
    subject, body = extract_prose(subject), extract_prose(body)
    cues = [*find_cues(subject, body), *diff_cues]
    return _mandelbug(cues) or _bohrbug_or_unknown(cues, f"{subject} {body}")


def may_be_a_bug(report: Report) -> bool:
    """Returns False if a person or the tracker's fields say that the report is not a bug. Its text is not read."""
    return report.verdict.type != "NOC" if report.verdict else not _not_a_bug_by_fields(report)


def _mandelbug(cues: Sequence[Cue]) -> Classification | None:
    """Returns a Mandelbug classification if the cues are strong enough, and otherwise None."""
    aging, other, simple = (sum(cue.weight for cue in cues if cue.type == kind) for kind in ("ARB", "NAM", "BOH"))
    # Weak signs of aging and of timing add up only in part, as they point to different causes.
    support = max(aging, other) + min(aging, other) / 2
    threshold = load("fault_types")["threshold"]
    # One strong cue outweighs all Bohrbug cues: a deadlock that a tester can repeat at will is still a Mandelbug.
    if support - simple < threshold and all(cue.weight < threshold for cue in cues if cue.type != "BOH"):
        return None
    kind = _kind_of_mandelbug(cues)
    return Classification(kind, _describe_cues([cue for cue in cues if cue.type != "BOH"], first=kind))


def _bohrbug_or_unknown(cues: Sequence[Cue], text: str) -> Classification:
    if simple := [cue for cue in cues if cue.type == "BOH"]:
        return Classification("BOH", _describe_cues(simple, first="BOH"))
    if has_too_few_words(text):
        return Classification("UNK", "too few words to tell")
    if cues:
        return Classification("BOH", f"weak signs only: {_describe_cues(cues, first='NAM')}")
    return Classification("BOH", "no sign of timing, ordering, environment or aging")


def _kind_of_mandelbug(cues: Sequence[Cue]) -> str:
    """Returns ARB or NAM, by the strongest cue and then by the sum. "Not repeatable" fits both, so it is ignored."""
    aging = [cue.weight for cue in cues if cue.type == "ARB"] or [0]
    other = [cue.weight for cue in cues if cue.type == "NAM" and cue.sign != "not repeatable"] or [0]
    return "ARB" if sum(aging) >= _MIN_AGING_WEIGHT and (max(aging), sum(aging)) >= (max(other), sum(other)) else "NAM"


def _not_a_bug_by_fields(report: Report) -> str | None:
    marks = report.marks
    if "duplicate" in marks:
        return f"duplicate of {report.duplicate_of}" if report.duplicate_of else marks["duplicate"]
    if "not_a_bug" in marks:
        return marks["not_a_bug"]
    # GitHub closes what nobody could reproduce as "not planned", and that may well be a bug.
    return None if "not_reproduced" in marks else marks.get("rejected")


def _not_a_bug_by_summary(report: Report, summary: str) -> str | None:
    reason = find_phrase("not_a_bug", summary)
    if not reason and "bug" not in report.marks:
        reason = find_phrase("not_a_bug_unless_filed_as_one", summary)
    # "Deadlock in the example from the docs" is a bug.
    strong = 2 * load("fault_types")["threshold"]
    return None if reason and any(cue.weight >= strong for cue in find_cues(summary, "")) else reason


def _field_cues(report: Report) -> list[Cue]:
    if known := load("trackers")["reproducibility"].get(fold(report.reproducibility)):
        kind, weight = known
        sign = "repeatable" if kind == "BOH" else "not repeatable"
        return [Cue(kind, sign, weight, f"Reproducibility is {report.reproducibility}")]
    if "not_reproduced" in report.marks:
        return [Cue("NAM", "not repeatable", 1, report.marks["not_reproduced"])]
    return []


def _describe_cues(cues: Sequence[Cue], first: str) -> str:
    """Returns the strongest cues by category, as in `timing (deadlock, hangs); ordering (during shutdown)`."""
    words: dict[str, list[str]] = {}
    for cue in sorted(cues, key=lambda cue: (cue.type != first, -cue.weight))[:_CUES_SHOWN]:
        words.setdefault(cue.sign, []).append(cue.words)
    return "; ".join(f"{sign} ({', '.join(found)})" for sign, found in words.items())
