"""Finds the keywords (cues) in a report or a commit message that suggest a fault type."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from grammars import load

# Beyond this length, a description is a pasted log, and not the reporter's own words.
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
    """A keyword or code change that suggests a fault type, with a weight for how strongly it does."""

    type: str  # the fault type that it suggests: NAM, ARB or BOH
    sign: str  # its category: timing, ordering, environment, aging, ...
    weight: float
    words: str


def extract_prose(text: str) -> str:
    """Returns the text in lower case on one line, without URLs, stack frames, template comments and commit trailers.

    It is cut to 5,000 characters.
    """
    return " ".join(_NOT_PROSE.sub(" ", text[: 4 * _LONGEST_DESCRIPTION].lower()).split())[:_LONGEST_DESCRIPTION]


def find_cues(summary: str, description: str) -> list[Cue]:
    """Returns the fault type keywords in a report, each once, weighted by where and how often it occurs.

    Both texts must come from `extract_prose`.
    """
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
    """Returns the cue for a fix whose diff adds or removes a construct, such as a lock.

    `kind` is the fault type that it suggests, `sign` its category and `example` the code to quote. `share` is the
    number of such constructs added or removed, divided by the number of changed lines.
    """
    grammar = load("fault_types")
    return Cue(kind, f"diff changes {sign}", grammar["threshold"] * min(1, share * grammar["telling_lines"]), example)


def find_phrase(section: str, summary: str) -> str | None:
    """Finds in a summary a phrase from a section of fault_types.toml. Returns "heading (matched words)" or None."""
    for heading, pattern in _phrase_patterns(section).items():
        if match := pattern.search(summary):
            return f"{heading} ({match[0].strip('[( ')})"
    return None


def has_too_few_words(text: str) -> bool:
    """Returns whether a text has too few meaningful words to classify its fault."""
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
