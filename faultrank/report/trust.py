"""The evidence for a ranking, as its page shows it."""

from typing import NamedTuple

from faultrank.output.trust import Verdict, describe_trust
from faultrank.output.wording import describe_chosen_model, metric_labels
from faultrank.ranking.ranking import Ranking
from faultrank.report.charts import Chart, effort_chart
from predictor.evaluation.effort_aware import PLAN
from predictor.tables.table import PLURAL


class Evidence(NamedTuple):
    subject: str  # "plan" or "ranking"
    verdict: Verdict
    caption: str
    chart: Chart | None
    model: str
    reads: list[str]  # the model's features, in words


def evidence_for(ranking: Ranking) -> Evidence:
    subject, past, labels = "plan" if ranking.is_plan else "ranking", ranking.choice.hindsight, metric_labels(ranking)
    caption, chart = "", None
    if past and (test := past.test(ranking.order)).judgement:
        caption = f"Reading {PLURAL[past.level]} in the {subject}'s order of {past.reading.start}"
        chart = effort_chart(test.curves().replace({"ranking": {PLAN: f"the {subject}"}}), "Share of the lines read")
    reads = [labels.get(name, name) for name in ranking.model.feature_names]
    return Evidence(
        subject, describe_trust(ranking), caption, chart, describe_chosen_model(ranking), list(dict.fromkeys(reads))
    )
