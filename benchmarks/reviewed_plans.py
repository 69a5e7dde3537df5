"""Times `plan` with 50 reviewed plans beside `plan` alone, in CPU seconds with a warm cache.

Each reviewed file is a whole plan of the default budget, with its own fiftieth of the boxes ticked. So both runs plan
about as many methods, and every file adds ticks. The exit code is 1 if the ratio is over 1.1.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cost import cost_of
from benchmarks.workloads import COMMAND

PLANS = 50
LIMIT = 1.1


def main() -> None:
    """Prints the two times and their ratio."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reviewed_plans", description=__doc__)
    parser.add_argument("tree", type=Path, metavar="TREE", help="a full clone")
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="keep the quickest of N")
    options = parser.parse_args()
    with TemporaryDirectory(prefix="faultrank-benchmark-") as name:
        scratch = Path(name)
        _cpu_seconds(options.tree, scratch, [])  # this fills the cache, and writes the plan to tick
        reviewed = [word for file in _ticked_copies(scratch / "plan.md") for word in ("--reviewed", str(file))]
        rounds = [[_cpu_seconds(options.tree, scratch, more) for more in ([], reviewed)] for _ in range(options.runs)]
    alone, with_plans = map(min, zip(*rounds, strict=True))
    print(f"Alone: {alone:.2f} s. With {PLANS} plans: {with_plans:.2f} s. Ratio: {with_plans / alone:.2f}.")
    sys.exit(with_plans > LIMIT * alone)


def _cpu_seconds(tree: Path, scratch: Path, more: list[str]) -> float:
    words = ["plan", str(tree), "-o", str(scratch / "plan.md"), *more]
    cost = cost_of([sys.executable, "-c", COMMAND, *words], {"FAULTRANK_CACHE": str(scratch / "cache")})
    if cost.exit_code:
        sys.exit(cost.errors)
    return cost.cpu


def _ticked_copies(plan: Path) -> list[Path]:
    opening, *entries = plan.read_text(encoding="utf-8").split("\n- [ ]")
    files = [plan.with_name(f"week-{week}.md") for week in range(PLANS)]
    for week, file in enumerate(files):
        boxes = (f"\n- [{'x' if place % PLANS == week else ' '}]{entry}" for place, entry in enumerate(entries))
        file.write_text(opening + "".join(boxes), encoding="utf-8")
    return files


if __name__ == "__main__":
    main()
