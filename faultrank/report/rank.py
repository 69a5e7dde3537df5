"""The HTML report of `rank` and `plan`.

The answer and the evidence are plain HTML; scripts add the plan, map and table.
"""

from collections import Counter

from extractor.history.entity_history import HORIZON_YEARS
from extractor.running.memory import collector_paused
from faultrank.output.terminal import printable
from faultrank.output.wording import model_line, summary
from faultrank.planning.budget import LINES_PER_DAY
from faultrank.report.file_panels import panels
from faultrank.report.methods import methods_and_plan, plan_of_rows
from faultrank.report.page import pack_for_script, render
from faultrank.report.rank_hazards import listed_hazards
from faultrank.report.rows import add_fixes, add_mandelbugs, rows_by_level
from faultrank.report.trust import trust_card
from faultrank.report_data.data import ReportData

_SCRIPTS = ["elements", "address", "squarify", "map", "drawer", "levels", "plan", "table", "panel", "rank"]
_MANDELBUG_CAVEAT = (
    "The Mandelbug labels were suggested by a program, so use this only as a guide to where to look. "
    "`faultrank backtest --target mandelbug` tests the ranking on this repository."
)
_FILES_PER_PARCEL = 250  # the page unpacks the details of this many files at a time


@collector_paused()
def rank_page(details: ReportData) -> str:
    """Returns the HTML page for a ranking."""
    ranking, tree, methods = details.ranking, details.ranking.tree, details.methods
    levels = rows_by_level(ranking)
    # The answer names files or classes: a module is too large to read, and the plan shows the methods.
    named = "file" if "file" in levels and (ranking.level == "module" or ranking.level not in levels) else ranking.level
    paths = list(ranking.tables["file"]["file"]) if details.files and "file" in levels else []
    main, files = levels[named], list(panels(paths, details.files))
    if files:
        add_fixes(levels["file"], files)
    by_density = ranking.order == "density"
    columns, plan = (
        methods_and_plan(methods, paths, by_density) if methods and files else (None, plan_of_rows(ranking, named))
    )
    if details.mandelbugs:
        add_mandelbugs(levels, ranking, details.mandelbugs)
    tested = [methods.ranking] if methods and columns and not ranking.is_plan else []
    data = {
        "levels": list(levels.values()),
        "methods": columns,
        "plan": plan,
        "hazards": listed_hazards(ranking),
        "main": main.kind,
        "asked": "method" if columns and ranking.level == "method" else main.kind,
        "subject": printable(details.title),
        "since": printable(ranking.changed.since) if ranking.changed else None,
        "faults": ranking.target.faults,
        "fix_years": HORIZON_YEARS,
    }
    return render(
        "rank",
        ["controls", "rank", "map", "drawer", "charts"],
        _SCRIPTS,
        subject=details.title,
        ranking=ranking,
        tree=tree,
        since=data["since"],
        main=main,
        whole=levels.get("file", main),
        modules=levels.get("module") if main.kind != "module" else None,
        plan=plan,
        budget=details.budget,
        pace=LINES_PER_DAY,
        evidence=list(map(trust_card, [*tested, ranking])),
        mandelbug_notes=[model_line(details.mandelbugs), _MANDELBUG_CAVEAT] if details.mandelbugs else [],
        notes=summary(ranking, with_model=False),
        troubled=tree.not_fully_parsed if tree else [],
        left_out=Counter((file.module, file.role) for file in tree.left_out).most_common() if tree else [],
        parcels=[pack_for_script(files[at : at + _FILES_PER_PARCEL]) for at in range(0, len(files), _FILES_PER_PARCEL)],
        parcel_size=_FILES_PER_PARCEL,
        data=pack_for_script(data),
    )
