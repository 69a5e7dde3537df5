"""Finding, in a report or a commit message, the keywords (cues) that suggest a fault type."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from grammars import load

# Past this, a description is a pasted log, whose words are not the reporter's.
_LONGEST_DESCRIPTION = 5000
_FREQUENT_USES = 3
_NOT_PROSE = re.compile(
    r"<!--.*?-->"  # the prompts of an issue template
    r"|\bhttps?://\S+"
    r"|\bat [\w.$/<>]+\([^)\n]{0,100}\)"  # a stack frame
    r"|^[a-z-]+-(?:by|id):[^\n]*",  # a commit's trailers
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class Cue:
    type: str  # the fault type that it suggests: NAM, ARB or BOH
    sign: str  # its category: timing, ordering, environment, aging, ...
    weight: float
    words: str


def extract_prose(text: str) -> str:
    """Lower-case text on one line, without what a machine or a template wrote."""
    return " ".join(_NOT_PROSE.sub(" ", text[: 4 * _LONGEST_DESCRIPTION].lower()).split())[:_LONGEST_DESCRIPTION]


def find_cues(summary: str, description: str) -> list[Cue]:
    """Each cue of the grammar once, weighted by where and how often it occurs. Both texts are `prose`."""
    grammar = load("fault_types")["cue"]
    any_cue, harmless, patterns = _cue_patterns()
    found: dict[int, Cue] = {}
    for text in summary, description:
        words = defaultdict(list)
        # One scan finds the places, and only there is each cue tried: many times quicker than a scan for each.
        for match in any_cue.finditer(text):
            if not harmless.match(text, at := match.start()):
                words[next(number for number, each in enumerate(patterns) if each.match(text, at))].append(match[0])
        for number, uses in words.items():
            cue = grammar[number]
            factor = 2 if text is summary else 1.5 if len(uses) >= _FREQUENT_USES else 1
            if text is summary or not cue.get("summary_only"):
                found.setdefault(number, Cue(cue["type"], cue["sign"], cue["weight"] * factor, uses[0]))
    return list(found.values())


def diff_cue(kind: str, sign: str, example: str, share: float) -> Cue:
    """`share` is how many of the construct a fix added or took away, for each line that it changed."""
    grammar = load("fault_types")
    return Cue(kind, f"diff changes {sign}", grammar["threshold"] * min(1, share * grammar["telling_lines"]), example)


def find_phrase(section: str, summary: str) -> str | None:
    """The first heading of a section of the grammar whose patterns match, with the words that did."""
    for heading, pattern in _phrase_patterns(section).items():
        if match := pattern.search(summary):
            return f"{heading} ({match[0].strip('[( ')})"
    return None


def has_too_few_words(text: str) -> bool:
    rule = load("fault_types")["too_little"]
    without_keys = re.sub(r"\w+-\d+", " ", text)
    words = set(re.findall(r"[^\W\d_]{2,}", without_keys)) - set(rule["filler"].split())
    return len(words) < int(rule["fewest_words"])


@cache
def _cue_patterns() -> tuple[re.Pattern[str], re.Pattern[str], list[re.Pattern[str]]]:
    grammar = load("fault_types")
    groups = [cue["patterns"] for cue in grammar["cue"]]
    everything = [pattern for group in [grammar["harmless"], *groups] for pattern in group]
    return _any_of(everything), _any_of(grammar["harmless"]), [_any_of(group) for group in groups]


@cache
def _phrase_patterns(section: str) -> dict[str, re.Pattern[str]]:
    return {heading: _any_of(patterns) for heading, patterns in load("fault_types")[section].items()}


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    # After a wildcard word a gap is needed, or the pattern would try every way of cutting a long word in pieces.
    either = re.sub(r"(\\w[+*])? ", lambda gap: f"{gap[1]}[ -]" if gap[1] else "[ _-]?", "|".join(patterns))
    return re.compile(rf"(?<!\w)(?:{either})(?!\w)")
