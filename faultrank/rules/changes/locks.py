"""Finds the locks that a change added, removed or swapped for others, and did not just move or rename."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from extractor.diffing.difference import Difference
from extractor.diffing.parts import Part, join_tokens
from extractor.places import Place
from faultrank.rules.changes.locked_code import names_a_lock, tokens_under
from faultrank.rules.changes.renames import WORD, Renames
from faultrank.rules.changes.rewrites import are_alike
from faultrank.rules.changes.statements import statements_of
from faultrank.rules.rule import Finding

_RELEASE = re.compile(r"(?i)unlock|release|leave|post$")
_ACQUIRE = re.compile(r"(?i)(try_?|timed_?|re)?(lock|acquire|wait|(read|write)lock$|(try)?convert)")
_NOT_NAMES = {"synchronized", "try", "finally", "else", "return", "true", "false", "null", "break", "continue"}
_MOST_COMPARED = 100  # statements on each side, so that the time stays linear
_SCOPES = (".", "->", "::")


class Lock(NamedTuple):
    """One place where a method takes a lock."""

    name: str  # as it is written, such as "this" or "state.mutex"
    line: int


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
    for difference, added, removed in changes:
        for lock in added:
            arrived[lock.name] |= _surplus_statements(difference.after, difference.before)
        for lock in removed:
            left[lock.name] |= _surplus_statements(difference.before, difference.after)
    found = []
    for difference, added, removed in changes:
        before, after = difference.before, difference.after
        if before and after:
            added = [lock for lock in added if left[lock.name].isdisjoint(_surplus_statements(after, before))]
            removed = [lock for lock in removed if arrived[lock.name].isdisjoint(_surplus_statements(before, after))]
            removed = [lock for lock in removed if added or _leaves_code_unlocked(before, after, lock)]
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
    names = {lock.name for part in (before, after) for lock in _locks_in(part)}
    old, new = (_acquisitions(part, names) for part in (before, after))
    for now in dict.fromkeys(lock.name for lock in new):
        old = [was._replace(name=now) if renames.is_renamed(was.name, now, before, after) else was for was in old]
    return ChangedLocks(difference, _surplus(new, difference.added, old), _surplus(old, difference.deleted, new))


def _leaves_code_unlocked(before: Part, after: Part, removed: Lock) -> bool:
    """Returns whether any code that ran under a lock is still in the method, and no longer under that lock."""
    was_locked = set(map(id, tokens_under(before, removed.line)))
    kept = (lock for lock in _acquisitions(after, {removed.name}) if lock.name == removed.name)
    is_locked = {id(token) for lock in kept for token in tokens_under(after, lock.line)}
    old, new = (
        [each for each in statements_of(part) if _does_something(each.words, removed.name)] for part in (before, after)
    )
    ever_unlocked = {each.words for each in old if id(each.tokens[0]) not in was_locked}
    guarded = [each for each in old if id(each.tokens[0]) in was_locked]
    unlocked = [each for each in new if id(each.tokens[0]) not in is_locked]
    if {each.words for each in guarded} & {each.words for each in unlocked}:
        return True
    edited = [each for each in unlocked if each.words not in ever_unlocked][:_MOST_COMPARED]
    return any(are_alike(was, now) for was in guarded[:_MOST_COMPARED] for now in edited)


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


def _locks_in(part: Part | None) -> list[Lock]:
    if not (part and part.method and part.method.lock_lines):
        return []
    texts, found = [token.text for token in part.tokens], []
    head = list(takewhile(lambda text: text != "{", texts))
    if "synchronized" in head:
        owner = part.entity.parent.name.rpartition(".")[2] if part.entity.parent else ""
        found.append(
            Lock(f"{owner}.class" if "static" in head else "this", part.tokens[head.index("synchronized")].line)
        )
    on_line = defaultdict(list)
    for at in range(len(head), len(texts)):
        on_line[part.tokens[at].line].append(at)
    for line in sorted(set(part.method.lock_lines)):
        is_explained = "synchronized" in head and line <= part.tokens[len(head) - 1].line
        found += [Lock(name, line) for name in _taken_at(texts, on_line[line], is_explained)]
    return found


def _acquisitions(part: Part | None, names: Collection[str]) -> list[Lock]:
    """Returns the locks that a method takes, without those that it only takes back after it released them.

    A call such as `mutex.Lock()` counts if `mutex` is in `names`, even if its class is not known as a lock's.
    """
    found, tokens = _locks_in(part), part.tokens if part and names else []
    texts, is_taken, released = [token.text for token in tokens], set[str](), set[str]()
    for at in range(2, len(texts) - 1):
        verb = texts[at].lower()
        if verb not in ("lock", "unlock") or texts[at - 1] not in (".", "->") or texts[at + 1] != "(":
            continue
        lock = Lock(_name(_receiver(texts, at)), tokens[at].line)
        if verb == "unlock":
            released |= {lock.name} - is_taken
        elif lock.name in released:
            released.remove(lock.name)
            found = [each for each in found if each != lock]
        else:
            is_taken.add(lock.name)
            found += [lock] if lock.name in names and lock not in found else []
    return sorted(found, key=lambda lock: lock.line)


def _taken_at(texts: list[str], positions: list[int], is_explained: bool) -> list[str]:
    """Returns the names of the locks that one line takes. It takes none if it only releases one.

    `is_explained` says that the line has a method's `synchronized`, so that its calls need not take a lock.
    """
    calls = [at for at in positions if texts[at + 1 : at + 2] in (["("], ["{"]) and WORD.fullmatch(texts[at])]
    calls = [at for at in calls if texts[at] not in ("if", "while", "for", "try", "else", "do", "return")]
    if blocks := [at for at in calls if texts[at] == "synchronized"]:
        return [_name(_first_argument(texts, at)) for at in blocks]
    methods = [at for at in calls if texts[at - 1] in (".", "->") and _ACQUIRE.match(texts[at])]
    # In `lock.readLock().lock()`, only the last call takes the lock.
    if taking := [at for at in methods if texts[at + 2 : at + 4] != [")", "."]]:
        return [_name(_receiver(texts, at)) for at in taking]
    if is_explained or any(_RELEASE.search(texts[at]) and not WORD.fullmatch(texts[at - 1]) for at in calls):
        return []
    # What remains is a C++ guard or a C function, such as `MutexLock held(&mutex)`.
    chosen = [at for at in calls if names_a_lock(texts[at])] or calls
    return [_name(_first_argument(texts, at)) for at in chosen[:1]]


def _first_argument(texts: list[str], call: int) -> list[str]:
    depth = 0
    for at in range(call + 1, len(texts)):
        depth += (texts[at] in ("(", "{")) - (texts[at] in (")", "}"))
        if not depth or (depth == 1 and texts[at] == ","):
            return texts[call + 2 : at]
    return []


def _receiver(texts: list[str], call: int) -> list[str]:
    depth, start = 0, call - 1
    while start > 0:
        text = texts[start - 1]
        follows_on = texts[start] in (*_SCOPES, "(", "[") and (text in (")", "]") or WORD.fullmatch(text))
        if not (depth or follows_on or text in _SCOPES):
            break
        depth += (text in (")", "]")) - (text in ("(", "["))
        start -= 1
    return texts[start : call - 1]


def _name(expression: list[str]) -> str:
    """Returns the same name for the ways to write one lock, such as `&mutex` and `this->mutex`."""
    return re.sub(r"^[&*]*(this(\.|->))?", "", "".join(expression)) or "this"
