"""What history and self-training add: a cold `rank` may cost three times a cold `metrics`.

A cold `dataset` may cost no more CPU than that `rank`.

python -m benchmarks.history_speed ZOOKEEPER_CLONE
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cost import Cost, cost_of

MOST_TIMES_METRICS = 3
_RUNS = 3


def cold_cost(command: str, repository: Path) -> Cost:
    """The quickest of several runs, each with an empty cache."""
    costs = []
    for _ in range(_RUNS):
        with TemporaryDirectory() as cache:
            program = Path(sys.executable).with_name("faultrank")
            costs.append(cost_of([program, command, repository, "-o", "-"], {"FAULTRANK_CACHE": cache}))
        if costs[-1].exit_code:
            sys.exit(costs[-1].errors)
    return min(costs, key=lambda cost: cost.wall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path, help="a full clone")
    repository = parser.parse_args().repository
    metrics, rank, dataset = (cold_cost(command, repository) for command in ("metrics", "rank", "dataset"))
    if "fitted to this repository" not in rank.errors:
        sys.exit(f"rank did not train on this repository:\n{rank.errors}")
    for name, cost in (("metrics", metrics), ("rank", rank), ("dataset", dataset)):
        print(f"{name:8}{cost.wall:6.1f} s{cost.cpu:6.1f} CPU s{cost.memory / 2**20:6.0f} MiB")
    ratios = rank.wall / metrics.wall, rank.cpu / metrics.cpu
    print("rank takes {:.2f} times as long, and {:.2f} times the CPU".format(*ratios))
    print(f"dataset takes {dataset.cpu / rank.cpu:.2f} times the CPU of rank")
    sys.exit(max(ratios) > MOST_TIMES_METRICS or dataset.cpu > rank.cpu)


if __name__ == "__main__":
    main()
