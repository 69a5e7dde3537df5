"""Formats names, lists of names and counts for messages."""

from collections.abc import Sequence


def simple_name(name: str) -> str:
    """Returns a class's name without its package, namespace or outer class, in either language."""
    return name.replace("::", ".").rpartition(".")[2]


def first_few(names: Sequence[str], at_most: int) -> str:
    """Joins the first names and counts the rest, as in "a, b, c and 4 more"."""
    return ", ".join(names[:at_most]) + (f" and {len(names) - at_most:,} more" if len(names) > at_most else "")


def counted(count: int, noun: str) -> str:
    """Returns a count with its noun in the singular or plural, as in "1 file" or "2 classes"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")
