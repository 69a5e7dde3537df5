"""Builds the units that the hazard rules look at, for C++ and C.

The compiler does not run again. Each file is parsed from its text, and its names are bound with the symbols of the
files that it includes. Where that is not enough, the bindings of the first pass are found by their line and name.
"""

from extractor.cpp.bodies.inputs import UnitInput, unit_inputs
from extractor.cpp.bodies.unit_builder import build_unit

__all__ = ["UnitInput", "build_unit", "unit_inputs"]
