"""Matches the components of an issue tracker to the modules of a source tree."""

import re
from collections.abc import Collection

from predictor.tables.sheets import fold

# A component must equal the end of a module's name. These are the places where that end may start, the strictest first.
_BOUNDARIES = (r"^", r"/", r"[\W_]")


def modules_named(component: str, modules: Collection[str]) -> list[str]:
    """Returns the modules that a tracker's component may mean. More than one means that it is ambiguous.

    It tries their whole names, then their last folders, then their last words (Broker matches shop-broker).
    """
    wanted = fold(component)
    for boundary in _BOUNDARIES:
        found = [
            name for name in modules if any(fold(name[at.end() :]) == wanted for at in re.finditer(boundary, name))
        ]
        if found and wanted:
            return sorted(found)
    return []
