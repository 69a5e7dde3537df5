from faultrank.rules.rule import Rule


class FaultProne(Rule, frozen=True):
    """This code ranks high, within its own project, on the metrics that have predicted faults before.

    No fault has been found here. The rank says where review and tests are most likely to find one. Run
    `faultrank backtest` to see how well the ranking has done on this repository.
    """

    command = "rank"
    name = "fault-prone"
    title = "Fault-prone code"

    rank: int
    among: int
    rows: str  # what was ranked, in the plural: "files"
    is_per_line: bool
    reasons: str

    def message(self) -> str:
        order = "risk per line" if self.is_per_line else "risk"
        return f"ranks {self.rank:,} of {self.among:,} {self.rows} by {order}: {self.reasons}"
