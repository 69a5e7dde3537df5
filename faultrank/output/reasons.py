"""Turns the reasons for a score into words."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from extractor.levels import Level
from extractor.names import counted, simple_name
from extractor.running.memory import collector_paused
from faultrank.commit_names import fix_name, short_id
from faultrank.levels import TRAITS
from faultrank.output.terminal import printable
from faultrank.output.wording import describe_constructs, metric_labels
from faultrank.ranking.ranking import Ranking
from faultrank.reasons.reason import Activity, MetricLocation, Reason, RowReasons
from predictor.ranking.explanations import Members
from predictor.tables.columns import listed
from predictor.tables.table import PLURAL

_NOTHING = "no metric stands out"
_PARTLY_MEASURED = "only partly measured, so its score is less certain"
_STANDS_OUT = 0.1  # "(top N%)" is added to a count only up to this share
_FLAG_VERBS = ("has ", "is ", "imports ")
_SPANS = {3: "the last 3 months", 12: "the last year"}
_SUBJECTS = {
    "own": "",
    "file": "its file was ",
    "folder": "its folder was ",
    "used": "code that it uses was ",
    "named": "code that it refers to was ",
}
# Plain phrases for the metrics whose labels are technical terms.
_SENTENCES = {
    "MaxNesting": "nested {} levels deep",
    "CountOutput": "calls or writes roughly {} other methods and fields",
    "CountCalledNames": "calls roughly {} different methods",
    "CountInput": "has {} inputs, counting callers, parameters and fields read",
    "HalsteadVocabulary": "uses {} different names and operators",
    "HalsteadDistinctOperands": "uses {} different names and values",
    "Cyclomatic": "has {} paths to test",
    "Cognitive": "cognitive complexity {}",
    "SumCognitive": "cognitive complexity {}",
}
_SENTENCES_FOR_ONE = {"MaxNesting": "nested 1 level deep", "CountCalledNames": "calls 1 method"}
_WHERE_ALIKE = {"CountAlike": "", "CountAlikeInFile": " in its file"}


def describe_reasons(
    ranking: Ranking, level: Level | None, rows: Iterable[RowReasons], with_checking: bool = True
) -> list[str]:
    """Returns one line of reasons for each row. `with_checking` adds how best to check a row for Mandelbugs."""
    return list(map("; ".join, reason_phrases(ranking, level, rows, with_checking)))


@collector_paused()
def reason_phrases(
    ranking: Ranking, level: Level | None, rows: Iterable[RowReasons], with_checking: bool
) -> list[list[str]]:
    """Returns each row's reasons as a list with a phrase for each, where `describe_reasons` gives one line.

    With `with_checking`, a row may get a last phrase that says how to check it for Mandelbugs.
    """
    return list(map(_Wording(ranking, level, metric_labels(ranking), with_checking).all_phrases, rows))


@dataclass(frozen=True)
class _Wording:
    ranking: Ranking
    level: Level | None
    labels: Mapping[str, str]
    with_checking: bool

    def all_phrases(self, row: RowReasons) -> list[str]:
        why = row.explanation
        where = "" if self.level == "module" else " in its module"
        reported = [f"{counted(why.reports, self.ranking.target.report)} reported{where}"] if why.reports else []
        rules = ", ".join(dict.fromkeys(finding.rule.name for finding in row.hazards))
        hazards = [f"{counted(len(row.hazards), 'hazard')} ({rules})"] if row.hazards else []
        return [*hazards, *reported, *self._phrases(row)] or [_NOTHING]

    def _phrases(self, row: RowReasons) -> list[str]:
        why = row.explanation
        if why.is_empty:
            return ["has no code"]
        own = self._own_phrases(row)
        if why.parse_problem is not None:
            cause = f" ({why.parse_problem})" if why.parse_problem else ""
            own.insert(0, f"could not be parsed{cause}, so its missing metrics are estimated")
        elif why.estimated and not why.constructs:
            # A table's columns are the user's own words; a tree's metrics are not.
            gaps = (
                _PARTLY_MEASURED
                if self.ranking.tree
                else f"missing values were estimated: {listed(why.estimated, most=2)}"
            )
            own = [*(own or [_NOTHING]), gaps]
        if why.members:
            own = self._member_phrases(why.members, own, row.top_member)
        if not why.constructs:
            return own
        found, checking = describe_constructs(why.constructs)
        return list(filter(None, [found, *own, f"check by {checking}" if checking and self.with_checking else ""]))

    def _own_phrases(self, row: RowReasons) -> list[str]:
        level, labels = self.ranking.choice.measured.level, self.labels
        if row.explanation.members:
            if level and TRAITS[level].is_inside_file:  # the module also has lines outside these
                labels = {**labels, "SLOC": f"lines of code in its {PLURAL[level]}"}
            level = "module"
        return list(dict.fromkeys(describe_reason(reason, labels, level) for reason in row.reasons))

    def _member_phrases(self, members: Members, own: list[str], top_member: RowReasons | None) -> list[str]:
        """Adds the names of the riskiest members of a file or module, and the reasons of the first if it has none."""
        if not members.count:
            return ["declares no class or function"]
        leaders = _describe_top_members(members)
        if top_member is None:
            return [*own, leaders] if leaders else own
        theirs = self._phrases(top_member)
        if not TRAITS[members.level].is_inside_file and members.count > 1:
            return [leaders, *([f"in the first of them: {'; '.join(theirs)}"] if theirs else [])]
        return [f"{leaders}: {'; '.join(theirs) or _NOTHING}"] if leaders else theirs


def describe_reason(reason: Reason, labels: Mapping[str, str], level: Level | None = None) -> str:
    """Returns one reason as a phrase, such as "120 lines of code (top 2%)". `labels` has each metric's plain name."""
    fact, label = reason.fact, labels.get(reason.metric)
    value = f"{reason.value:,.0f}" if abs(reason.value) >= 10 else f"{reason.value:.2g}"
    if isinstance(fact, Activity):
        return _describe_activity(fact) + _comparison(reason, level, _STANDS_OUT)
    if reason.metric in _WHERE_ALIKE:
        return _describe_alike(reason)
    comparison = _comparison(reason, level, _STANDS_OUT if fact or reason.metric in _SENTENCES else 1)
    if label is None:
        return f"{reason.metric} {value}{comparison}"
    if label.startswith(_FLAG_VERBS) and reason.value == 1:
        return label
    if reason.metric in _SENTENCES and reason.is_high and reason.value > 1:
        words = _SENTENCES[reason.metric].format(value)
    elif reason.metric in _SENTENCES_FOR_ONE and reason.value == 1:
        words = _SENTENCES_FOR_ONE[reason.metric]
    else:
        words = f"{value} {label}" if _is_plural(label) and value != "1" and "." not in value else f"{label}: {value}"
    return (
        f"{words} at line {fact.line}{comparison}"
        if fact and reason.metric == "MaxNesting"
        else words + comparison + (_describe_location(fact, reason) if fact else "")
    )


def _describe_alike(reason: Reason) -> str:
    """The metric counts the method itself, and a low count raises the score."""
    others, where = round(reason.value) - 1, _WHERE_ALIKE[reason.metric]
    if others < 1:
        return f"not boilerplate: no other method{where} has the same structure"
    methods = f"{counted(others, 'other method')}{where} {'has' if others == 1 else 'have'} the same structure"
    return methods if reason.is_high else f"only {methods}"


def _describe_activity(done: Activity) -> str:
    months = done.months
    span = "in the whole history" if months is None else f"in {_SPANS.get(months) or f'the last {months // 12} years'}"
    subject, latest = _SUBJECTS[done.whose], done.latest
    is_fix = done.kind == "fixes"
    commit = fix_name(latest.id, printable(latest.subject)) if is_fix else f"commit {short_id(latest.id)}"
    if done.kind == "changed lines":
        whose = "" if done.whose == "own" else f" of its {done.whose}"
        return f"{counted(done.amount, 'line')}{whose} changed {span}"
    if done.kind == "new lines":
        return f"{done.amount:,} of its lines {'was' if done.amount == 1 else 'were'} written {span}, last by {commit}"
    verb = "fixed" if done.kind == "fixes" else "written" if done.is_creation else "changed"
    if done.amount == 1:
        return f"{subject}{verb} {_ago(done.age)} by {commit}"
    if done.kind == "fixes":
        times = "twice" if done.amount == 2 else f"{done.amount:,} times"
    else:
        times = f"by {done.amount:,} commits"
    is_worth_reading = done.whose in ("own", "file") and done.kind == "fixes"
    return f"{subject}{verb} {times} {span}{f', last by {commit}' if is_worth_reading else ''}"


def _ago(years: float) -> str:
    months = round(12 * years)
    return (
        "in the last month"
        if months < 1
        else f"{counted(months, 'month') if months < 24 else f'{years:.0f} years'} ago"
    )


def _describe_location(location: MetricLocation, reason: Reason) -> str:
    if location.method:
        part = f"{location.value:,} of it " if location.value < reason.value else ""
        return f", {part}in {location.method} at line {location.line}"
    return f"{'' if reason.value == 1 else ', the first'} at line {location.line}"


def _comparison(reason: Reason, level: Level | None, widest: float) -> str:
    """Returns how the row compares with its siblings or with all rows, such as " (top 2%)", or ""."""
    if reason.is_most_of_siblings:
        group = TRAITS[level or "file"].sibling_group
        return f" (the most in its {group})" if group else " (the most of any module)"
    if reason.share is None or reason.share > widest:
        return ""
    return f" ({'top' if reason.is_high else 'among the lowest'} {math.ceil(round(100 * reason.share, 6))}%)"


def _describe_top_members(members: Members) -> str:
    if TRAITS[members.level].is_inside_file:
        many = f"{members.count:,} {PLURAL[members.level]}"
        return f"{many}, of which the riskiest is {simple_name(members.leaders[0].name)}" if members.count > 1 else ""
    if members.count == 1:
        return f"its only file is {PurePosixPath(members.leaders[0].name).name}"
    shares = (f"{PurePosixPath(each.name).name} ({each.share:.0%})" for each in members.leaders)
    return f"{members.count:,} files, with most risk in {', '.join(shares)}"


def _is_plural(label: str) -> bool:
    """Tells whether a number can stand before the label: it can before "lines of code", but not before "complexity"."""
    head = re.split(" (?:in|of|per) ", label)[0]
    return any(word.endswith("s") for word in head.split())
