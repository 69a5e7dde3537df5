"""The HTML report of `rank` and `plan`.

The answer and the evidence are plain HTML; scripts add the plan, map and table.
"""

from collections import Counter

from extractor.history.entity_history import HORIZON_YEARS
from extractor.running.memory import collector_paused
from faultrank.output.terminal import printable
from faultrank.output.wording import model_line, summary
from faultrank.planning.budget import LINES_PER_DAY
from faultrank.report.checklist import checklist_texts
from faultrank.report.file_panels import panels
from faultrank.report.methods import PlanOrder, method_columns, plan_of_methods, plan_of_rows, positions_in_page
from faultrank.report.page import pack_for_script, render
from faultrank.report.rank_hazards import listed_hazards
from faultrank.report.rows import add_fixes, add_mandelbugs, rows_by_level
from faultrank.report.trust import trust_card
from faultrank.report_data.data import ReportData

_SCRIPTS = ["elements", "address", "squarify", "map", "drawer", "more", "levels"]
_SCRIPTS += ["hazards", "split", "plan", "checklist", "search", "table", "panel", "rank"]
_MANDELBUG_CAVEAT = (
    "The Mandelbug labels were suggested by a program, so use this only as a guide to where to look. "
    "`faultrank backtest --target mandelbug` tests the ranking on this repository."
)
_FILES_PER_PARCEL = 250  # the page unpacks the details of this many files at a time


@collector_paused()
def rank_page(details: ReportData) -> str:
    """Returns the HTML page for a ranking."""
    ranking, tree = details.ranking, details.ranking.tree
    levels = rows_by_level(ranking)
    # The answer names files or classes: a module is too large to read, and the plan shows the methods.
    named = "file" if "file" in levels and (ranking.level == "module" or ranking.level not in levels) else ranking.level
    paths = list(ranking.tables["file"]["file"]) if details.files and "file" in levels else []
    main, methods = levels[named], details.methods if paths else None
    if methods:
        place = positions_in_page(methods, by_density=ranking.order == "density")
        rows, columns = methods.rows.loc[place.index], method_columns(methods, place, paths)
        plan: PlanOrder | None = plan_of_methods(methods, place)
        checklist = pack_for_script(checklist_texts(methods, place, paths))
    else:
        rows, columns, plan, checklist = None, None, plan_of_rows(ranking, named), ""
    files = list(panels(paths, details.files, rows))
    if files:
        add_fixes(levels["file"], files)
    hazards = listed_hazards(ranking, [] if rows is None else rows["entity"].tolist())
    if details.mandelbugs:
        add_mandelbugs(levels, ranking, details.mandelbugs)
    tested = [methods.plan.ranking] if methods and not ranking.is_plan else []
    data = {
        "levels": list(levels.values()),
        "methods": columns,
        "plan": plan,
        "hazards": hazards,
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
        checklist=checklist,
        hazards=hazards,
        hazard_rules=sorted({each.rule for each in hazards if each.method is not None}),
        has_coverage=bool(columns and columns.coverage),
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
