"""What the words of a commit message say about whether it is a fix. The words are in grammars/fixes.toml."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

import grammars

# The first two settle the matter. The others are for the model to weigh.
Sign = Literal["fix", "other work", "new work", "symptom", "mending in body", "failure in body", "none"]

TRACKER_KEY = re.compile(r"\b(?!(?:UTF|SHA|ISO|AES|RFC|JSR|JDK|HTTP|TLS|IEEE)-)[A-Z][A-Z0-9]+-\d+")

_LONGEST_MESSAGE = 3000  # characters; what follows is a log, a stack trace or a list of squashed commits
_LONGEST_SUBJECT = 500
# Chinese and Japanese put no spaces between words, and Korean joins its particles on.
_LETTER = r"[^\W\u2e80-\ud7af]"
_WORD_EDGE = rf"(?-i:(?!(?<={_LETTER}){_LETTER}))"  # folding the case of that range would take long to compile
_FIRST_LETTER = re.compile(r"^[a-hj-z](?![?*{])")  # not i, which has two more cases in Turkish
# What stands before a subject's first word: "ZOOKEEPER-12: ", "[core] ", "#12 - ", "server: ".
_TAG = re.compile(r"[\s:.,#()-]*(?:[A-Z]+[- ]\d+|\d+\b|\[[^]]*\]|[\w./-]+(?:\([^)]*\))?!?:)[\s.,)-]*")
_CLAUSE_END = re.compile(r"[;\n\uff1b。\uff0c并]|\.(?:\s|$)|\b(?:and|also)\b|,(?= fix)")
# Past this, a clause gives the circumstances and no longer the thing that was fixed: "fix the parser for comments".
_CIRCUMSTANCE = re.compile(
    r"\b(?:when|while|if|after|before|so|because|that|which|by|with|of|for(?<!fix for))\b", re.IGNORECASE
)
_PHRASE_END = re.compile(r" (?:in|on|at|from|under|about|due|caused|introduced|-) | \(|,", re.IGNORECASE)
# A squashed pull request lists its commits, whose fixes are to code that was never released.
_SQUASHED_COMMIT = re.compile(r"^\* .*", re.MULTILINE)


class Reading(NamedTuple):
    sign: Sign
    words: str  # those that speak for a fix
    subject: str  # both without asides and names of the product
    body: str
    names_report: bool  # by a tracker's key


def read_message(message: str) -> Reading:
    text = _asides().sub(" ", message[:_LONGEST_MESSAGE].replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    subject, _, body = text.lstrip(" \t\r\n-").partition("\n")
    subject = _words("product").sub("_", subject[:_LONGEST_SUBJECT].strip())
    names_report = TRACKER_KEY.search(message[:_LONGEST_MESSAGE]) is not None
    if settled := _subject_sign(subject):
        return Reading(*settled, subject, body, names_report)
    clauses = _clauses(_words("product").sub("_", _SQUASHED_COMMIT.sub("", body)))
    read = [(clause, _first("mending", [clause])) for clause in clauses]
    read = [(clause, words) for clause, words in read if not (words and _is_cosmetic(clause, "second_thoughts"))]
    remarks, mending = [clause for clause, _ in read], next((words for _, words in read if words), None)
    return Reading(*_weak_sign(subject, remarks, mending), subject, "\n".join(remarks), names_report)


def merge_title(message: str) -> str:
    """The title of the pull request that a merge closed, or the name of its branch if that is a fix's."""
    found = (re.match(pattern, message) for pattern in grammars.load("fixes")["titles"])
    return next((match[1].strip() for match in found if match), "")


def _subject_sign(subject: str) -> tuple[Sign, str] | None:
    starts = _starts(subject)
    for start in starts:
        if found := _words("other_kinds").match(start):
            return "other work", ""
        if found := _words("fix_kinds").match(start):
            is_upkeep = all(_is_cosmetic(clause) for clause in _clauses(start[found.end() :]) or [""])
            return ("other work", "") if is_upkeep and not _first("failures", [subject]) else ("fix", found[0])
    clauses = _clauses(subject)
    earnest = [clause for clause in clauses if not _is_cosmetic(clause)]
    if _words("new_work").match(starts[-1].lstrip("_ ")):
        # "Add a bug counter" names a thing, and "Add a counter and fix the timer" a second job.
        fixes = (_words("mending").match(clause) for clause in earnest)
        words = next((found[0] for found in fixes if found), None) or _first("mending_after_all", earnest)
        return ("fix", words) if words and earnest else ("new work", "")
    if words := _first("mending", earnest) or _first("failures", [subject]):
        return "fix", words
    return ("other work", "") if len(earnest) < len(clauses) else None


def _weak_sign(subject: str, remarks: list[str], mending: str | None) -> tuple[Sign, str]:
    if words := _first("symptoms", [subject]):
        return "symptom", words
    if mending:
        return "mending in body", mending
    return ("failure in body", words) if (words := _first("failures", remarks)) else ("none", "")


def _starts(subject: str) -> list[str]:
    """The subject, and what is left of it after each of its tags."""
    starts = [subject]
    while tag := _TAG.match(starts[-1]):
        starts.append(starts[-1][tag.end() :].lstrip(": "))
    return starts


def _clauses(text: str) -> list[str]:
    return [clause for each in _CLAUSE_END.split(text) if (clause := each.strip())]


def _is_cosmetic(clause: str, upkeep: str = "upkeep") -> bool:
    thing = _CIRCUMSTANCE.split(clause, maxsplit=1)[0]
    if _words("cosmetic").search(thing):
        return True
    if not _words("upkeep", upkeep, "upkeep_alone").search(thing):
        return False
    has_owner = clause[len(thing) :].lower().startswith("of ")  # "fix the formatting of dates"
    phrases = _PHRASE_END.split(_starts(thing)[-1])
    first, *places = (_words("filler", "mending").sub(" ", phrase).strip(" .!:#0123456789\ufe0f") for phrase in phrases)
    return (
        any(found.end() == len(first) for found in _words("upkeep", upkeep).finditer(first))
        or (bool(first) and not has_owner and not _words("upkeep_alone").sub("", first).strip(" /&"))
        or any(_words("upkeep").fullmatch(place) for place in places)
    )


def _first(kind: str, clauses: Iterable[str]) -> str | None:
    return next((found[0] for clause in clauses if (found := _words(kind).search(clause))), None)


@cache
def _words(*kinds: str) -> re.Pattern[str]:
    return re.compile(rf"(?=\S){_WORD_EDGE}(?:{_choices(*kinds)}){_WORD_EDGE}", re.IGNORECASE)


@cache
def _asides() -> re.Pattern[str]:
    return re.compile(_choices("asides"), re.IGNORECASE | re.MULTILINE)


def _choices(*kinds: str) -> str:
    """`re` passes over a choice at a glance only if its first letter is matched with case."""
    choices = (choice for kind in kinds for choice in grammars.load("fixes")[kind])
    return "|".join(_FIRST_LETTER.sub(lambda first: f"(?-i:[{first[0]}{first[0].upper()}])", each) for each in choices)
