"""Tells the edits that change what a method does from those that only tidy it.

It compares tokens, so it cannot prove either. Where they differ in a way that it does not know, that is a change.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from extractor.diffing.difference import Difference
from extractor.diffing.parts import Part, join_tokens
from extractor.lexing.code_lines import LINE_END
from faultrank.rules.changes.renames import WORD, Renames

_NAME = r"[A-Za-z_$][\w$]*"
_TYPE = rf"{_NAME}(?: (?:::|\.) {_NAME})*(?: \[ \]| [*&])*"
_BUILT_IN = r"(?:(?:unsigned|signed|long|short|char|int|float|double|byte|void|bool|\w+_t) )+(?:\* )*"
_STRING = r'"(?:[^"\\]|\\.)*"'
_REPORTS = re.compile(
    r"(?i)(?:\w*(?:log|logger)\w* (?:\( \) )?(?:\.|->|::) "
    r"(?:trace|debug|info|warn|warning|error|fatal|fine\w*|severe|log)"
    r"|(?:\w+_)?[dvp]?log(?:_\w+)?|system \. (?:out|err) \. \w+|(?:std :: )?(?:cout|cerr|clog)|(?:\w+_)?assert\w*"
    r"|d?check_\w+|\w*_unused|(?:std :: )?fprintf \( stderr|using|typedef) (?!=)"
    r"|if \( \w+ \. is(?:trace|debug|info|warn)enabled \( \) \) \{"
)
_TYPE_ARGUMENTS = re.compile(r"(?<=[\w.]) <(?: (?:[\w$]+|::|[,.?*&\[\]]))* >")
_NOT_BEHAVIOUR = [
    re.compile(each)
    for each in (
        rf"@ {_NAME}(?: \( [^()]*\))? ",
        r"\b(?:final|const|constexpr|static_cast|reinterpret_cast|const_cast|std :: move|std ::|this \.|this ->) ",
        rf"(?<![\w$] )\( (?:{_BUILT_IN}|[A-Z]\w*[a-z]\w* (?:\. \w+ |\[ \] )*|{_TYPE} \* )\) (?=[\w$(&])",
        rf"(?<=return )\( (?:{_BUILT_IN}|[A-Z]\w*[a-z]\w* )\) (?=[\w$(&])",
        # The type in the declaration of a variable.
        rf"(?:^|(?<=for \( )|(?<=try \( ))(?!(?:return|throw|else|delete|case|goto|new|do) )(?:{_BUILT_IN}|{_TYPE} )"
        rf"(?={_NAME} [=;:] )",
    )
]
_SAME_MEANING = {"NULL": "0", "nullptr": "0"}
_PUNCTUATION = {"{", "}", ";", LINE_END}
_GROUPING = {"(", ")", "else", "}"}
_DECISIONS = {"if", "while", "for", "case", "catch", "?", "&&", "||"}
_BLOCK_END = ("}",)

_Statement = tuple[str, ...]


def changes_of_behaviour(differences: Sequence[Difference], renamed: Collection[str]) -> list[bool]:
    """Returns whether each difference changes the behaviour of a method that exists now.

    `renamed` has the old and new names of the methods and classes that were renamed. The answer is judged from tokens:
    renames, types, logging and code moved between methods do not count.
    """
    renames = Renames(differences)
    sides = [(_statements(each.before, renamed), _statements(each.after, renamed)) for each in differences]
    lost, gained = Counter[_Statement](), Counter[_Statement]()
    for old, new in sides:
        lost.update(Counter(old) - Counter(new))
        gained.update(Counter(new) - Counter(old))
    # The names of the methods that were added or removed. A call to one may stand for code that moved.
    helpers = {each.entity.name.rpartition("::")[2] for each in differences if not (each.before and each.after)}
    in_helpers = {
        statement
        for each, (old, new) in zip(differences, sides, strict=True)
        if not (each.before and each.after)
        for statement in (*old, *new)
    }

    def matters(difference: Difference, old: list[_Statement], new: list[_Statement]) -> bool:
        if not (difference.after and difference.after.method):
            return False
        if not difference.before:
            return 2 * sum(each in lost for each in new) < len(new)
        if _is_same_code(old, new, difference, renames):
            return False
        changed = (Counter(old) - Counter(new)) + (Counter(new) - Counter(old))
        del changed[_BLOCK_END]
        calls = {each for each in changed if helpers.intersection(each)}
        moved = {each for each in changed if each in in_helpers and each in lost and each in gained}
        return not (calls and moved and len(calls | moved) == len(changed))

    return [matters(each, *side) for each, side in zip(differences, sides, strict=True)]


def changes_a_decision(difference: Difference, renamed: Collection[str]) -> bool:
    """Returns whether a method gained, lost or changed a condition, a loop, a case or a catch.

    `#if` does not count. Nor does a change to one of the names in `renamed`.
    """
    old, new = (
        [each for each in _statements(part, renamed) if _count_decisions(each)]
        for part in (difference.before, difference.after)
    )
    return old != new


def words_gained(differences: Sequence[Difference], renamed: Collection[str]) -> Counter[str]:
    """Returns the names, values and operators that the methods of a change have more of than they had."""
    gained = Counter[str]()
    for each in differences:
        gained.update(Counter(_words(each.after, renamed)) - Counter(_words(each.before, renamed)))
    return gained


def drops_code(difference: Difference, gained: Counter[str], renamed: Collection[str]) -> bool:
    """Returns whether a method's names, values or operators were reordered, or lost to no other method of the change.

    It is false where the method's code was only extended, wrapped or moved. `gained` is from `words_gained`.
    """
    old, new = _words(difference.before, renamed), _words(difference.after, renamed)
    if lost := Counter(old) - Counter(new):
        return bool(lost - gained)
    remaining = iter(new)
    return not all(word in remaining for word in old)


def _words(part: Part | None, renamed: Collection[str]) -> list[str]:
    return [word for statement in _statements(part, renamed) for word in statement if word not in _GROUPING]


def decisions_added(difference: Difference) -> int:
    """Returns how many more conditions, loops, cases and catches a method has now. It is negative for fewer."""
    old, new = (sum(map(_count_decisions, _statements(part, ()))) for part in (difference.before, difference.after))
    return new - old


def _count_decisions(statement: _Statement) -> int:
    code = re.sub(_STRING, "", " ".join(statement))
    return 0 if code.startswith("#") else sum(word in _DECISIONS for word in code.split())


def _is_same_code(old: list[_Statement], new: list[_Statement], difference: Difference, renames: Renames) -> bool:
    old_words, new_words = ([word for statement in side for word in statement] for side in (old, new))
    return len(old_words) == len(new_words) and all(
        WORD.fullmatch(was)
        and WORD.fullmatch(now)
        and renames.is_renamed(was, now, difference.before, difference.after)
        for was, now in set(zip(old_words, new_words, strict=True))
        if was != now
    )


def _statements(part: Part | None, renamed: Collection[str]) -> list[_Statement]:
    """Returns the statements of a method's body, each reduced to the words and operators that decide what it does."""
    if not (part and part.method):
        return []
    head, *body = (join_tokens(each) + " " for each in part.statements)
    # A C++ constructor's initializers are code, and so is Java's `synchronized`.
    texts = [head.partition(") : ")[2] or "synchronized " * (" synchronized " in f" {head}") + "{ ", *body]
    found: list[_Statement] = []
    starts = []  # of the open blocks, as positions in `found`
    for text in texts:
        if not _REPORTS.match(text) and (words := _reduced(text)):
            found.append(tuple("" if word in renamed else word for word in words))
        if text.endswith("{ "):
            starts.append(len(found))
        # The braces around one statement mean nothing. The end of a longer block does.
        elif text.endswith("} ") and starts and len(found) - starts.pop() > 1 and starts:
            found.append(_BLOCK_END)
    return found


def _reduced(text: str) -> _Statement:
    if text.startswith("throw "):
        text = re.sub(_STRING, '""', text).partition('""')[0]
    while (shorter := _TYPE_ARGUMENTS.sub("", text)) != text:
        text = shorter
    text = re.sub(rf"\b(?:static|reinterpret|const)_cast \( ({_NAME}) \)", r"\1", text)
    for pattern in _NOT_BEHAVIOUR:
        text = pattern.sub("", text)
    return tuple(_SAME_MEANING.get(word, word) for word in text.split() if word not in _PUNCTUATION)
