"""Which commits mend a fault, judged by their messages. The words are in grammars/fixes.toml."""

import re
from collections.abc import Iterable
from functools import cache

from msgspec.structs import replace

import grammars
from extractor.history.commits import Commit, Fault

ID_LENGTH = 12

# What stands before a subject's first word: "ZOOKEEPER-12: ", "[core] ", "#12 - ", "server: ".
_TAGS = re.compile(r"(?:\W*(?:[A-Z]+[- ]\d+|\d+\b|\[[^]]*\]|[\w./-]+:))*\W*")
_CLAUSE_END = re.compile(r"[;\n]|\.(?:\s|$)|\b(?:and|also)\b")
# Past this, a clause gives the circumstances and no longer the thing that was fixed: "fix the parser for comments".
_CIRCUMSTANCE = re.compile(
    r"\b(?:when|while|if|after|before|so|because|that|which|by|with|of|for(?<!fix for))\b", re.IGNORECASE
)
_LONGEST_BODY = 3000  # characters; what follows is a log, a stack trace or a list of squashed commits


def fix_faults(commits: Iterable[Commit]) -> list[Fault]:
    """A fault for each fix. One that changes only comments or spacing is NOC, for a person to judge."""
    faults = []
    for commit in commits:
        if not commit.excluded_because and (words := fix_evidence(commit.message)):
            changes, evidence, kind = commit.edits, f'message says "{words}"', "UNK"
            if not any(change.changes_code for change in commit.changes):
                changes = [change for change in commit.changes if change.old_path and change.blob != change.old_blob]
                evidence, kind = f"{evidence}, but only comments or spacing changed", "NOC"
            if changes:
                fix = replace(commit, changes=changes)
                faults.append(Fault(commit.id[:ID_LENGTH], (fix,), evidence, commit.subject, kind))
    return faults


def fix_evidence(message: str) -> str | None:
    """The words that show this to be the message of a fix, if it is one."""
    subject, _, body = (
        _asides()
        .sub(" ", message[:_LONGEST_BODY].replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
        .strip()
        .partition("\n")
    )
    opening = _TAGS.sub("", subject, count=1)
    if _words("other_kinds").match(subject) or _words("other_kinds").match(opening):
        return None
    clauses = _CLAUSE_END.split(subject)
    earnest = [clause for clause in clauses if not _is_cosmetic(clause)]
    is_new_work = _words("new_work").match(opening)
    if found := _first("mending", earnest) or (not is_new_work and _first("failures", [subject])):
        return found
    if is_new_work or len(earnest) < len(clauses):
        return None
    remarks = [clause for clause in _CLAUSE_END.split(body) if not _is_cosmetic(clause)]
    return _first("symptoms", earnest) or _first("mending", remarks) or _first("failures", remarks)


def _is_cosmetic(clause: str) -> bool:
    return _words("cosmetic").search(_CIRCUMSTANCE.split(clause, maxsplit=1)[0]) is not None


def _first(kind: str, clauses: list[str]) -> str | None:
    return next((found[0] for clause in clauses if (found := _words(kind).search(clause))), None)


@cache
def _words(kind: str) -> re.Pattern[str]:
    choices = "|".join(grammars.load("fixes")[kind])
    return re.compile(rf"\b(?:{choices})(?!(?<=\w)\w)", re.IGNORECASE)


@cache
def _asides() -> re.Pattern[str]:
    return re.compile("|".join(grammars.load("fixes")["asides"]), re.IGNORECASE | re.MULTILINE)
