"""Checks whether `faultrank hazards` pointed at a real fault before it was fixed.

The files that a fix changed are checked as they were before it and after it. The fault is caught if some rule has
fewer findings in one of them afterwards. A count can also fall by accident, and then it rises about as often, so the
fixes after which a count rose are reported too.
"""

import csv
import io
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tools.command import FAULTRANK
from tools.git import CPP_SUFFIXES, edited_files, git_bytes, lines_without_comments, source_blobs

_NOT_PRODUCTION = re.compile(r"(?i)test|example|sample|bench|stress|3rdparty|third.?party|contrib")

Findings = Counter[tuple[str, str]]  # by file and rule


class Outcome(NamedTuple):
    """What became of the findings in the files of one fix."""

    caught: bool
    rose: bool
    findings: int  # before the fix
    lines: int  # of code, before the fix


def find_hazards(tree: Path) -> Findings:
    """Runs `faultrank hazards` on a tree and counts its findings. Exits if it fails, as a score would be too low."""
    command = [*FAULTRANK, "hazards", str(tree), "--all", "--jobs", "1", "-o", "-"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"`faultrank hazards` failed:\n{done.stderr}")
    return Counter((row["file"], row["rule"]) for row in csv.DictReader(io.StringIO(done.stdout)))


def check_fix(clone: Path, commit: str, find: Callable[[Path], Findings] = find_hazards) -> Outcome:
    """Compares the findings before and after a fix. `find` can be another tool, to compare with."""
    edits = [each for each in edited_files(clone, commit) if each.old_path == each.new_path]
    changed = {each.old_path: each.old_blob for each in edits if not _NOT_PRODUCTION.search(each.old_path)}
    if not changed:
        return Outcome(caught=False, rose=False, findings=0, lines=0)
    before, after = (_findings_at(clone, revision, set(changed), find) for revision in (f"{commit}^", commit))
    lines = sum(bool(line) for blob in changed.values() for line in lines_without_comments(clone, blob))
    return Outcome(bool(before - after), bool(after - before), before.total(), lines)


def _findings_at(clone: Path, revision: str, changed: set[str], find: Callable[[Path], Findings]) -> Findings:
    """Returns the findings in the changed files. A C++ file is checked with its headers or sources of the same name."""
    stems = {Path(path).stem for path in changed if path.endswith(CPP_SUFFIXES)}
    with TemporaryDirectory() as folder:
        for path, blob in source_blobs(clone, revision).items():
            if path in changed or (path.endswith(CPP_SUFFIXES) and Path(path).stem in stems):
                copy = Path(folder, path)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(git_bytes(clone, "cat-file", "blob", blob))
        return Counter({(file, rule): count for (file, rule), count in find(Path(folder)).items() if file in changed})
