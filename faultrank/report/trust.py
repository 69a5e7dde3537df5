"""Builds the report's section on how far to trust a ranking."""

from typing import NamedTuple

from faultrank.output.trust import TrustStatement, describe_trust
from faultrank.output.wording import describe_chosen_model, metric_labels
from faultrank.ranking.ranking import Ranking
from faultrank.report.charts import Chart, effort_chart
from predictor.evaluation.effort_aware import PLAN
from predictor.tables.table import PLURAL


class TrustCard(NamedTuple):
    """The backtest result for one ranking or plan, with its chart and a description of the model."""

    subject: str  # "plan" or "ranking"
    verdict: TrustStatement
    caption: str
    chart: Chart | None
    model: str
    reads: list[str]  # the model's features, in words


def trust_card(ranking: Ranking) -> TrustCard:
    """Returns what the report shows on how far to trust this ranking."""
    subject, past, labels = "plan" if ranking.is_plan else "ranking", ranking.choice.hindsight, metric_labels(ranking)
    caption, chart = "", None
    if past and (test := past.test(ranking.order)).judgement:
        caption = (
            f"Faults found by reading {PLURAL[past.level]} in the order of the {subject} made on {past.reading.start}"
        )
        chart = effort_chart(test.curves().replace({"ranking": {PLAN: f"the {subject}"}}), "Share of the lines read")
    reads = [labels.get(name, name) for name in ranking.model.feature_names]
    return TrustCard(
        subject, describe_trust(ranking), caption, chart, describe_chosen_model(ranking), list(dict.fromkeys(reads))
    )
