"""Gives each finding an id that stays the same while other code changes."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from faultrank.rules.rule import Finding


def fingerprints(findings: Sequence[Finding]) -> list[str]:
    """Returns a different fingerprint for each finding, made from its rule, its entity's key and its identity.

    Findings that share all three are numbered from the top of the file. No line number is part of a fingerprint.
    """
    seen: Counter[str] = Counter()
    result = [""] * len(findings)
    for position, finding in sorted(enumerate(findings), key=lambda each: each[1].line):
        name = "\0".join((finding.rule.name, finding.entity.key, finding.details.identity()))
        seen[name] += 1
        digest = sha256(name.encode(errors="surrogatepass")).hexdigest()
        result[position] = f"{digest[:32]}:{seen[name]}"
    return result
