"""Looks up types and calls in the lists of grammars/hazards/.

Each file there is one subject, with a table of lists for each language, and a table `both` for what they share.
An entry is a pattern as in name_patterns.py, or "@name" for the list of that name in cpp_libraries.toml.
"""

import re
from functools import cache

import grammars
from extractor.bodies import syntax as ast
from extractor.facts import Language
from extractor.name_patterns import compile_names


class Library:
    """Lists of known library types and calls on one subject, such as locks, for one language.

    A list that the language does not have is empty.
    """

    def __init__(self, subject: str, language: Language) -> None:
        self._tables = [grammars.load(f"hazards/{subject}").get(table, {}) for table in (language, "both")]
        self._separator = "." if language == "java" else "::"
        self._pattern = cache(self._compile)
        self._matches = cache(lambda list_name, name: bool(name and self._pattern(list_name).fullmatch(name)))
        self._matches_call = cache(self._is_call_listed)

    def has_name(self, list_name: str, name: str) -> bool:
        """Returns whether a name is on a list."""
        return self._matches(list_name, name)

    def has_type(self, list_name: str, type_: ast.Type) -> bool:
        """Returns whether a type, or one of its supertypes, is on a list."""
        return any(self._matches(list_name, name) for name in (type_.name, *type_.supertypes))

    def has_call(self, list_name: str, call: ast.Call) -> bool:
        """Returns whether a call is on a list, by its target or as a method of its receiver's type or a supertype."""
        owner = call.owner
        return self._matches_call(list_name, call.target, call.name, owner.name, owner.supertypes, not call.receiver)

    def _is_call_listed(
        self, list_name: str, target: str, name: str, owner: str, supertypes: tuple[str, ...], is_free: bool
    ) -> bool:
        if self._matches(list_name, target):
            return True
        if owner:
            return any(self._matches(list_name, each + self._separator + name) for each in (owner, *supertypes))
        return is_free and not target and self._matches(list_name, name)

    def _compile(self, list_name: str) -> re.Pattern[str]:
        names: list[str] = []
        for table in self._tables:
            for entry in table.get(list_name, ()):
                names += grammars.load("cpp_libraries")[entry[1:]] if entry.startswith("@") else [entry]
        return compile_names(names)


@cache
def library(subject: str, language: Language) -> Library:
    """Returns the lists of known library types and calls in grammars/hazards/`subject`.toml, for one language."""
    return Library(subject, language)
