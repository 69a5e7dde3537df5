"""Names, lists of them and counts of things, as a summary has them."""

from collections.abc import Sequence


def simple_name(name: str) -> str:
    """A class's name without its package, namespace or outer class, in either language."""
    return name.replace("::", ".").rpartition(".")[2]


def first_few(names: Sequence[str], at_most: int) -> str:
    """As in "a, b, c and 4 more"."""
    return ", ".join(names[:at_most]) + (f" and {len(names) - at_most:,} more" if len(names) > at_most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")
