"""Runs PMD and cppcheck, two checkers that need no build, with their rules for races, locks and leaks."""

import csv
import io
import shlex
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tools.scoring.caught_hazards import Findings

PMD_RULES = [
    "category/java/errorprone.xml/CloseResource",
    "category/java/multithreading.xml/DontCallThreadRun",
    "category/java/multithreading.xml/DoubleCheckedLocking",
    "category/java/multithreading.xml/NonThreadSafeSingleton",
    "category/java/multithreading.xml/UnsynchronizedStaticFormatter",
    "category/java/multithreading.xml/UseNotifyAllInsteadOfNotify",
]
CPPCHECK_RULES = {
    *("memleak", "memleakOnRealloc", "resourceLeak", "unsafeClassCanLeak"),
    *("leakNoVarFunctionCall", "leakReturnValNotUsed", "leakUnsafeArgAlloc"),
    *("deallocret", "deallocuse", "doubleFree", "mismatchAllocDealloc"),
    *("globalLockGuard", "localMutex", "raceAfterInterlockedDecrement", "invalidContainerLoop"),
}


class Reported(NamedTuple):
    """One finding of another checker."""

    file: Path
    rule: str


def run_pmd(folder: Path) -> list[Reported]:
    """Returns PMD's findings in a folder. It reads each file alone, so one run serves the trees of many fixes."""
    options = ["--no-cache", "--no-progress", "--no-fail-on-violation", "--no-fail-on-error", "--format", "csv"]
    output = _output_of(["pmd", "check", *options, "--rulesets", ",".join(PMD_RULES), "--dir", str(folder)])
    return [Reported(Path(row["File"]), row["Rule"]) for row in csv.DictReader(io.StringIO(output))]


def run_cppcheck(folder: Path) -> list[Reported]:
    """Returns cppcheck's findings in a folder. It follows a source file's includes only to the headers beside it."""
    options = ["--quiet", "--language=c++", "--library=posix", "--enable=style", "--template={id} {file}"]
    lines = _output_of(["cppcheck", *options, "--output-file=/dev/stdout", str(folder)]).splitlines()
    found = (line.partition(" ") for line in lines)
    return [Reported(Path(file), rule) for rule, _, file in found if rule in CPPCHECK_RULES]


def findings_under(reported: Sequence[Reported], tree: Path) -> Findings:
    """Counts the findings that lie in one tree, by file and rule."""
    return Counter((file.relative_to(tree).as_posix(), rule) for file, rule in reported if file.is_relative_to(tree))


def _output_of(command: Sequence[str]) -> str:
    # conda-forge's `pmd` is a script with no `#!` line, which only a shell can start.
    return subprocess.check_output(shlex.join(command), shell=True, encoding="utf-8", errors="replace")


CHECKERS: dict[str, tuple[str, Callable[[Path], list[Reported]]]] = {
    "java": ("PMD", run_pmd),
    "cpp": ("cppcheck", run_cppcheck),
}
