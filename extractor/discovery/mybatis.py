"""Recognising code from MyBatis Generator, which seldom says that it is generated. See grammars/files.toml."""

import re
from collections.abc import Iterable

import grammars

_SIGNS = grammars.load("files")["mybatis"]
_HINTS = ("@mbg", "mybatis.generator", "oredCriteria")  # each mark holds one, and they are quicker to look for
_INTERFACE = re.compile(r"^public interface \w+ \{", re.MULTILINE)
_METHOD = re.compile(r"[\w>\]] (\w+)\((?!\")")


def is_generated(head: str) -> bool:
    """Returns whether the start of a Java file shows that MyBatis Generator wrote it."""
    if any(hint in head for hint in _HINTS) and any(re.search(mark, head) for mark in _SIGNS["marks"]):
        return True
    interface = _INTERFACE.search(head) if "ByPrimaryKey(" in head or "ByExample(" in head else None
    methods = _METHOD.findall(head, interface.end()) if interface else []
    return len(methods) >= _SIGNS["least_methods"] and all(re.fullmatch(_SIGNS["mapper_methods"], m) for m in methods)


def record_class_paths(generated: Iterable[str]) -> set[str]:
    """Returns the path of the data class that MyBatis generates with each of these `*Example.java` files.

    Nothing in a record class's own text shows that it is generated.
    """
    tables = [path.removesuffix("Example.java") for path in generated if path.endswith("Example.java")]
    return {name.format(table) for table in tables for name in _SIGNS["records"]}
