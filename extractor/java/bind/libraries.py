"""Matches methods and classes against the lists of library APIs. grammars/java.toml describes their syntax."""

import re
from collections.abc import Mapping
from fnmatch import translate
from functools import cache

import grammars
from extractor.facts import Api
from extractor.java import frameworks


class _NameList:
    def __init__(self, entries: list[str]) -> None:
        def pattern(globs: list[str]) -> re.Pattern[str]:
            return re.compile("|".join(map(translate, globs)) or "(?!)")

        self.plain = pattern([entry for entry in entries if not entry.startswith(("+", "!"))])
        self.inherited = cache(pattern([entry[1:] for entry in entries if entry.startswith("+")]).match)
        self.excepted = pattern([entry[1:] for entry in entries if entry.startswith("!")])

    def holds(self, name: str, inherited_names: list[str]) -> bool:
        return bool(self.plain.match(name) or any(map(self.inherited, inherited_names))) and not self.excepted.match(
            name
        )


class Libraries:
    """Finds the `Api` flags of Java methods and base classes."""

    def __init__(self, extra_names: Mapping[str, list[str]]) -> None:
        lists = {
            name: [*entries, *extra_names.get(name, [])] for name, entries in grammars.load("java")["libraries"].items()
        }
        self._threads = _NameList([f"+{entry.removeprefix('+')}" for entry in lists.pop("thread")])
        self._methods = {getattr(Api, name.upper()): _NameList(entries) for name, entries in lists.items()}
        self._any = _NameList([entry for entries in lists.values() for entry in entries if not entry.startswith("!")])

    def method_flags(self, lineage: list[str], name: str) -> int:
        """Returns a method's `Api` flags. `lineage` names the method's class, and then that class's supertypes."""
        names = [f"{each}.{name}" for each in lineage]
        known = next(filter(frameworks.families().__contains__, lineage), None)
        api = frameworks.api_of(known, name) if known else 0
        if not self._any.holds(names[0], names):
            return api
        return api | sum(bit for bit, listed in self._methods.items() if listed.holds(names[0], names))

    def base_class_flags(self, lineage: list[str]) -> int:
        """Returns the `Api` flags for deriving from a class. `lineage` names it, and then its supertypes."""
        is_task = not frameworks.tasks().isdisjoint(lineage)
        return Api.THREAD * self._threads.holds(lineage[0], lineage) | Api.TASK * is_task
