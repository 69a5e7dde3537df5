"""Finding the tree's own scoped locks: classes that lock when they are built and unlock when they are destroyed."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from extractor.cpp.joining.index import Class, Function, last_part
from extractor.cpp.joining.uses import Link
from extractor.facts import UseKind

_MAX_CALLS = 4  # between a constructor and the library's lock
_SPELLINGS = {
    "lock": re.compile(r"(?i)(?:read|write|rd|wr|spin)?_?lock(?:_?shared)?|acquire"),
    "unlock": re.compile(r"(?i)(?:read|write|rd|wr|spin)?_?unlock(?:_?shared)?|release"),
}


class ScopedLocks:
    def __init__(self, links: Callable[[Class | Function], Iterable[Link]]) -> None:
        self._links = links
        self._effects = cache(self._find_effects)
        self._is_lock = cache(self._find_is_lock)

    def is_taken_by(self, construction: Link) -> bool:
        built = construction.built
        return "scoped_lock" in construction.lists or (built is not None and self._is_lock(built, _MAX_CALLS))

    def effect_of(self, call: Link) -> str:
        """Whether a call does nothing to locks but "lock" or "unlock", itself or through the tree's functions."""
        effects = self._effects_of_link(call, _MAX_CALLS) if not call.built else frozenset()
        return next(iter(effects)) if len(effects) == 1 else ""

    def _find_is_lock(self, candidate: Class, allowance: int) -> bool:
        name = last_part(candidate.name)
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
            "scoped_lock" in link.lists or (allowance and link.built and self._is_lock(link.built, allowance - 1))
            for link in wrapped
        )

    def _find_effects(self, function: Function, allowance: int) -> frozenset[str]:
        """Whether it locks, unlocks, or both."""
        function = function.definition or function
        facts = function.outline.facts
        links = list(self._links(function))
        # Only where the library's call cannot be seen does a name decide: behind a virtual call, or in a spin lock.
        if not (facts.has_body and facts.is_linked) or any("atomic" in link.lists for link in links):
            return _by_spelling(facts.name)
        return frozenset().union(*(self._effects_of_link(link, allowance) for link in links))

    def _effects_of_link(self, link: Link, allowance: int) -> frozenset[str]:
        if link.callee and allowance:  # what is built is also destroyed
            destructors = link.built.methods.get(f"~{last_part(link.built.name)}", []) if link.built else []
            return frozenset().union(*(self._effects(each, allowance - 1) for each in [link.callee, *destructors]))
        if link.kind is not UseKind.CALL:
            return frozenset()
        return link.lists.intersection(_SPELLINGS) if link.bound or link.lists else _by_spelling(link.member)


def _by_spelling(name: str) -> frozenset[str]:
    return frozenset(effect for effect, spelling in _SPELLINGS.items() if spelling.fullmatch(name))
