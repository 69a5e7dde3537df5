"""Lowers one Java file from its syntax tree to declarations and operations. No other file is needed."""

from extractor.java.lower import expressions, statements, switches  # noqa: F401  (they register their handlers)
from extractor.java.lower.file import lower

__all__ = ["lower"]
