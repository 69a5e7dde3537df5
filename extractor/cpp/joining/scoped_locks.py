"""Finds the tree's own scoped locks: classes that lock in a constructor and unlock in the destructor."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from extractor.cpp.joining.index import Class, Function, last_part
from extractor.cpp.joining.uses import Link
from extractor.cpp.outline import is_operator
from extractor.facts import UseKind

_MAX_CALLS = 4  # between a constructor and the library's lock
_NO_EFFECTS: frozenset[str] = frozenset()
_GUARD_NAME = re.compile(r"(?i)(?<!b)lock|guard")
_SPELLINGS = {
    "lock": re.compile(r"(?i)(?:read|write|rd|wr|spin)?_?lock(?:_?shared)?|acquire"),
    "unlock": re.compile(r"(?i)(?:read|write|rd|wr|spin)?_?unlock(?:_?shared)?|release"),
}


class ScopedLocks:
    """Decides which classes are scoped locks, and which calls lock or unlock."""

    def __init__(self, links: Callable[[Class | Function], Iterable[Link]]) -> None:
        self._links = links
        self._effects = cache(self._find_effects)
        self._calls = cache(self._find_calls)
        self._is_lock = cache(self._find_is_lock)

    def is_taken_by(self, construction: Link) -> bool:
        """Returns whether a constructor call creates a scoped lock."""
        built = construction.built
        return "scoped_lock" in construction.lists or (built is not None and self.is_scoped_lock(built))

    def is_scoped_lock(self, candidate: Class) -> bool:
        """Returns whether a class of the tree holds a lock for as long as it lives, like `std::lock_guard`."""
        return self._is_lock(candidate, _MAX_CALLS)

    def effect_of(self, call: Link) -> str:
        """Returns "lock" or "unlock" if a call does only that to locks, directly or indirectly, and "" if not."""
        if call.built:
            return ""
        effects = self._effects(call.callee, _MAX_CALLS - 1) if call.callee else _outside_the_tree(call)
        return next(iter(effects)) if len(effects) == 1 else ""

    def _find_is_lock(self, candidate: Class, limit: int) -> bool:
        name = last_part(candidate.name)
        others = (each for each in candidate.methods if each not in (name, f"~{name}") and not is_operator(each))
        does_other_work = not all(map(_by_spelling, others))
        if does_other_work and not _GUARD_NAME.search(name):  # such as a file that holds a permit while it is open
            return False
        constructors, destructors = candidate.methods.get(name, ()), candidate.methods.get(f"~{name}", ())
        if any("unlock" in self._effects(each, _MAX_CALLS) for each in destructors) and any(
            self._effects(each, _MAX_CALLS) == {"lock"} for each in constructors
        ):
            return True
        # Or it wraps one: as its base, or as a field that it holds by value.
        held = {each.variable.line for each in candidate.fields.values() if not each.variable.type.is_pointer}
        wrapped = [link for link in self._links(candidate) if link.kind is UseKind.BASE]
        if held and len(candidate.fields) == 1:
            wrapped += [link for link in self._links(candidate) if link.kind is UseKind.FIELD_TYPE]
        return any(
            "scoped_lock" in link.lists or (limit and link.built and self._is_lock(link.built, limit - 1))
            for link in wrapped
        )

    def _find_effects(self, function: Function, limit: int) -> frozenset[str]:
        """Returns which of "lock" and "unlock" a function does, following calls `limit` levels deep."""
        own, callees = self._calls(function)
        return own.union(*[self._effects(each, limit - 1) for each in callees]) if limit and callees else own

    def _find_calls(self, function: Function) -> tuple[frozenset[str], set[Function]]:
        """Returns a function's direct effects on locks, and the functions of the tree that it calls."""
        function = function.definition or function
        facts = function.outline.facts
        # The name decides only where no library call is visible: behind a virtual call, or in a spin lock.
        if not (facts.has_body and facts.is_linked):
            return _by_spelling(facts.name), set()
        own, callees = _NO_EFFECTS, set()
        for link in self._links(function):
            if "atomic" in link.lists:
                return _by_spelling(facts.name), set()
            if link.callee:  # what is built is also destroyed
                callees.add(link.callee)
                callees.update(link.built.methods.get(f"~{last_part(link.built.name)}", ()) if link.built else ())
            elif link.lists or not link.bound:
                own |= _outside_the_tree(link)
        return own, callees


def _outside_the_tree(link: Link) -> frozenset[str]:
    if link.kind is not UseKind.CALL:
        return _NO_EFFECTS
    return link.lists.intersection(_SPELLINGS) if link.bound or link.lists else _by_spelling(link.member)


@lru_cache(maxsize=2**14)
def _by_spelling(name: str) -> frozenset[str]:
    return frozenset(effect for effect, spelling in _SPELLINGS.items() if spelling.fullmatch(name))
