"""Prints how many real fixes of races, deadlocks and leaks `faultrank hazards` would have caught.

    python -m tools.evidence.hazards CLONES

The fixes in tools/data/hazard_fixes.csv were chosen by their subjects. Its last three columns are model-labelled, and
the score does not use them.
"""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd

from tools.evidence.page import Section, markdown_table, print_page
from tools.projects import DATA
from tools.scoring.caught_hazards import check_fix
from tools.workspace import Clone, Workspace

FIXES = pd.read_csv(DATA / "hazard_fixes.csv", dtype=str)
FIX_COMMITS = [Clone(repository, commit) for repository, commit in zip(FIXES["repo"], FIXES["commit"], strict=True)]
_FIXES_AT_ONCE = 2


def caught_table(workspace: Workspace) -> str:
    """Returns the fixes caught in all, for each language, and for each kind of fault."""

    def outcome(row: int) -> pd.DataFrame:
        fix = FIX_COMMITS[row]
        name = f"hazards/{fix.project}/{fix.revision}"
        return workspace.saved(name, lambda: pd.DataFrame([check_fix(workspace.path(fix), fix.revision)]))

    rows = [row for row, fix in enumerate(FIX_COMMITS) if workspace.includes(fix.project)]
    with ThreadPoolExecutor(_FIXES_AT_ONCE) as pool:
        results = pd.concat(pool.map(outcome, rows)).set_axis(rows).join(FIXES)
    groups = [("all", results), *results.groupby("language"), *results.groupby("kind")]
    table = [
        {
            "Fixes": name,
            "Caught": f"{group['caught'].sum()} of {len(group)}",
            "A rule rose": group["rose"].sum(),
            "Findings per 1,000 lines": f"{1000 * group['findings'].sum() / group['lines'].sum():.1f}",
        }
        for name, group in groups
    ]
    return markdown_table(pd.DataFrame(table))


if __name__ == "__main__":
    print_page(__doc__, {"caught": Section(FIX_COMMITS, caught_table)})
