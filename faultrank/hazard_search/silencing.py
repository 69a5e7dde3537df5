"""The two ways to silence a hazard: a comment in the source, and `ignore` in faultrank.toml."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from extractor.discovery.config import NAME
from extractor.discovery.text import RefusedFileError, decode, read_bytes
from extractor.discovery.tree import Tree
from extractor.facts import Language
from extractor.lexing.comments import COMMENT_OR_LITERAL
from faultrank.errors import InputError
from faultrank.rules.catalogue import catalogue, rules_of_kind
from faultrank.rules.hazards.base import HazardRule

_IGNORE = re.compile(r"""(?i)\bfaultrank:[ \t]*ignore(?![\w-])[ \t:`'"(\[]*([\w-]*)((?:[`'"]?,[ \t`'"]*[\w-]+)*)""")
_MORE_COMMENT_LINES = re.compile(r"(?:[ \t\r]*\n[ \t]*//.*)*")


class SilencingComment(NamedTuple):
    """A comment `faultrank: ignore RULE`, which covers its own lines and the line below them."""

    file: str
    line: int
    last_covered_line: int
    rule: str  # as written; "" if it names none


def silencing_comments(tree: Tree) -> Iterator[SilencingComment]:
    """Yields the silencing comments of every measured file."""
    for file in tree.files:
        try:
            data = read_bytes(tree.location(file.path))
            # Few files have such a comment, and decoding is slow. UTF-16 puts a zero byte beside each letter.
            text = decode(data) if b"faultrank:" in data.replace(b"\0", b"").lower() else ""
        except RefusedFileError:  # the summary already names it as a file that was not parsed
            continue
        yield from (SilencingComment(file.path, *each) for each in _comments_in(text, file.language))


def _comments_in(text: str, language: Language) -> Iterator[tuple[int, int, str]]:
    line, counted_to = 1, 0
    for token in COMMENT_OR_LITERAL[language].finditer(text):
        if token[0].startswith("/"):
            for found in _IGNORE.finditer(text, *token.span()):
                line, counted_to = line + text.count("\n", counted_to, found.start()), found.start()
                more = _MORE_COMMENT_LINES.match(text, token.end())
                below = line + text.count("\n", found.start(), (more or token).end()) + 1
                # A word after a comma is another rule, or else the start of the reason.
                others = [name for name in re.findall(r"[\w-]+", found[2]) if name in catalogue()]
                yield from ((line, below, name) for name in (found[1], *others))


def check_ignored_rules(names: Iterable[str]) -> None:
    """Raises InputError if `ignore` in faultrank.toml has a name that is not a hazard rule's."""
    for name in names:
        if problem := problem_with_name(name):
            raise InputError(f"{NAME}: in `ignore`, {problem}")


def problem_with_name(name: str) -> str:
    """Returns "" if `name` is a hazard rule's, or else a message that says why it cannot be used to silence one."""
    known = [rule.name for rule in rules_of_kind(HazardRule)]
    if name in known:
        return ""
    if other := catalogue().get(name):
        return f"{name} is a rule of `{other.command}`, and only the rules of `hazards` can be silenced"
    close = get_close_matches(name, known, n=1)
    remedy = f"did you mean {close[0]}?" if close else "`faultrank explain` lists the rules"
    return f"there is no rule {name!r}: {remedy}" if name else f"a rule's name is missing: {remedy}"
