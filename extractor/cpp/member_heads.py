"""Gives the head of a C++ method the same tokens whether it is defined inside its class or outside it."""

from collections.abc import Collection, Sequence

# Words that only one of the two places allows or needs.
_OF_ONE_PLACE = frozenset({"static", "virtual", "inline", "explicit", "override", "final", "typename"})
_DEPTH = {"(": 1, "[": 1, "{": 1, "<": 1, ")": -1, "]": -1, "}": -1, ">": -1, ">>": -2}


def placeless_head(head: Sequence[str], scopes: Collection[str], class_templates: int) -> list[str]:
    """Returns a method's tokens before its body, less those that a move into or out of its class adds or removes.

    `scopes` has the names of its classes and namespaces. The first `class_templates` template heads are its classes'.
    """
    kept: list[str] = []
    at = 0
    while at < len(head):
        token, following = head[at], head[at + 1 : at + 2]
        after_name = _after_group(head, at + 1) if "<" in following else at + 1
        if token == "template" and class_templates:
            class_templates, at = class_templates - 1, after_name
        elif token in scopes and "::" in head[after_name : after_name + 1]:
            at = after_name + 1
        elif token == "[" and "[" in following:  # an attribute
            at = _after_group(head, at)
        elif token == "=" and kept[-1:] != ["operator"]:  # a default argument
            while at < len(head) and head[at] not in (",", ")", ">"):
                at = _after_group(head, at)
        else:
            kept += [] if token in _OF_ONE_PLACE else [token]
            at += 1
    return kept


def _after_group(tokens: Sequence[str], start: int) -> int:
    """Returns the index after the brackets that open at `start`, or after that token if none open and close."""
    depth = 0
    for at in range(start, len(tokens)):
        if (depth := depth + _DEPTH.get(tokens[at], 0)) <= 0:
            return at + 1
    return start + 1
