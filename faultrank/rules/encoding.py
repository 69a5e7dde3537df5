"""Turns findings into bytes and back, for worker processes and the cache."""

from collections.abc import Iterable
from functools import cache, reduce
from operator import or_
from typing import Any

from msgspec import defstruct, msgpack

from faultrank.rules.catalogue import catalogue
from faultrank.rules.rule import Finding, Rule


def encode_findings(findings: Iterable[Finding]) -> bytes:
    """Returns the findings as MessagePack."""
    return msgpack.encode(list(findings))


def decode_findings(data: bytes) -> list[Finding]:
    """Returns the findings that `encode_findings` wrote, each with the typed details of its rule."""
    decoded = _decoder(tuple(catalogue().values())).decode(data)
    return [Finding(*(getattr(each, name) for name in Finding.__struct_fields__)) for each in decoded]


@cache
def _decoder(rules: tuple[type[Rule], ...]) -> "msgpack.Decoder[Any]":
    # msgspec picks a subclass by its tag only from a union, so `details` is declared again as the union of all rules.
    any_rule: Any = reduce(or_, rules)
    stored: Any = defstruct("StoredFinding", [("details", any_rule)], bases=(Finding,))
    return msgpack.Decoder(list[stored])
