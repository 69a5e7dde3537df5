"""Chooses the findings that a reading plan shows for one method."""

from collections.abc import Sequence

from extractor.entities import Entity
from extractor.facts import FunctionFacts
from extractor.history.entity_history import EntityHistory
from faultrank.rules.catalogue import rules_of_kind
from faultrank.rules.methods.base import Method, MethodRule, Topic
from faultrank.rules.rule import Finding

_MOST_FINDINGS = 2
_NO_CODE = FunctionFacts(name="", owner="", member="", line=0, first_line=0, last_line=0)


def checks_for(
    entity: Entity,
    facts: FunctionFacts | None,
    history: EntityHistory | None,
    hazards: Sequence[Finding],
    for_mandelbugs: bool,
) -> list[Finding]:
    """Returns the findings to show for one method of a plan: all its hazards, and other findings up to a total of two.

    `facts` is None if the row stands for a file that could not be parsed. With `for_mandelbugs`, rules that do not suit
    Mandelbugs are skipped.
    """
    method = Method(entity, facts, history) if facts else Method(entity, _NO_CODE, None, is_parsed=False)
    return [*hazards, *_first_findings(method, for_mandelbugs)][: max(len(hazards), _MOST_FINDINGS)]


def _first_findings(method: Method, for_mandelbugs: bool) -> list[Finding]:
    """Returns the first finding of each rule in order of priority, skipping a rule whose topic is already covered."""
    findings: list[Finding] = []
    covered: set[Topic] = set()
    for rule in rules_of_kind(MethodRule):
        is_unsuited = for_mandelbugs and not rule.suits_mandelbugs
        if is_unsuited or covered.intersection(rule.topics):
            continue
        if finding := next(rule.match(method), None):
            findings.append(finding)
            covered.update(rule.topics)
            if len(findings) == _MOST_FINDINGS:
                break
    return findings
