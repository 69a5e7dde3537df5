"""Keyword rules that decide from a commit message whether it is a fix. The keywords are in grammars/fixes.toml."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

import grammars

Sign = Literal["fix", "other work", "new work", "symptom", "mending in body", "failure in body", "none"]
SETTLED: tuple[Sign, ...] = ("fix", "other work", "new work")  # with any other sign, model.py decides

TRACKER_KEY = re.compile(r"\b(?!(?:UTF|SHA|ISO|AES|RFC|JSR|JDK|HTTP|TLS|IEEE)-)[A-Z][A-Z0-9]+-\d+")

_NEW_WORK = ("rework", "tidying_or_feature", "new_work", "new_things")
_LONGEST_MESSAGE = 3000  # characters; what follows is a log, a stack trace or a list of squashed commits
_LONGEST_SUBJECT = 500
# Chinese and Japanese put no spaces between words, and Korean joins its particles on.
_LETTER = r"\w(?<=[\0-\u2e7f])"  # a set of the other characters would take much longer to compile
_WORD_EDGE = rf"(?-i:(?!(?<={_LETTER}){_LETTER}))"  # folding the case of that range would take long to compile
_FIRST_LETTER = re.compile(r"^[a-hj-z](?![?*{])")  # not i, which has two more cases in Turkish
# What stands before a subject's first word: "ZOOKEEPER-12: ", "[core] ", "#12 - ", "server: ".
_TAG = re.compile(r"[\s:.,#()-]*(?:[A-Z]+[- ]\d+|\d+\b|\[[^]]*\]|[\w./-]+(?:\([^)]*\))?!?:)[\s.,)-]*")
_SCOPE = re.compile(r"^[\s\ufe0f]*(?:\([^)]*\))?[\s!:\uff1a]*")  # what "fix(pool): " has after its first word
_CLAUSE_END = re.compile(r"[;\n\uff1b。\uff0c并]|\.(?:\s|$)|\b(?:and|also)\b|,(?= fix)")
# Past this, a clause gives the circumstances and no longer the thing that was fixed: "fix the parser for comments".
_CIRCUMSTANCE = re.compile(
    r"\b(?:when|while|if|after|before|so|because|that|which|by|with|of|for(?<!fix for))\b", re.IGNORECASE
)
_SUBORDINATE = re.compile(r"\b(?:when|while|if|after|before|so|because|that|which|by|for)\b", re.IGNORECASE)
# Beside new work, a fix is often only a remark: "Simplify the loop (fixes a hang)", "Add a flag & fix the timer".
_REMARK = re.compile(r"(?:(?<=\s)\(|[,&+] | - )\s*([^(),&+]+)")
_BRACKET_START = re.compile(r"\s\((\w+(?: \w+)?)")  # a failure counts there: "(resource leak)"
_ONLY_A_NUMBER = re.compile(r"\W*(?:issue )?#\d+\W*(?:#\d+\W*)*")  # GitHub closes a feature with "fixes #12" too
_AREA = re.compile(r"^\w+(?: \w+){1,2}: ")  # a tag of several words: "Buffer policy: "
_PHRASE_END = re.compile(r" (?:in|on|at|from|under|about|due|caused|introduced|-) | \(|,|: ", re.IGNORECASE)
# Past this, a test is only how a fault of the product came to light, or something that comes with the fix.
_HOW_FOUND = re.compile(
    r"\b(?:seen|found|exposed|revealed|shown|caught|causing|causes|makes|making|add|adds|added)\b|, | - ", re.IGNORECASE
)
_PURPOSE = re.compile(r"^add(?:s|ed|ing)?\b|\b(?:to|where|why|how|whether|unless|until|as)\b|[,:]| - ", re.IGNORECASE)
_OWNER = re.compile(r"\b(fix(?:es)?|failures?|flakiness) (?:of|for) ", re.IGNORECASE)  # "Failure of PoolTest"
_REGRESSION = re.compile(r"\bregressions?\b(?! test)", re.IGNORECASE)  # a test that regressed shows a new fault
_TEST_VERB = re.compile(r" (?:(?:sometimes|often|still) )?(?:fail\w*|hang\w*|crash\w*|is|are|to)\b", re.IGNORECASE)
# A squashed pull request lists its commits, whose fixes are to code that was never released.
_SQUASHED_COMMIT = re.compile(r"^\* .*", re.MULTILINE)


class KeywordResult(NamedTuple):
    """The result of applying the keyword rules to a commit message."""

    sign: Sign
    words: str  # the keywords that suggest a fix
    subject: str  # this and the body are without side remarks and the product's own names
    body: str
    names_report: bool  # whether it has a tracker's key, such as SHOP-12


def read_message(message: str) -> KeywordResult:
    """Looks for keywords that say whether a commit is a fix: in its subject and, if need be, in its body."""
    text = _asides().sub(" ", message[:_LONGEST_MESSAGE].replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    subject, _, body = text.lstrip(" \t\r\n-").partition("\n")
    subject = _words("product").sub("_", subject[:_LONGEST_SUBJECT].strip())
    names_report = TRACKER_KEY.search(message[:_LONGEST_MESSAGE]) is not None
    if settled := _subject_sign(subject):
        return KeywordResult(*settled, subject, body, names_report)
    clauses = _clauses(_words("product").sub("_", _SQUASHED_COMMIT.sub("", body)))
    read = [(clause, _first("mending", [clause])) for clause in clauses]
    read = [(clause, words) for clause, words in read if not (words and _is_cosmetic(clause, "second_thoughts"))]
    remarks, mending = [clause for clause, _ in read], next((words for _, words in read if words), None)
    return KeywordResult(*_weak_sign(subject, remarks, mending), subject, "\n".join(remarks), names_report)


def merge_title(message: str) -> str:
    """Returns the title of the pull request that a merge closed, or its branch's name if that names a fix, or ""."""
    found = (re.match(pattern, message) for pattern in grammars.load("fixes")["titles"])
    return next((match[1].strip() for match in found if match), "")


def _subject_sign(subject: str) -> tuple[Sign, str] | None:
    """Returns the sign and the keywords if the subject alone decides whether this is a fix, or else None."""
    starts = _without_tags(subject)
    for start in starts:
        if _words("other_kinds").match(start):
            return "other work", ""
    for start in starts:
        if found := _words("fix_kinds").match(start):
            is_fix = _is_fix_as_declared(start[found.end() :], is_loose=bool(_words("loose_fix_kinds").match(start)))
            return ("fix", found[0]) if is_fix else ("other work", "")
    clauses = _clauses(subject)
    not_of_tests = [clause for clause in clauses if not _is_test_repair(clause)]
    not_cosmetic = [clause for clause in not_of_tests if not _is_cosmetic(clause)]
    opening = starts[-1].lstrip("_ ")
    if (area := _AREA.match(opening)) and not _words("mending", "failures", "symptoms").search(area[0]):
        opening = opening if _words(*_NEW_WORK).match(opening) else opening[area.end() :]
    is_report = _is_report(opening)
    if not is_report and _words(*_NEW_WORK).match(opening):
        words = _fix_beside_new_work(not_cosmetic)
        return ("fix", words) if words else ("new work", "")
    if words := _first("mending", not_cosmetic) or _first("failures", not_of_tests):
        return "fix", words
    if len(not_cosmetic) < len(clauses):
        return "other work", ""
    return ("new work", "") if not is_report and _words("new_work_anywhere").search(opening) else None


def _is_fix_as_declared(text: str, is_loose: bool) -> bool:
    """Says whether the text after a tag such as "fix:" is a real fix. Authors also tag typos, tests and rewrites so."""
    text = _SCOPE.sub("", text)
    clauses = _clauses(text)
    # A test that comes with a fix, as in "fix: close the lease and add a test", leaves the first clause standing.
    not_of_tests = [clause for clause in clauses if not _is_test_repair(f"fix {_without_tags(clause)[-1]}")]
    if _first("failures", not_of_tests):
        return True
    not_cosmetic = [clause for clause in not_of_tests if not _is_cosmetic(clause)]
    opening = _without_tags(text)[-1]
    may_be_new_work = is_loose and not _words("safeguards").search(opening)
    if _words(*(_NEW_WORK if may_be_new_work else ("rework", "tidying_or_feature"))).match(opening):
        return bool(_fix_beside_new_work(not_cosmetic) or _first("symptoms", not_cosmetic))
    return bool(not_cosmetic) or not clauses


def _fix_beside_new_work(clauses: list[str]) -> str | None:
    """Finds the fix in "Add a counter and fix the timer". There is none in "Add a bug counter"."""
    adds_safeguard = _first("safeguards", clauses)
    for clause in clauses:
        remarks = [each for each in _REMARK.findall(clause) if not (_is_test_repair(each) or _is_cosmetic(each))]
        for part in clause, *remarks:
            found = _words("mending").match(part)
            if found and (adds_safeguard or not _ONLY_A_NUMBER.fullmatch(part, found.end())):
                return found[0]
        if found := _words("mending_after_all").search(_without_tags(clause)[-1]):
            return found[0]
        if words := _first("failures", _BRACKET_START.findall(clause)):
            return words
        aim = _words("prevention").search(clause)
        if aim and (found := _words("failures", "exceptions").search(clause, aim.end())):
            return clause[aim.start() : found.end()]
    return None


def _is_report(opening: str) -> bool:
    """Says whether a subject reports a failure.

    "Upgrade fails on an empty store" does, but "Upgrade the store to retry where it fails" does not.
    """
    statement = _PURPOSE.split(_SUBORDINATE.split(opening, maxsplit=1)[0], maxsplit=1)[0]
    signs = ("report_verbs", "failures") if _words("new_things").match(opening) else ("report_verbs",)
    return bool(_words(*signs).search(statement))


def _weak_sign(subject: str, remarks: list[str], mending: str | None) -> tuple[Sign, str]:
    if words := _first("symptoms", [subject]):
        return "symptom", words
    if mending:
        return "mending in body", mending
    return ("failure in body", words) if (words := _first("failures", remarks)) else ("none", "")


def _without_tags(subject: str) -> list[str]:
    """Returns the subject, and what is left of it after each of its leading tags."""
    starts = [subject]
    while tag := _TAG.match(starts[-1]):
        starts.append(starts[-1][tag.end() :].lstrip(": "))
    return starts


def _clauses(text: str) -> list[str]:
    return [clause for each in _CLAUSE_END.split(text) if (clause := each.strip())]


def _main_part(clause: str) -> str:
    return _CIRCUMSTANCE.split(clause, maxsplit=1)[0]


def _is_test_repair(clause: str) -> bool:
    """Says whether the thing that failed or was fixed is a test. "Fix a race found by PoolTest" fixes the product."""
    thing = _HOW_FOUND.split(_main_part(_OWNER.sub(r"\1 in ", _without_tags(clause)[-1])), maxsplit=1)[0]
    if _words("failing_tests").search(thing):
        return True
    if _REGRESSION.search(clause):
        return False
    if not (_words("tests").search(thing) and _words("mending", "failures", "symptoms").search(clause)):
        return False
    # Only the thing and its first place count: "Fix a race in Pool in PoolTest" is about Pool.
    phrases = (_PHRASE_END.split(_TEST_VERB.split(phrase)[0])[0] for phrase in thing.split(" in ")[:2])
    names = (_words("filler", "mending").sub(" ", phrase).strip(" .!:#`'\"()") for phrase in phrases)
    return any(found.end() == len(name) for name in names for found in _words("tests").finditer(name))


def _is_cosmetic(clause: str, upkeep: str = "upkeep") -> bool:
    """Says whether a clause is about something other than behaviour, such as a typo, formatting or a warning."""
    effect = _words("consequences").search(clause)
    if effect and not _words("cosmetic", "upkeep", "upkeep_alone", "tests").search(clause, effect.end()):
        return False
    thing = _main_part(clause)
    if _words("cosmetic").search(thing):
        return True
    if not _words("upkeep", upkeep, "upkeep_alone").search(thing):
        return False
    has_owner = clause[len(thing) :].lower().startswith("of ")  # "fix the formatting of dates"
    phrases = _PHRASE_END.split(_without_tags(thing)[-1])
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
    """Returns a pattern that matches any keyword of these kinds as a whole word."""
    return re.compile(rf"(?=\S){_WORD_EDGE}(?:{_choices(*kinds)}){_WORD_EDGE}", re.IGNORECASE)


@cache
def _asides() -> re.Pattern[str]:
    return re.compile(_choices("asides"), re.IGNORECASE | re.MULTILINE)


def _choices(*kinds: str) -> str:
    """Joins the keywords into alternatives. `re` skips one quickly only if its first letter is case-sensitive."""
    choices = (choice for kind in kinds for choice in grammars.load("fixes")[kind])
    return "|".join(_FIRST_LETTER.sub(lambda first: f"(?-i:[{first[0]}{first[0].upper()}])", each) for each in choices)
