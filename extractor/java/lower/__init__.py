"""Lowering one Java file, which needs no other file."""

from extractor.java.lower import expressions, statements, switches  # noqa: F401  (they register their handlers)
from extractor.java.lower.file import lower

__all__ = ["lower"]
