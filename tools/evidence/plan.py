"""Prints the tables of docs/evidence/plan.md. The first is the README's headline.

python -m tools.evidence.plan CLONES
"""

from collections.abc import Mapping
from functools import partial

import pandas as pd

import faultrank
from predictor.targets import MANDELBUG
from tools.evidence.page import Section, markdown_table, print_page
from tools.labels.fixed_lines import mandelbug_commits, stored_labels
from tools.projects import JIRA_EXPORTS, TEST_SNAPSHOTS, LabelledCommit
from tools.scoring.mandelbug_plan import HAZARD_ORDERS, mandelbug_orders
from tools.scoring.reading_order import Span, code_lines, faults_found, hotspot_order
from tools.workspace import Workspace

BUDGETS = (0.2, 0.05)
HOTSPOTS, BY_SIZE, DEFAULT_PLAN = "Hotspots", "Largest files", "plan"  # any other order names a bundled model


def reading_order(workspace: Workspace, snapshot: LabelledCommit, order: str) -> list[Span]:
    """Returns the methods in the order of `faultrank plan`, by default or with the bundled model of that name."""

    def spans() -> pd.DataFrame:
        plan = faultrank.plan(
            workspace.path(snapshot.clone),
            rev=snapshot.clone.revision,
            budget="100%",
            model=None if order == DEFAULT_PLAN else order,
            target="mandelbug" if "mandelbug" in order else "any",
        )
        return plan[["file", "line", "end_line"]].dropna()

    return [Span(*row) for row in workspace.saved(f"plan/{snapshot.name}/{order}", spans).itertuples(index=False)]


def score_snapshot(workspace: Workspace, snapshot: LabelledCommit, order: str, mandelbugs: bool) -> pd.DataFrame:
    """Returns the faults of a snapshot, and how many of them an order finds, with a row for each budget."""
    clone, commit = workspace.path(snapshot.clone), snapshot.clone.revision
    fixed = pd.read_csv(stored_labels(snapshot), dtype={"fault": str})
    if mandelbugs and snapshot.jira:
        reports = faultrank.classify(workspace.path(snapshot.jira))
        fixed = fixed[fixed["fault"].isin(reports["id"][reports["type"].isin(MANDELBUG.types)])]
    elif mandelbugs:
        fixed = fixed[fixed["fault"].isin(mandelbug_commits(clone, fixed["fault"]))]
    code = code_lines(clone, commit, snapshot.paths)
    if order in HAZARD_ORDERS:
        spans = mandelbug_orders(clone, commit)[order]
    elif order == BY_SIZE:
        spans = [Span(path) for path in sorted(code, key=lambda path: -len(code[path]))]
    else:
        spans = hotspot_order(clone, commit, code) if order == HOTSPOTS else reading_order(workspace, snapshot, order)
    found = [faults_found(spans, code, fixed, budget) for budget in BUDGETS]
    return pd.DataFrame({"budget": BUDGETS, "found": found, "faults": fixed["fault"].nunique()})


def shares_table(workspace: Workspace, orders: tuple[str, ...], mandelbugs: bool = False) -> str:
    """Returns the share of each project's faults that each order finds, and the mean of the projects."""
    results = pd.concat(
        workspace.saved(
            f"plan/{snapshot.name}/{order}-for-{'mandelbugs' if mandelbugs else 'all-faults'}",
            partial(score_snapshot, workspace, snapshot, order, mandelbugs),
        ).assign(project=snapshot.clone.project, order=order)
        for snapshot in TEST_SNAPSHOTS
        if workspace.includes(snapshot.clone.project)
        for order in orders
    )
    totals = results.groupby(["budget", "order", "project"]).sum()
    shares = (totals["found"] / totals["faults"]).unstack("project").loc[[(b, o) for b in BUDGETS for o in orders]]
    table = shares.assign(Mean=shares.mean(axis=1)).map("{:.0%}".format).reset_index()
    table["budget"] = table["budget"].map("{:.0%}".format)
    table["order"] = [
        order if order in (HOTSPOTS, BY_SIZE, *HAZARD_ORDERS) else f"`{order}`" for order in table["order"]
    ]
    faults = ", ".join(f"{name} {count}" for name, count in totals["faults"].groupby("project").first().items())
    return markdown_table(table.rename(columns={"budget": "Code read", "order": "Order"}), 2) + f"\n\nFaults: {faults}."


_CLONES = [snapshot.clone for snapshot in TEST_SNAPSHOTS]
SECTIONS: Mapping[str, Section] = {
    "headline": Section(_CLONES, partial(shares_table, orders=(DEFAULT_PLAN, HOTSPOTS, BY_SIZE))),
    "models": Section(_CLONES, partial(shares_table, orders=("method", "method-code"))),
    "mandelbugs": Section(
        [*_CLONES, *JIRA_EXPORTS.values()],
        partial(shares_table, orders=("method-mandelbug", "method", HOTSPOTS), mandelbugs=True),
    ),
}

if __name__ == "__main__":
    print_page(__doc__, SECTIONS)
