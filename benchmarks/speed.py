"""Times faultrank beside lizard and g++ on the same files: `python -m benchmarks.speed TREE...`."""

import argparse
import platform
import random
import re
import shutil
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.cost import Cost, cost_of, quickest
from extractor.discovery.opening import open_tree
from extractor.discovery.tree import Settings
from extractor.errors import SourceError
from extractor.running.run import available_cores

PROGRAMS = Path(sys.executable).parent
COMPILED_SUFFIXES = {".c", ".cc", ".cpp", ".cxx"}
# A `return` that follows a whole statement, so that another statement may go between the two.
RETURN = re.compile(rb"^[ \t]+\w[^\n/]*;\r?\n(?=[ \t]+return\b)", re.MULTILINE)
NEW_DECISION = b"\tif (1 > 2) { };\n"  # the same in Java, C++ and C
NEW_METHOD = b"public static int %s(String text, long a, long%s b) { return text.length(); }\n"


@dataclass(frozen=True)
class Result:
    """The size of a tree, and the cost of measuring it with an empty cache."""

    name: str
    lines: int
    cold: Cost


def main() -> None:
    """Prints the figures for each tree, and compares later trees with the first."""
    options = _arguments()
    print(f"{platform.platform()}, {available_cores()} cores, Python {platform.python_version()}")
    print(f"faultrank {version('faultrank')}, lizard {version('lizard')}, {options.jobs} jobs")
    starts = [_succeed([PROGRAMS / "faultrank", "--help"]).wall for _ in range(5)]
    _figure("faultrank --help, seconds (median of 5)", statistics.median(starts), 0.4)
    results = []
    for tree in options.trees:
        with TemporaryDirectory(prefix="faultrank-benchmark-") as scratch:
            results.append(_benchmark(tree, Path(scratch), options))
    first, *others = results
    for other in others:
        print(f"\n{other.name} / {first.name}, per line")
        scale = first.lines / other.lines
        _figure("wall time", scale * other.cold.wall / first.cold.wall, 1.3)
        _figure("CPU time", scale * other.cold.cpu / first.cold.cpu, 1.3)
        _figure("peak memory", scale * other.cold.memory / first.cold.memory, 1.3)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("trees", nargs="+", type=Path, metavar="TREE", help="later ones are compared with the first")
    parser.add_argument("--jobs", type=int, default=available_cores(), help="for faultrank and lizard")
    parser.add_argument("--production", action="store_true", help="leave out test, generated and vendored files")
    parser.add_argument("--runs", type=int, default=1, metavar="N", help="keep the quickest of N, taken in turns")
    parser.add_argument("--sample", type=int, default=0, metavar="N", help="give g++ N random files, not all")
    parser.add_argument("--gxx", action="append", default=[], metavar="FLAG", help="for g++, as in --gxx=-std=c++20")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    return options


def _benchmark(tree: Path, scratch: Path, options: argparse.Namespace) -> Result:
    copy = scratch / "tree"
    try:
        with open_tree(tree, None, Settings(all=not options.production)) as found:
            shutil.copytree(found.root, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            for path, file in found.held.items():  # of a bare repository
                (copy / path).parent.mkdir(parents=True, exist_ok=True)
                (copy / path).write_bytes(file.data)
        with open_tree(copy, None, Settings(all=not options.production)) as found:
            files = [copy / file.path for file in found.files]
    except SourceError as error:
        sys.exit(str(error))
    sizes = {file: len(file.read_bytes().splitlines()) for file in files}
    lines = sum(sizes.values())
    compiled = [file for file in files if file.suffix in COMPILED_SUFFIXES]
    print(f"\n{tree}: {len(files):,} files, {lines:,} lines")
    print(f"  {'':32}{'wall s':>9}{'CPU s':>9}{'peak MB':>9}{'CPU ms/kloc':>13}{'MB/kloc':>9}")

    def faultrank(label: str, cache: str) -> tuple[Cost, bytes]:
        output = scratch / "metrics.csv"
        command = ["metrics", str(copy), "-o", str(output), f"--jobs={options.jobs}"]
        cost = _succeed([PROGRAMS / "faultrank", *command, *([] if options.production else ["--all"])], cache)
        _row(f"faultrank, {label}", cost, lines)
        return cost, output.read_bytes()

    (scratch / "files.txt").write_text("".join(f"{file}\n" for file in files))
    # An installed program has its bytecode compiled, which a checkout gets only by running.
    _succeed([PROGRAMS / "faultrank", "metrics", min(compiled or files, key=sizes.__getitem__), "--no-cache"])
    _succeed([PROGRAMS / "lizard", "--version"])
    # With a negative -i, lizard does not fail for having warnings.
    lizards, colds = [], []
    for _ in range(options.runs):
        lizards.append(_succeed([PROGRAMS / "lizard", f"-t{options.jobs}", "-i", "-1", "-f", scratch / "files.txt"]))
        _row("lizard", lizards[-1], lines)
        cost, before = faultrank("cold", cache := mkdtemp(dir=scratch))
        colds.append(cost)
    lizard, cold, edited = quickest(lizards), quickest(colds), _file_to_edit(compiled or files, sizes)
    ratios: list[tuple[str, float, float | None]] = []

    def again(change: str, make: Callable[[int], None], target: float | None) -> None:
        """Times a run after an edit, and checks its output. `make` edits the file in a new way for each run."""
        nonlocal before
        warms = []
        for run in range(options.runs):
            make(run)
            warm, incremental = faultrank(f"after {change}", cache)
            warms.append(warm)
        _, fresh = faultrank("cold again", mkdtemp(dir=scratch))
        if incremental != fresh:
            sys.exit(f"The output after {change} differs from a cold run's.")
        if fresh == before:
            print("  That change does not show in the class table.")
        before = fresh
        ratios.append((f"after {change} / cold, wall time", quickest(warms).wall / cold.wall, target))

    again("one edit", lambda _: _add_decision(edited), 0.1 if edited.suffix != ".java" else 0.12)
    if edited.suffix == ".java":
        again("a new method", lambda run: _add_method(edited, f"addedByTheBenchmark{run}", 0), 0.25)
        # The worst case, as every file that has the name is bound again.
        again("a new `get`", lambda run: _add_method(edited, "get", run), None)
    ratios += _hazards_beside_metrics(copy, edited, scratch, options)
    print(f"  Each change was to {edited.relative_to(copy)}, and gave the metrics of a cold run.")
    _figure("cold / lizard, wall time", cold.wall / lizard.wall, None if compiled else 0.85)
    for ratio in ratios:
        _figure(*ratio)
    _figure("peak memory, GB", cold.memory / 1e9, None)
    if compiled:
        _beside_gxx(cold, copy, compiled, sizes, options)
    return Result(str(tree), lines, cold)


def _hazards_beside_metrics(
    tree: Path, edited: Path, scratch: Path, options: argparse.Namespace
) -> list[tuple[str, float, float | None]]:
    """Returns the time of `hazards` as a multiple of that of `metrics`, cold and after an edit."""
    arguments = [str(tree), "-o", "-", f"--jobs={options.jobs}", *([] if options.production else ["--all"])]
    costs: defaultdict[tuple[str, str], list[Cost]] = defaultdict(list)
    stages = "cold", "after one edit"
    for _ in range(options.runs):
        caches = {command: mkdtemp(dir=scratch) for command in ("metrics", "hazards")}
        for stage in stages:
            for command, cache in caches.items():
                costs[stage, command].append(_succeed([PROGRAMS / "faultrank", command, *arguments], cache))
            _add_decision(edited)
    ratios: list[tuple[str, float, float | None]] = []
    for stage in stages:
        hazards, metrics = (quickest(costs[stage, command]) for command in ("hazards", "metrics"))
        ratios.append((f"hazards / metrics, {stage}, wall time", hazards.wall / metrics.wall, 1.3))
        ratios.append((f"hazards / metrics, {stage}, CPU time", hazards.cpu / metrics.cpu, None))
    return ratios


def _file_to_edit(files: Sequence[Path], sizes: dict[Path, int]) -> Path:
    """Returns the file of median size, or the nearest one that has a place for a new decision."""
    by_size = sorted(files, key=sizes.__getitem__)
    middle = len(files) // 2
    for file in by_size[middle:] + by_size[:middle][::-1]:
        if RETURN.search(file.read_bytes()):
            return file
    sys.exit("No method in this tree has a statement and then a `return`, so there is none to edit.")


def _add_decision(file: Path) -> None:
    """Adds an `if` statement to a method. It ends with a semicolon, so that the next edit can follow it."""
    file.write_bytes(RETURN.sub(lambda statement: statement[0] + NEW_DECISION, file.read_bytes(), count=1))


def _add_method(file: Path, name: str, overload: int) -> None:
    """Adds a method at the end of the file's last class."""
    start, brace, rest = file.read_bytes().rpartition(b"}")
    file.write_bytes(start + NEW_METHOD % (name.encode(), b"[]" * overload) + brace + rest)


def _beside_gxx(
    cold: Cost, root: Path, compiled: list[Path], sizes: dict[Path, int], options: argparse.Namespace
) -> None:
    if not shutil.which("g++"):
        print("  g++ is not installed.")
        return
    sample = random.Random(0).sample(compiled, min(options.sample or len(compiled), len(compiled)))
    includes = [f"-I{root / folder}" for folder in (".", "include", "src")]

    def compile_all() -> dict[Path, Cost]:
        gxx = ["g++", "-fsyntax-only", "-w", *includes, *options.gxx]
        return {file: cost_of([*gxx, "-xc" if file.suffix == ".c" else "-xc++", file]) for file in sample}

    costs = min((compile_all() for _ in range(options.runs)), key=lambda each: sum(cost.cpu for cost in each.values()))
    # A file that fails, as for a missing header, stops early and would make g++ look quick.
    passed = [file for file in sample if not costs[file].exit_code]
    print(
        f"  g++ -fsyntax-only accepted {len(passed)} of the {len(sample)} files tried, of {len(compiled)} to compile."
    )
    if failed := [file for file in sample if file not in passed]:
        complaint = next((line for line in costs[failed[0]].errors.splitlines() if "error" in line), "")
        print(f"  The others are not counted; --gxx may help: {complaint.removeprefix(f'{root}/')}")
    if passed:
        cpu, lines = sum(costs[file].cpu for file in passed), sum(sizes[file] for file in passed)
        wall, memory = sum(costs[file].wall for file in passed), max(costs[file].memory for file in passed)
        _row("g++, one file at a time", Cost(wall, cpu, memory, 0, ""), lines)
        _figure("cold / g++, CPU time per line", cold.cpu / sum(sizes.values()) / (cpu / lines), 0.15)
        # Here faultrank's cost is not spread over the headers' lines, which g++ reads too but is not credited with.
        whole = cpu / lines * sum(sizes[file] for file in compiled)
        estimated = "" if len(passed) == len(compiled) else " (estimate)"
        _figure(f"cold / g++, CPU time for the tree{estimated}", cold.cpu / whole, 0.2)


def _succeed(command: Sequence[str | Path], cache: str = "") -> Cost:
    cost = cost_of(command, {"FAULTRANK_CACHE": cache, "PYTHONDONTWRITEBYTECODE": ""})
    if cost.exit_code:
        sys.exit(f"{command[0]} failed with exit code {cost.exit_code}:\n{cost.errors}")
    return cost


def _row(label: str, cost: Cost, lines: int) -> None:
    totals = f"{cost.wall:9.2f}{cost.cpu:9.2f}{cost.memory / 1e6:9.0f}"
    print(f"  {label:32}{totals}{cost.cpu * 1e6 / lines:13.1f}{cost.memory / 1e3 / lines:9.2f}", flush=True)


def _figure(label: str, value: float, target: float | None) -> None:
    print(f"  {label:46}{value:7.2f}" + (f"   target: at most {target}" if target else ""), flush=True)


if __name__ == "__main__":
    main()
