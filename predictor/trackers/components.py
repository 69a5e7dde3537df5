"""Which module a tracker's component means."""

import re
from collections.abc import Collection

from predictor.tables.sheets import fold

# A component must equal the end of a module's name. Where that end may start, the strictest first.
_BOUNDARIES = (r"^", r"/", r"[\W_]")


def modules_named(component: str, modules: Collection[str]) -> list[str]:
    """The modules that fit best: by their whole name, their last folders or their last words (Broker is shop-broker).

    More than one means that the component could be any of them.
    """
    wanted = fold(component)
    for boundary in _BOUNDARIES:
        found = [
            name for name in modules if any(fold(name[at.end() :]) == wanted for at in re.finditer(boundary, name))
        ]
        if found and wanted:
            return sorted(found)
    return []
