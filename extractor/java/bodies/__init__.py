"""Builds a `Unit` for each Java file: its classes, fields and method bodies, as the hazard rules see them.

The file is lowered and bound again by the first pass's own code, which is traced to learn what each syntax node refers
to (`tracing`). A walk over the syntax tree then builds the statements and expressions.
"""

from extractor.java.bodies import expressions, statements  # noqa: F401  (they register their handlers)
from extractor.java.bodies.inputs import UnitInput, build_unit, unit_inputs

__all__ = ["UnitInput", "build_unit", "unit_inputs"]
