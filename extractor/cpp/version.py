"""What the cache's keys must cover besides a tree."""

from functools import cache
from pathlib import Path

import grammars
from extractor.running.cache import code_version


@cache
def front_end_version() -> bytes:
    sources = [*Path(__file__).parent.rglob("*.py"), grammars.FOLDER / "cpp.toml"]
    return code_version(sources, ["libclang-ng", "msgspec"])
