"""A logistic regression that decides whether a commit is a fix when the keyword rules cannot.

tools/training/fix_model.py fits its weights.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import msgspec

import grammars
from extractor.discovery.roles import role_of
from extractor.history.commits import Change
from extractor.history.fixes.keywords import TRACKER_KEY, KeywordResult

MODEL_FILE = grammars.FOLDER / "fix_model.json"

_WORD = re.compile(r"[A-Za-z]+(?:'t)?")
_EXCEPTION = re.compile(r"\B(?=Exception\b|Error\b)")
_BODY_WORDS = 80
_WORDS_SHOWN = 3
# These words have weights, but any subject may have them, so they cannot be the only evidence of a fix.
_FUNCTION_WORDS = {"and", "are", "for", "from", "into", "that", "the", "this", "was", "with"}
_SHORTEST_WORD = 3  # letters: "on" and "is" are function words too
# The log odds from which a commit is a fix. docs/evidence/accuracy.md says how they were chosen.
_THRESHOLD = -0.4
_THRESHOLD_OF_SYMPTOM = -1.0  # the rules are mostly right about these, so the model only overrules them
_THRESHOLD_OF_WORDING_ALONE = 0.2  # with no sign and no report, a few words that fixes often use prove little
_MIN_WORDING = -0.2  # in log odds: no change is a fix for being small, if its words suggest otherwise


class FixModel(msgspec.Struct):
    """The coefficients of the logistic regression that decides whether a commit is a fix."""

    intercept: float
    weights: dict[str, float]  # by feature, as "kind:value"


def features(keywords: KeywordResult, changes: Sequence[Change]) -> dict[str, float]:
    """Returns the model's features for a commit: its words, and the kinds of file that it changed.

    Changed lines are not a feature, because they are counted only for recent commits.
    """
    subject, body = words_of(keywords.subject), words_of(keywords.body)[:_BODY_WORDS]
    found = {f"sign:{keywords.sign}": 1.0} | {f"first:{word.lower()}": 0.5 for word in subject[:1]}
    for kind, words, length in ("subject", subject, 2), ("body", body, 1):
        distinct = dict.fromkeys(word.lower() for word in words)
        found |= {f"{kind}:{word}": length / math.sqrt(max(len(distinct), 4)) for word in distinct}
    return found | _shape(changes) if changes else found | {"shape:unknown": 1.0}


def words_of(text: str) -> list[str]:
    """Splits text into words. Tracker keys are dropped, and a name such as `TimeoutException` becomes two words."""
    return _WORD.findall(_EXCEPTION.sub(" ", TRACKER_KEY.sub(" ", text)))


def model_evidence(keywords: KeywordResult, changes: Sequence[Change]) -> str | None:
    """Returns the reason why the model takes this commit for a fix, or None if it does not."""
    model, shape = bundled_model(), 0.0
    words: defaultdict[str, float] = defaultdict(float)
    for name, value in features(keywords, changes).items():
        kind, _, word = name.partition(":")
        if kind == "shape":
            shape += value * model.weights.get(name, 0)
        elif kind != "sign":
            words[word] += value * model.weights.get(name, 0)
    if not keywords.names_report:
        # Small changes that were filed in a tracker are mostly fixes. Other small changes are mostly tweaks.
        shape = min(shape, model.weights["shape:unknown"])
    wording = sum(words.values())
    if model.intercept + model.weights.get(f"sign:{keywords.sign}", 0) + wording + shape < _threshold(keywords):
        return None
    if keywords.words:
        return f'message says "{keywords.words}"'
    strongest = sorted(
        (word for word in words if words[word] > 0 and _has_meaning(word)), key=lambda word: -words[word]
    )
    if not strongest or wording < _MIN_WORDING:
        return None
    shown = ", ".join(strongest[:_WORDS_SHOWN])
    return f"worded like a fix ({shown})" + (", and a small change for a report" if shape > 0 else "")


@cache
def bundled_model() -> FixModel:
    """Loads the model that recognises fix commits, which comes with the package."""
    return msgspec.json.decode(MODEL_FILE.read_bytes(), type=FixModel)


def _has_meaning(word: str) -> bool:
    return len(word) >= _SHORTEST_WORD and word not in _FUNCTION_WORDS


def _threshold(keywords: KeywordResult) -> float:
    if keywords.sign == "symptom":
        return _THRESHOLD_OF_SYMPTOM
    return _THRESHOLD if keywords.names_report or keywords.words else _THRESHOLD_OF_WORDING_ALONE


def _shape(changes: Sequence[Change]) -> dict[str, float]:
    code = [change for change in changes if role_of(change.path) != "test"]
    return {
        f"shape:files {min(len(code).bit_length(), 4)}": 1.0,  # 0, 1, 2 to 3, 4 to 7, or more
        "shape:adds files": any(not change.old_path for change in code),
        "shape:deletes files": any(not change.blob for change in changes),
        "shape:has tests": len(code) < len(changes),
    }
