"""Data only: each language's vocabulary, lists of library names, the JDK's signatures and fault words."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


@cache
def load(name: str) -> dict[str, Any]:
    """Returns the contents of `name`.toml in this folder. The result is shared, so callers must not change it."""
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
