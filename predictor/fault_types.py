"""The fault types of Carrozza et al. (Bohrbug, Mandelbug and others), and the classification of one fault."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from unicodedata import normalize

# Each type's code, and the other spellings that people use. Users' files hold these, so never remove one.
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
    """Returns the fault type code that `text` names, such as "BOH" for "Bohrbug", or None. Case does not matter."""
    return _CODES.get(" ".join(re.findall(r"[^\W_]+", normalize("NFKC", text).lower())))


def format_type_counts(types: Iterable[str]) -> str:
    """Returns how many faults there are of each type, as text such as "12 BOH, 3 NAM"."""
    counts = Counter(types)
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in TYPES if counts[kind])


@dataclass(frozen=True)
class Classification:
    """The type of one fault, with the reason for it, and whether a person entered it or faultrank suggested it."""

    type: str
    reason: str
    entered: bool = False  # True if a person entered the type, False if it is a suggestion

    @property
    def evidence(self) -> str:
        """The text of the `evidence` column: the reason, preceded by "suggested TYPE:" for a suggestion."""
        return self.reason if self.entered else f"suggested {self.type}: {self.reason}"
