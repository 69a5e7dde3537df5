"""Finds the places where a method takes a lock, and names each lock as it is written."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import accumulate
from typing import NamedTuple

from extractor.diffing.parts import Part, join_tokens
from faultrank.rules.changes.locked_code import names_a_lock
from faultrank.rules.changes.renames import WORD

_RELEASE = re.compile(r"(?i)unlock|release|leave|post$")
_ACQUIRE = re.compile(r"(?i)(try_?|timed_?|re)?(lock|acquire|wait|(read|write)lock$|(try)?convert)")
_SCOPES = (".", "->", "::")
_GUARD = re.compile(r"(?:\w+ :: )*(\w+)(?: <[^;()]*>)? \w+ \( ([^;,]+) \) ;")
_TAG = re.compile(r"(?:defer|adopt|try_to)_lock$|^(?:true|false)$")


class Lock(NamedTuple):
    """One place where a method takes a lock."""

    name: str  # as it is written, such as "this" or "state.mutex"
    line: int


def locks_in(part: Part | None) -> list[Lock]:
    """Returns the locks on the lines where a method is known to take one."""
    if not (part and part.method and part.method.lock_lines):
        return []
    texts, found = [token.text for token in part.tokens], []
    depths = accumulate((text == "(") - (text == ")") for text in texts)  # an annotation may have braces
    head = texts[: next((at for at, depth in enumerate(depths) if texts[at] == "{" and not depth), len(texts))]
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
    # A deferred guard counts where it is declared, so its `lock()` is not a second lock.
    deferred = re.findall(r"(\w+) [({] [^;(){}]* defer_lock ", part.text) if "defer_lock" in texts else []
    return [lock for lock in found if lock.name not in deferred]


def unknown_guards(part: Part | None, lines: Collection[int]) -> set[str]:
    """Returns the locks that these lines pass to a variable whose class only sounds like a guard's."""
    unknown = set(lines).difference(part.method.lock_lines) if part and part.method else set()
    declared = (
        _GUARD.fullmatch(join_tokens(each)) for each in (part.statements if part else ()) if each[0].line in unknown
    )
    return {_name(found[2].split()) for found in declared if found and names_a_lock(found[1])}


def spellings(name: str, part: Part | None) -> set[str]:
    """Returns the names that stand for the same lock in a method, such as a variable and its only value."""
    if part is None:
        return {name}
    values = re.findall(rf" {re.escape(name)} = ([^;]+) ;", part.text)
    owner = part.entity.parent.name.rpartition(".")[2] if part.entity.parent else ""
    names = {name, _name(values[0].split())} if len(values) == 1 else {name}
    # The variable of a loop over an array is the same as an element with a loop's index.
    names.update(f"{each}[]" for each in re.findall(rf" {re.escape(name)} : (\w+) \)", part.text))
    if (element := re.fullmatch(r"(\w+)\[(\w+)\]", name)) and re.search(rf"for \( \w+ {element[2]} =", part.text):
        names.add(f"{element[1]}[]")
    return {re.sub(rf"^\(\w+\)(?=\w)|^{re.escape(owner)}\.(?=this\b)", "", each) for each in names}


def acquisitions(part: Part | None, names: Collection[str]) -> list[Lock]:
    """Returns the locks that a method takes, without those that it only takes back after it released them.

    A call such as `mutex.Lock()` counts if `mutex` is in `names`, even if its class is not known as a lock's.
    """
    found, tokens = locks_in(part), part.tokens if part and names else []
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
        return [_name(each) for at in blocks for each in _arguments(texts, at)[:1]]
    methods = [at for at in calls if texts[at - 1] in (".", "->") and _ACQUIRE.match(texts[at])]
    # In `lock.readLock().lock()`, only the last call takes the lock.
    if taking := [at for at in methods if texts[at + 2 : at + 4] != [")", "."]]:
        return [_name(_receiver(texts, at)) for at in taking]
    if is_explained or any(_RELEASE.search(texts[at]) and not WORD.fullmatch(texts[at - 1]) for at in calls):
        return []
    # What remains is a C++ guard or a C function, such as `MutexLock held(&mutex)`.
    chosen = [at for at in calls if names_a_lock(texts[at])] or calls
    words = [texts[at] for at in positions]
    if not chosen and "=" in words:  # as in `auto held = std::unique_lock<std::mutex>(mutex)`
        chosen = [at for at in positions if texts[at : at + 2] in ([">", "("], [">", "{"])]
    first, *others = [_name(each) for at in chosen[:1] for each in _arguments(texts, at)] or [""]
    others = [each for each in others if "scoped_lock" in words and not _TAG.search(each)]
    return [first, *others] if first else []


def _arguments(texts: list[str], call: int) -> list[list[str]]:
    depth, start, found = 0, call + 2, []
    for at in range(call + 1, len(texts)):
        depth += (texts[at] in ("(", "{")) - (texts[at] in (")", "}"))
        if not depth or (depth == 1 and texts[at] == ","):
            found.append(texts[start:at])
            start = at + 1
        if not depth:
            return found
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
    text = re.sub(r"(?<!\w) | (?!\w)", "", " ".join(expression))
    return re.sub(r"^[&*]*(this(\.|->))?", "", text) or "this"
