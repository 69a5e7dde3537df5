"""Writes a plan as SARIF, so that an editor can step through it."""

from faultrank.output.plan import plan_entries
from faultrank.output.plan_summary import headline, plan_notes
from faultrank.output.sarif_log import line_location, path_prefix, sarif_log, sarif_result
from faultrank.planning.plan import Plan
from faultrank.rules.fingerprints import fingerprints
from faultrank.rules.ranks.fault_prone import FaultProne
from faultrank.rules.rule import Finding, Rule


def as_sarif(plan: Plan) -> str:
    """Returns the text of a SARIF file with a result for each planned method, and one for each of its checks."""
    assert plan.ranking.tree
    prefix, rows = path_prefix(plan.ranking.tree.path), plan.rows
    figures = rows.assign(score=rows["risk"]).filter(["rank", "score", "part"]).to_dict("records")
    findings: list[Finding] = []
    about: list[tuple[str, object]] = []
    for entry, checks, own in zip(
        plan_entries(plan.ranking, rows, plan.warns_of_no_tests), rows["check"], figures, strict=True
    ):
        ranked = FaultProne(entry.rank, len(rows), "planned methods", True, "; ".join(entry.reasons))
        findings += [Finding(ranked, entry.entity), *checks]
        about += [(entry.name, own), *[(f"{entry.name}:", own)] * len(checks)]
    results = [
        sarif_result(each, fingerprint, subject, line_location(prefix, each.entity.file, each.shown_line), prefix)
        | {"properties": properties}
        for each, fingerprint, (subject, properties) in zip(findings, fingerprints(findings), about, strict=True)
    ]
    rules: list[type[Rule]] = [FaultProne, *(each.rule for each in findings)]
    return sarif_log(list(dict.fromkeys(rules)), results, [*plan_notes(plan), headline(plan)])
