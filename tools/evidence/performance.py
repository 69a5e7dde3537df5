"""Runs the benchmarks behind docs/evidence/performance.md. They need the `dev` extra, and a machine that is idle.

python -m tools.evidence.performance CLONES
"""

import subprocess
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from tools.evidence.page import Section, print_page
from tools.git import git
from tools.projects import ACTIVEMQ, JDK_SOURCE, LEVELDB, ROCKSDB, ZOOKEEPER
from tools.workspace import ROOT, Clone, Input, Workspace

_ROCKSDB_FLAGS = ["-std=c++20", "-DROCKSDB_PLATFORM_POSIX", "-DOS_LINUX", "-DROCKSDB_LIB_IO_POSIX"]
# The options that each benchmark gets for each tree.
MEASURING: Mapping[Input, list[str]] = {
    JDK_SOURCE: ["--runs=5"],
    ROCKSDB: ["--production", "--sample=8", *(f"--gxx={flag}" for flag in _ROCKSDB_FLAGS)],
    LEVELDB.at("1.23"): ["--production", "--runs=3", "--gxx=-DLEVELDB_PLATFORM_POSIX"],
}
COMMANDS: Mapping[Input, list[str]] = {
    ZOOKEEPER: ["--through=cli"],
    ACTIVEMQ: ["--through=cli", "--commands=metrics,rank,plan"],
    LEVELDB: ["--through=cli", "--commands=metrics,rank,plan"],
    ROCKSDB: ["--through=cli", "--commands=metrics,rank"],
}
PULL_REQUEST: Mapping[Input, list[str]] = {ACTIVEMQ: ["--commits=3"]}


def run_benchmark(name: str, *arguments: str) -> pd.DataFrame:
    """Runs a module of benchmarks/, and returns a table of one cell with what it printed."""
    command = [sys.executable, "-m", f"benchmarks.{name}", *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=False)
    # A benchmark that only misses a target also exits with 1, but writes no error.
    if done.returncode and done.stderr:
        sys.exit(f"{done.stdout}{done.stderr}")
    return pd.DataFrame({"output": [done.stdout]})


def benchmark_trees(name: str, trees: Mapping[Input, list[str]], workspace: Workspace) -> str:
    """Returns the output of one benchmark on each chosen tree. A clone is checked out in a temporary folder."""

    def run(tree: Input) -> pd.DataFrame:
        if not isinstance(tree, Clone):
            return run_benchmark(name, str(workspace.path(tree) / "java.base"), *trees[tree])
        with TemporaryDirectory() as folder:
            copy, commit = Path(folder, tree.project), git(workspace.path(tree), "rev-parse", tree.revision).strip()
            git(workspace.path(tree), "clone", "--quiet", "--shared", "--no-checkout", ".", str(copy))
            git(copy, "checkout", "--quiet", commit)
            return run_benchmark(name, str(copy), *trees[tree])

    chosen = [tree for tree in trees if workspace.includes(tree.project)]
    return "\n".join(workspace.saved(f"{name}/{tree.project}", partial(run, tree))["output"][0] for tree in chosen)


def large_report(workspace: Workspace) -> str:
    """Returns the size and the speed of the report for a large generated tree."""
    return str(workspace.saved("report_size", partial(run_benchmark, "report_size"))["output"][0])


SECTIONS: Mapping[str, Section] = {
    "measuring": Section(list(MEASURING), partial(benchmark_trees, "speed", MEASURING)),
    "commands": Section(list(COMMANDS), partial(benchmark_trees, "commands", COMMANDS)),
    "pull-request": Section(list(PULL_REQUEST), partial(benchmark_trees, "diff_speed", PULL_REQUEST)),
    "report": Section([], large_report),
}

if __name__ == "__main__":
    print_page(__doc__, SECTIONS)
