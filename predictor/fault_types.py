"""The fault types of Carrozza et al., and a type together with its grounds."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from unicodedata import normalize

# Each code, and what else people write for it. These are stored in users' files: add to them, and never take away.
_NAMES = {
    "NOC": ["not a bug", "non bug", "no bug", "not a fault", "not classifiable", "invalid"],
    "BOH": ["bohrbug", "bohr"],
    "NAM": ["non aging mandelbug", "non aging related mandelbug"],
    "ARB": ["aging", "ageing", "aging bug", "aging related", "aging related bug", "aging related mandelbug"],
    "MAN": ["mandelbug", "mandel", "heisenbug"],
    "UNK": ["unknown"],
}
_CODES = {name: code for code, names in _NAMES.items() for name in [code.lower(), *names]}

TYPES = tuple(_NAMES)
MANDELBUGS = frozenset({"NAM", "ARB", "MAN"})


def parse_fault_type(text: str) -> str | None:
    """The code that `text` spells, whatever its case and punctuation."""
    return _CODES.get(" ".join(re.findall(r"[^\W_]+", normalize("NFKC", text).lower())))


def format_type_counts(types: Iterable[str]) -> str:
    counts = Counter(types)
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in TYPES if counts[kind])


@dataclass(frozen=True)
class Classification:
    type: str
    reason: str
    entered: bool = False  # by a person; otherwise it is a suggestion

    @property
    def evidence(self) -> str:
        return self.reason if self.entered else f"suggested {self.type}: {self.reason}"
