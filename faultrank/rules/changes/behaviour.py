"""Tells the edits that change what a method does from those that only tidy it.

It compares tokens, so it cannot prove either. Where they differ in a way that it does not know, that is a change.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from extractor.diffing.difference import Difference
from faultrank.rules.changes.renames import WORD, Renames
from faultrank.rules.changes.statements import BLOCK_END, Words, statements_of


def changes_of_behaviour(differences: Sequence[Difference], renamed: Collection[str]) -> list[bool]:
    """Returns whether each difference changes the behaviour of a method that exists now.

    `renamed` has the old and new names of the methods and classes that were renamed. The answer is judged from tokens:
    renames, types, logging and code moved between methods do not count.
    """
    renames = Renames(differences)
    sides = [
        [[statement.words for statement in statements_of(part, renamed)] for part in (each.before, each.after)]
        for each in differences
    ]
    lost, gained = Counter[Words](), Counter[Words]()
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

    def matters(difference: Difference, old: list[Words], new: list[Words]) -> bool:
        if not (difference.after and difference.after.method):
            return False
        if not difference.before:
            return 2 * sum(each in lost for each in new) < len(new)
        if _is_same_code(old, new, difference, renames):
            return False
        changed = (Counter(old) - Counter(new)) + (Counter(new) - Counter(old))
        del changed[BLOCK_END]
        calls = {each for each in changed if helpers.intersection(each)}
        moved = {each for each in changed if each in in_helpers and each in lost and each in gained}
        return not (calls and moved and len(calls | moved) == len(changed))

    return [matters(each, old, new) for each, (old, new) in zip(differences, sides, strict=True)]


def _is_same_code(old: list[Words], new: list[Words], difference: Difference, renames: Renames) -> bool:
    old_words, new_words = ([word for statement in side for word in statement] for side in (old, new))
    return len(old_words) == len(new_words) and all(
        WORD.fullmatch(was)
        and WORD.fullmatch(now)
        and renames.is_renamed(was, now, difference.before, difference.after)
        for was, now in set(zip(old_words, new_words, strict=True))
        if was != now
    )
