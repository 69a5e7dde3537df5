"""Lists the lines of a snapshot that the next year's fixes changed: what a review on that day could have found.

    python -m tools.labels.fixed_lines CLONES

The command writes tools/data/fixed_lines/ again. The method models' labels are made the same way when they are fitted.
"""

import csv
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from predictor.targets import MANDELBUG
from predictor.trackers.suggest import classify_fix
from tools.git import EditedFile, edited_files, git, git_bytes, lines_without_comments, source_blobs
from tools.projects import DATA, TEST_SNAPSHOTS, LabelledCommit
from tools.workspace import Workspace, open_workspace, workspace_parser, write_table

_YEAR = 365 * 24 * 60 * 60
_MAX_FILES_PER_FIX = 30  # a larger commit is a clean-up, whatever its message says
_FIX_WORDS = re.compile(
    r"(?i)\b(fix(e[sd]|ing)?|bugs?|crash\w*|leaks?|race|deadlock|npe|segfault|regression|overflow)\b"
)
_COSMETIC_WORDS = re.compile(
    r"(?i)typo|spell|javadoc|\bdocs?\b|comment|style|format|warning|compil|build|\btests?\b|licen[sc]e|lint|^revert"
)
_HUNK_HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Hunk(NamedTuple):
    """One run of changed lines in a diff. The start of an empty side is the line before the change."""

    old_start: int
    removed: int
    new_start: int
    added: int


def stored_labels(snapshot: LabelledCommit) -> Path:
    """Returns the file in this repository that holds the fixed lines of a test snapshot."""
    return DATA / "fixed_lines" / f"{snapshot.name}.csv"


def fixed_lines(workspace: Workspace, snapshot: LabelledCommit) -> pd.DataFrame:
    """Returns a row (fault, file, line) for each line of the snapshot that a fix changed within a year."""
    clone, commit = workspace.path(snapshot.clone), snapshot.clone.revision
    bugs = _fixed_bugs(workspace.path(snapshot.jira)) if snapshot.jira else None
    files = source_blobs(clone, commit, snapshot.paths)
    rows: set[tuple[str, str, int]] = set()
    for fault, fix in _fixes_of_next_year(clone, commit, bugs):
        edits = edited_files(clone, fix)
        if not 0 < len(edits) <= _MAX_FILES_PER_FIX:
            continue
        former_paths = {each.new_path: each.old_path for each in edited_files(clone, commit, f"{fix}^")}
        for edit in edits:
            path = former_paths.get(edit.old_path, edit.old_path)
            if path in files:
                edits_since = _hunks(clone, files[path], edit.old_blob)
                lines = (earlier_line(edits_since, line) for line in _changed_lines(clone, edit))
                rows.update((fault, path, line) for line in lines if line)
    return pd.DataFrame(sorted(rows), columns=["fault", "file", "line"])


def mandelbug_commits(clone: Path, fixes: "pd.Series[str]") -> set[str]:
    """Returns those of the fix commits whose messages suggest a Mandelbug."""
    messages = {fix: git_bytes(clone, "log", "-1", "--format=%B", fix).decode(errors="replace") for fix in set(fixes)}
    return {fix for fix, message in messages.items() if classify_fix(message).type in MANDELBUG.types}


def earlier_line(hunks: list[Hunk], line: int) -> int | None:
    """Returns the number that a line had before these edits, or None if they wrote it."""
    shift = 0
    for hunk in hunks:
        if line < hunk.new_start + (not hunk.added):
            break
        if line < hunk.new_start + hunk.added:
            return None
        shift += hunk.removed - hunk.added
    return line + shift


def _fixed_bugs(export: Path) -> set[str]:
    with export.open(encoding="utf-8-sig", newline="") as stream:
        return {row["key"] for row in csv.DictReader(stream) if row["resolution"] == "Fixed"}


def _fixes_of_next_year(clone: Path, commit: str, bugs: set[str] | None) -> Iterator[tuple[str, str]]:
    """Yields (fault, commit) for each commit that names one of the bugs or, without bugs, has a fix's subject."""
    start = int(git(clone, "log", "-1", "--format=%ct", commit))
    end = git(clone, "rev-list", "-1", "--first-parent", f"--before={start + _YEAR}", "HEAD").strip()
    for entry in git(clone, "log", "-z", "--no-merges", "--format=%H %B", f"{commit}..{end}").split("\0")[:-1]:
        fix, message = entry.split(" ", 1)
        subject = message.partition("\n")[0]
        if bugs is not None:
            yield from [(key, fix) for key in re.findall(r"[A-Z]+-\d+", message) if key in bugs][:1]
        elif _FIX_WORDS.search(subject) and not _COSMETIC_WORDS.search(subject):
            yield fix[:10], fix


def _hunks(clone: Path, old_blob: str, new_blob: str) -> list[Hunk]:
    headers = _HUNK_HEADER.findall(git(clone, "diff", "-U0", "-w", "--histogram", old_blob, new_blob))
    return [Hunk(*(int(number or 1) for number in header)) for header in headers]


def _changed_lines(clone: Path, edit: EditedFile) -> Iterator[int]:
    """Yields the lines of code that an edit changed. Where it only added code, the line before stands for it."""
    old, new = (lines_without_comments(clone, blob) for blob in (edit.old_blob, edit.new_blob))
    for start, removed, new_start, added in _hunks(clone, edit.old_blob, edit.new_blob):
        if changed := [line for line in range(start, start + removed) if _is_code(old[line - 1])]:
            yield from changed
        elif start and old[start - 1] and any(map(_is_code, new[new_start - 1 : new_start - 1 + added])):
            yield start


def _is_code(line: str) -> bool:
    return bool(line.strip("{}; ")) and not re.match(r"import\b|#\s*include", line)


def main() -> None:
    """Writes the labels of the chosen test snapshots."""
    inputs = [needed for each in TEST_SNAPSHOTS for needed in (each.clone, each.jira) if needed]
    workspace = open_workspace(workspace_parser(__doc__).parse_args(), inputs)
    if missing := workspace.missing(inputs):
        sys.exit("\n".join(missing))
    for snapshot in TEST_SNAPSHOTS:
        if workspace.includes(snapshot.clone.project):
            write_table(fixed_lines(workspace, snapshot), stored_labels(snapshot))
            print(stored_labels(snapshot), flush=True)


if __name__ == "__main__":
    main()
