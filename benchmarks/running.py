"""Runs a workload with any checkout of faultrank, first with an empty cache and then again."""

import compileall
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cost import Cost, cost_of
from benchmarks.workloads import COMMAND, Workload

_PACKAGES = "faultrank", "extractor", "predictor", "grammars"
_CALL = """
import os, sys, time
from faultrank import {name}
wall, cpu = time.perf_counter(), sum(os.times()[:4])
{call}
print(time.perf_counter() - wall, sum(os.times()[:4]) - cpu, file=sys.stderr)
"""


def compile_bytecode(checkout: Path) -> None:
    """Compiles a checkout's modules, as an installer does."""
    for package in _PACKAGES:
        compileall.compile_dir(checkout / package, quiet=1)


def costs_of(work: Workload, checkout: Path, way: str = "cli", runs: int = 2) -> list[Cost] | str:
    """Returns the cost of each run, of which only the first is cold. If one fails, returns the last line of its error.

    `way` is "cli" or "api".
    """
    program = [COMMAND, *work.words] if way == "cli" else [_CALL.format(name=work.words[0], call=work.call)]
    costs = []
    with TemporaryDirectory(prefix="faultrank-benchmark-") as cache:
        for _ in range(runs):
            variables = {"FAULTRANK_CACHE": cache, "PYTHONPATH": str(checkout)}
            cost = cost_of([sys.executable, "-P", "-c", *program], variables)
            last_line = cost.errors.strip().rpartition("\n")[2]
            if cost.exit_code:
                return last_line or f"exit code {cost.exit_code}"
            if way == "api":
                wall, cpu = map(float, last_line.split())
                cost = replace(cost, wall=wall, cpu=cpu)
            costs.append(cost)
    return costs
