"""Finds what a change did to each statement: which are new, and what became of those that are gone."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from extractor.diffing.difference import Difference
from faultrank.rules.changes.statements import BLOCK_END, Statement, Words, statements_of

_LEAST_LIKENESS = 0.5
_MOST_COMPARED = 50  # new statements for each word of a lost one, so that the time stays linear
_GROUPING = {"(", ")", ",", ".", "->", "::", "else"}


class Rewrite(NamedTuple):
    """A statement that a method no longer has, with the new one that is most like it, in any method of the change."""

    old: Statement
    new: Statement | None  # None if none is like it
    vanished: frozenset[str]  # its words that the change as a whole has fewer of, and so did not just move

    @property
    def dropped(self) -> Counter[str]:
        """The names, values and operators that the old statement had and the new one lacks."""
        return _counted(self.old.words) - _counted(self.new.words if self.new else ())


class EditedStatements(NamedTuple):
    """The statements that one method gained and lost. Those that only moved, also between methods, are in neither."""

    gained: list[Statement]
    lost: list[Rewrite]
    decisions_added: int  # negative if it has fewer conditions, loops, cases and catches now


def edited_statements(differences: Sequence[Difference], renamed: Collection[str]) -> list[EditedStatements]:
    """Returns the statements that each difference gained and lost. `renamed` is as in `statements_of`."""
    sides = [(statements_of(each.before, renamed), statements_of(each.after, renamed)) for each in differences]
    losses = [_surplus(old, new, set(each.deleted)) for each, (old, new) in zip(differences, sides, strict=True)]
    gains = [_surplus(new, old, set(each.added)) for each, (old, new) in zip(differences, sides, strict=True)]
    lost, gained = ({each.words for own in side for each in own} for side in (losses, gains))
    old_words, new_words = (
        _counted([word for own in side for each in own for word in each.words]) for side in (losses, gains)
    )
    vanished = frozenset(old_words - new_words)
    by_word = defaultdict(list)
    for statement in (each for own in gains for each in own if each.words not in lost):
        for word in _counted(statement.words):
            by_word[word].append(statement)

    def rewrite(old: Statement, own_gains: list[Statement]) -> Rewrite:
        others = (each for word in _counted(old.words) for each in by_word[word][:_MOST_COMPARED])
        candidates = [*islice(own_gains, _MOST_COMPARED), *others]
        best = max(candidates, key=lambda new: _likeness(old.words, new.words), default=None)
        return Rewrite(old, best if best and are_alike(old, best) else None, vanished.intersection(old.words))

    found = []
    for (old, new), own_losses, own_gains in zip(sides, losses, gains, strict=True):
        fresh = [each for each in own_gains if each.words not in lost]
        rewrites = [rewrite(each, fresh) for each in own_losses if each.words not in gained]
        growth = sum(each.decisions for each in new) - sum(each.decisions for each in old)
        found.append(EditedStatements(fresh, rewrites, growth))
    return found


def are_alike(old: Statement, new: Statement) -> bool:
    """Returns whether two statements share at least half of their words, the new one only extends the old, or the new
    one is a shorter form of the old condition.
    """
    is_shortened = bool(old.decisions and new.decisions) and _counted(new.words) <= _counted(old.words)
    return is_shortened or _likeness(old.words, new.words) >= _LEAST_LIKENESS


def _surplus(own: list[Statement], others: list[Statement], changed_lines: set[int]) -> list[Statement]:
    """Returns the statements that one version of a method has more often than the other.

    Of several equal statements, those on changed lines are chosen.
    """
    left, found = Counter(each.words for each in others), []
    for statement in sorted(own, key=lambda each: each.line in changed_lines):
        left[statement.words] -= 1
        if left[statement.words] < 0 and statement.words != BLOCK_END and _counted(statement.words):
            found.append(statement)
    return sorted(found, key=lambda each: each.line)


def _counted(words: Sequence[str]) -> Counter[str]:
    return Counter(word for word in words if word not in _GROUPING)


def _likeness(old: Words, new: Words) -> float:
    """Returns the share of their words that two statements have in common. It is 1 if the new only extends the old."""
    before, after = _counted(old), _counted(new)
    common = (before & after).total()
    return 1 if common == before.total() > 1 else 2 * common / (before.total() + after.total() or 1)
