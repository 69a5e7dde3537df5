"""Times every command on each tree, cold and warm, on the command line and through the API. It prints Markdown.

Cold is with an empty cache, and warm is the same run again. `report` is `rank --report`, and `diff` is of the last
commit that changed production code. The API's times are those of the call, without its imports. Memory is the peak over
all processes. The exit code is 1 if a run of this checkout fails, or a ratio is over its limit.
"""

import argparse
import platform
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.cost import Cost, quickest
from benchmarks.running import compile_bytecode, costs_of
from benchmarks.workloads import NAMES, Workload, workload
from extractor.errors import SourceError
from extractor.running.run import available_cores

HERE = Path(__file__).resolve().parents[1]
# A run, the run that it is compared with, and the highest allowed ratio of their times.
RATIOS = [
    ("cold hazards", "cold metrics", 1.3),
    ("warm hazards", "warm metrics", 1.3),
    ("cold rank", "cold metrics", 1.5),
    ("cold plan", "cold rank", 1.25),
    ("warm plan", "warm rank", 1.25),
    ("cold dataset", "cold rank", 1),
    ("warm diff", "cold metrics", 1 / 3),
]


class Timing(NamedTuple):
    """The cost of a command with an empty cache, and of the same command again."""

    cold: Cost
    warm: Cost


def main() -> None:
    """Prints a table for each tree."""
    options = _arguments()
    for checkout in options.checkouts:
        compile_bytecode(checkout)
    print(f"{platform.platform()}, {available_cores()} cores, Python {platform.python_version()}.")
    print(f"The quickest of {options.runs} for each figure.")
    try:
        passed = [_benchmark(tree.resolve(), options) for tree in options.trees]
    except SourceError as error:
        sys.exit(str(error))
    sys.exit(not all(passed))


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.commands", description=__doc__)
    parser.add_argument("trees", nargs="+", type=Path, metavar="TREE", help="a full clone")
    parser.add_argument("--commands", default=",".join(NAMES), metavar="A,B", help=f"some of {', '.join(NAMES)}")
    parser.add_argument("--through", choices=["cli", "api"], help="time only the command line, or only the API")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="another faultrank, to time in turn with this")
    parser.add_argument("--runs", type=int, default=1, metavar="N", help="keep the quickest of N")
    options = parser.parse_args()
    options.commands = options.commands.split(",")
    options.ways = [options.through] if options.through else ["cli", "api"]
    options.checkouts = [HERE, *([options.beside.resolve()] if options.beside else [])]
    if unknown := set(options.commands) - set(NAMES):
        parser.error(f"there is no command {min(unknown)}")
    if not (options.checkouts[-1] / "faultrank" / "cli.py").is_file():
        parser.error(f"{options.beside} is not a checkout of faultrank")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    return options


def _benchmark(tree: Path, options: argparse.Namespace) -> bool:
    print(f"\n### {tree.name}\n")
    beside = [f"{each}, {options.checkouts[1].name}" for each in ("Cold", "Warm", "Memory")] if options.beside else []
    _heading(["Command", "Through"], ["Cold", "CPU", "Memory", "Warm", "CPU", "Memory", *beside])
    costs: dict[tuple[str, str], Cost] = {}
    failures: list[str] = []
    all_succeeded = True
    with TemporaryDirectory(prefix="faultrank-benchmark-") as scratch:
        for name in options.commands:
            work = workload(name, tree, Path(scratch))
            for way in options.ways if work.call else set(options.ways) - {"api"}:
                rounds = [[_time(each, work, way) for each in options.checkouts] for _ in range(options.runs)]
                own, *others = timings = [_quickest(each) for each in zip(*rounds, strict=True)]
                _row(
                    [f"`{name}`", way.upper(), *_cells(own), *(cell for each in others for cell in _beside(each, own))]
                )
                for checkout, timing in zip(options.checkouts, timings, strict=True):
                    if isinstance(timing, str):
                        failures.append(f"- `{name}` failed in {checkout.name}, through the {way.upper()}: {timing}")
                if isinstance(own, Timing):
                    costs |= {(way, f"cold {name}"): own.cold, (way, f"warm {name}"): own.warm}
                else:
                    all_succeeded = False
    within_limits = _print_ratios(costs, options.ways)
    print(*([""] if failures else []), *failures, sep="\n")
    return all_succeeded and within_limits


def _time(checkout: Path, work: Workload, way: str) -> Timing | str:
    """Runs a workload cold and then warm. If it fails, returns the last line of its error."""
    costs = costs_of(work, checkout, way)
    return Timing(*costs) if isinstance(costs, list) else costs


def _quickest(runs: Iterable[Timing | str]) -> Timing | str:
    timings = []
    for run in runs:
        if isinstance(run, str):
            return run
        timings.append(run)
    return Timing(*map(quickest, zip(*timings, strict=True)))


def _cells(timing: Timing | str) -> Iterator[str]:
    if isinstance(timing, str):
        yield from ["failed", *[""] * 5]
        return
    for cost in timing:
        yield from (f"{cost.wall:.2f} s", f"{cost.cpu:.2f} s", _megabytes(cost))


def _beside(other: Timing | str, own: Timing | str) -> list[str]:
    """Returns the other checkout's times, each with this checkout's time as a multiple of it."""
    if isinstance(other, str):
        return ["failed", "", ""]
    times = [f"{cost.wall:.2f} s" for cost in other]
    if isinstance(own, Timing):
        times = [f"{text} ({a.wall / b.wall:.2f})" for text, a, b in zip(times, own, other, strict=True)]
    return [*times, _megabytes(other.cold)]


def _print_ratios(costs: dict[tuple[str, str], Cost], ways: list[str]) -> bool:
    """Prints the ratios that were measured, and returns whether all are within their limits."""
    measured = [(way, *ratio) for ratio in RATIOS for way in ways if all((way, run) in costs for run in ratio[:2])]
    if measured:
        print()
        _heading(["Ratio", "Through"], ["Time", "CPU", "Limit"])
    within_limits = True
    for way, run, baseline, limit in measured:
        cost, other = costs[way, run], costs[way, baseline]
        ratios = cost.wall / other.wall, cost.cpu / other.cpu, limit
        _row([f"{run} / {baseline}", way.upper(), *(f"{each:.2f}" for each in ratios)])
        within_limits &= ratios[0] <= limit
    return within_limits


def _megabytes(cost: Cost) -> str:
    return f"{cost.memory / 1e6:,.0f} MB"


def _heading(words: list[str], numbers: list[str]) -> None:
    _row([*words, *numbers])
    print("|" + "---|" * len(words) + "--:|" * len(numbers))


def _row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
