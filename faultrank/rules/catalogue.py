"""Finds every rule in this package, so that a new rule needs only its own file."""

import pkgutil
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import TypeVar

from faultrank import rules
from faultrank.rules.rule import Rule

_Kind = TypeVar("_Kind", bound=Rule)


@cache
def catalogue() -> Mapping[str, type[Rule]]:
    """Returns every rule by its name, in order of priority."""
    by_name: dict[str, type[Rule]] = {}
    for rule in sorted(_declared_rules(), key=lambda rule: (rule.priority, rule.name)):
        if by_name.setdefault(rule.name, rule) is not rule:
            raise TypeError(f"two rules have the name {rule.name}")
    return by_name


def rules_of_kind(kind: type[_Kind]) -> list[type[_Kind]]:
    """Returns the rules that are subclasses of `kind`, in order of priority."""
    return [rule for rule in catalogue().values() if issubclass(rule, kind)]


def _declared_rules() -> Iterator[type[Rule]]:
    for module in pkgutil.walk_packages(rules.__path__, f"{rules.__name__}."):
        for value in vars(import_module(module.name)).values():
            is_rule = isinstance(value, type) and issubclass(value, Rule) and "name" in vars(value)
            if is_rule and value.__module__ == module.name:
                yield value
