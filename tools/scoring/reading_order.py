"""Scores an order of reading code by the share of later faults that lie in its first lines."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from tools.git import SOURCE_PATTERNS, git, lines_without_comments, source_blobs

CodeLines = Mapping[str, list[int]]  # for each file, the numbers of its lines of code


class Span(NamedTuple):
    """Some lines of a file to read. By default it is the whole file."""

    file: str
    first: float = 1
    last: float = math.inf


@cache  # every order of a snapshot needs them
def code_lines(clone: Path, commit: str, paths: str) -> CodeLines:
    """Returns the lines that are neither blank nor comments, in the files whose paths match `paths`."""
    return {
        path: [number for number, text in enumerate(lines_without_comments(clone, blob), 1) if text]
        for path, blob in source_blobs(clone, commit, paths).items()
    }


def hotspot_order(clone: Path, commit: str, code: CodeLines) -> list[Span]:
    """Returns whole files in the order of their commits times their lines of code, following renames."""
    commits, latest_path = Counter[str](), dict[str, str]()
    options = "--no-merges", "--full-history", "-M", "--name-status", "--format="
    for entry in git(clone, "log", *options, commit, "--", *SOURCE_PATTERNS).splitlines():
        if paths := entry.split("\t")[1:]:
            latest_path[paths[0]] = latest_path.get(paths[-1], paths[-1])
            commits[latest_path[paths[0]]] += 1
    return [Span(path) for path in sorted(code, key=lambda path: -commits[path] * len(code[path]))]


def faults_found(order: Iterable[Span], code: CodeLines, fixed: pd.DataFrame, budget: float) -> float:
    """Returns how many faults lie in the first `budget` (a fraction) of the code, when it is read in this order.

    `fixed` has a row (fault, file, line) for each fixed line. A fault is split evenly among its lines. A line is paid
    for once, though a method inside another method is listed twice.
    """
    lines = dict.fromkeys(
        (file, line) for file, first, last in order for line in code.get(file, ()) if first <= line <= last
    )
    read = set(list(lines)[: int(budget * sum(map(len, code.values())))])
    is_read = pd.Series([place in read for place in zip(fixed["file"], fixed["line"], strict=True)], fixed.index, float)
    return float(is_read.groupby(fixed["fault"]).mean().sum())
