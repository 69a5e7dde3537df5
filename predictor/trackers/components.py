"""Which module a tracker's component means."""

import re
from collections.abc import Collection

from predictor.tables.sheets import fold

# Where a module's name may be cut for its end to be compared, from the surest way to the least.
_CUTS = (r"^", r"/", r"[\W_]")


def modules_named(component: str, modules: Collection[str]) -> list[str]:
    """The modules that fit best: by their whole name, their last folders or their last words (Broker is shop-broker).

    More than one means that the component could be any of them.
    """
    wanted = fold(component)
    for cut in _CUTS:
        found = [name for name in modules if any(fold(name[at.end() :]) == wanted for at in re.finditer(cut, name))]
        if found and wanted:
            return sorted(found)
    return []
