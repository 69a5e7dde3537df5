"""Finds the locks that a change added, removed or swapped for others, and did not just move or rename."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from extractor.diffing.difference import Difference
from extractor.diffing.parts import Part, join_tokens
from extractor.names import simple_name
from extractor.places import Place
from faultrank.rules.changes.lock_sites import Lock, acquisitions, locks_in, spellings, unknown_guards
from faultrank.rules.changes.locked_code import names_a_lock, tokens_under
from faultrank.rules.changes.renames import WORD, Renames
from faultrank.rules.changes.rewrites import are_alike
from faultrank.rules.changes.statements import Statement, statements_of
from faultrank.rules.rule import Finding

_NOT_NAMES = {"synchronized", "try", "finally", "else", "return", "true", "false", "null", "break", "continue"}
_MOST_COMPARED = 100  # statements on each side, so that the time stays linear
_MOST_LOCKS = 10  # of one method that are compared closely, for the same reason


class ChangedLocks(NamedTuple):
    """The locks that one edit added and removed."""

    difference: Difference
    added: list[Lock]  # with lines of today's file
    removed: list[Lock]  # with lines of the earlier file


def changed_locks(differences: Sequence[Difference]) -> list[ChangedLocks]:
    """Returns the locks that were added to or removed from the methods that exist on both sides.

    A lock that was only renamed, or that moved or went away with the code that it guards, is left out.
    """
    renames = Renames(differences)
    changes = [change for each in differences if (change := _compare(each, renames)).added or change.removed]
    # A lock that left one method and entered another with the code that it guards was only moved.
    arrived: defaultdict[str, set[str]] = defaultdict(set)
    left: defaultdict[str, set[str]] = defaultdict(set)
    surplus = [
        (_surplus_statements(each.after, each.before), _surplus_statements(each.before, each.after))
        for each, _, _ in changes
    ]
    for (_, added, removed), (gained, lost) in zip(changes, surplus, strict=True):
        for name in {lock.name for lock in added}:
            arrived[name] |= gained
        for name in {lock.name for lock in removed}:
            left[name] |= lost
    found = []
    for (difference, added, removed), (gained, lost) in zip(changes, surplus, strict=True):
        before, after = difference.before, difference.after
        if before and after:
            added = [lock for lock in added if left[lock.name].isdisjoint(gained)]
            removed = [lock for lock in removed if arrived[lock.name].isdisjoint(lost)]
            removed = list(_leaving_code_unlocked(before, after, removed, is_swap=bool(added)))
            if not removed:
                added[:_MOST_LOCKS] = [lock for lock in added[:_MOST_LOCKS] if _may_hold_up(before, after, lock)]
            found += [ChangedLocks(difference, added, removed)] if added or removed else []
    return found


def once_in_each_file(findings: Iterable[tuple[Hashable, Finding]]) -> Iterator[Finding]:
    """Merges findings that have the same key and file: yields the first, with the others as its related places."""
    groups = defaultdict(list)
    for key, finding in findings:
        groups[finding.entity.file, key].append(finding)
    for first, *others in groups.values():
        places = sorted(Place(each.entity.file, each.line, "the same change is") for each in others)
        yield replace(first, related=tuple(places))


def names_of(locks: Sequence[Lock]) -> str:
    """Returns the distinct names of some locks as one text for a message, such as "`a` and `b`"."""
    return " and ".join(dict.fromkeys(f"`{lock.name}`" for lock in locks))


def _compare(difference: Difference, renames: Renames) -> ChangedLocks:
    before, after = difference.before, difference.after
    names = {lock.name for part in (before, after) for lock in locks_in(part)}
    old, new = (acquisitions(part, names) for part in (before, after))
    old_names, new_names = ({lock.name for lock in side} for side in (old, new))
    same = {
        was: now
        for was in sorted(old_names - new_names)[:_MOST_LOCKS]
        for now in sorted(new_names - old_names)[:_MOST_LOCKS]
        if renames.is_renamed(was, now, before, after) or spellings(was, before) & spellings(now, after)
    }
    old = [lock._replace(name=same.get(lock.name, lock.name)) for lock in old]
    added, removed = _surplus(new, difference.added, old), _surplus(old, difference.deleted, new)
    # A guard of a class that is not known as one may have been replaced by a known one, or the reverse.
    was, now = unknown_guards(before, difference.deleted), unknown_guards(after, difference.added)
    return ChangedLocks(
        difference, [each for each in added if each.name not in was], [each for each in removed if each.name not in now]
    )


def _leaving_code_unlocked(before: Part, after: Part, removed: list[Lock], is_swap: bool) -> Iterator[Lock]:
    """Yields the removed locks whose code is still in the method, and no longer under that lock.

    Unless `is_swap`, similar code under another lock does not count: it is about that lock's state. Nor does a call
    of a neighbouring method that takes the lock.
    """
    names = {lock.name for lock in removed}
    sides = [(part, statements_of(part), acquisitions(part, names)) for part in (before, after) if removed]
    others = locks_in(after) if removed and not is_swap else []
    locked = _starts_under(after, others)
    for name in dict.fromkeys(lock.name for lock in removed):
        old, new = (_outside(name, *side) for side in sides)
        exposed = Counter(each.words for each in new) - Counter(each.words for each in old)
        edited = [each for each in new if each.words in exposed and id(each.tokens[0]) not in locked][:_MOST_COMPARED]
        edited = [each for each in edited if not _delegates(each, name, after)]
        by_start = {id(each.tokens[0]): each for each in sides[0][1] if _does_something(each.words, name)}
        for lock in (each for each in removed if each.name == name):
            guarded = [by_start[id(token)] for token in tokens_under(before, lock.line) if id(token) in by_start]
            if len(guarded) == 1 and _only_delegates(guarded[0], name, after):
                continue
            if any(each.words in exposed for each in guarded) or any(
                are_alike(was, now) for was in guarded[:_MOST_COMPARED] for now in edited
            ):
                yield lock


def _delegates(statement: Statement, lock: str, part: Part) -> bool:
    """Returns whether a statement starts with a call of another method of the same class that takes this lock."""
    return any(_takes(each, lock) for each in _called_neighbours(statement, part))


def _only_delegates(statement: Statement, lock: str, part: Part) -> bool:
    """Returns whether a statement does nothing but pass parameters and constants to a method that takes this lock."""
    called = _called_neighbours(statement, part)
    known = {token.text for token in part.statements[0]} | {simple_name(each.entity.name) for each in called}
    names = [word for word in statement.words if word.isidentifier() and word not in _NOT_NAMES]
    is_one_call = statement.words.count("(") == 1 and known.issuperset(names)
    return is_one_call and bool(called) and all(_takes(each, lock) for each in called)


def _called_neighbours(statement: Statement, part: Part) -> list[Part]:
    """Returns the other methods of the class that a statement may start by calling: all overloads of that name."""
    neighbours = (each for each in (part.holder.children if part.holder else ()) if each is not part)
    return [each for each in neighbours if simple_name(each.entity.name) in statement.words[:2]]


def _takes(part: Part, lock: str) -> bool:
    return any(taken.name == lock for taken in locks_in(part))


def _may_hold_up(before: Part, after: Part, added: Lock) -> bool:
    """Returns whether an added lock is worth a look: it guards more than a getter, and is not one of a like series."""
    under = _starts_under(after, [added])
    guarded = [each for each in statements_of(after) if id(each.tokens[0]) in under and _does_something(each.words, "")]
    if guarded and all(each.words[0] == "return" and len(each.words) == 2 for each in guarded):
        return False
    earlier = _starts_under(before, locks_in(before)[:_MOST_LOCKS])
    alike = [each for each in statements_of(before) if id(each.tokens[0]) in earlier][:_MOST_COMPARED]
    return not (guarded and all(any(are_alike(was, now) for was in alike) for now in guarded))


def _outside(name: str, part: Part, statements: list[Statement], locks: list[Lock]) -> list[Statement]:
    """Returns the statements that do something and do not run under the lock of this name."""
    locked = _starts_under(part, (lock for lock in locks if lock.name == name))
    return [each for each in statements if id(each.tokens[0]) not in locked and _does_something(each.words, name)]


def _starts_under(part: Part, locks: Iterable[Lock]) -> set[int]:
    """Returns the `id` of the first token of each statement that runs under one of these locks."""
    return {id(token) for lock in locks for token in tokens_under(part, lock.line)}


def _does_something(words: Sequence[str], lock: str) -> bool:
    """Returns whether a statement uses a name, and does not just take or release a lock."""
    names = {word for word in words if WORD.fullmatch(word)} - _NOT_NAMES - set(WORD.findall(lock))
    return any(not names_a_lock(name) for name in names)


def _surplus(own: list[Lock], changed: list[int], others: list[Lock]) -> list[Lock]:
    """Returns the locks that the other version takes less often. Only one on a changed line can be such a lock."""
    extra = Counter(lock.name for lock in own) - Counter(lock.name for lock in others)
    found, changed_lines = [], set(changed)
    for lock in own:
        if lock.line in changed_lines and extra[lock.name] > 0:
            extra[lock.name] -= 1
            found.append(lock)
    return found


def _surplus_statements(part: Part | None, other: Part | None) -> set[str]:
    """Returns the statements that only this version has, without those that take or release a lock."""
    if part is None:
        return set()
    statements = {
        join_tokens(each)
        for each in part.statements
        if each[-1].text == ";" and len(each) > 2 and not any(names_a_lock(token.text) for token in each)
    }
    return statements.difference(map(join_tokens, other.statements if other else ()))
