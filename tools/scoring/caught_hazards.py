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


class WrittenFix(NamedTuple):
    """Two trees on disk, with the files of one fix as they were before it and after it."""

    before: Path
    after: Path
    changed: frozenset[str]
    lines: int  # of code in the changed files, before the fix

    def outcome(self, find: Callable[[Path], Findings]) -> Outcome:
        """Compares the findings that `find` gives in the changed files of the two trees."""
        before, after = (
            Counter({(file, rule): count for (file, rule), count in find(tree).items() if file in self.changed})
            for tree in (self.before, self.after)
        )
        return Outcome(bool(before - after), bool(after - before), before.total(), self.lines)


def find_hazards(tree: Path) -> Findings:
    """Runs `faultrank hazards` on a tree and counts its findings. Exits if it fails, as a score would be too low."""
    command = [*FAULTRANK, "hazards", str(tree), "--all", "--jobs", "1", "-o", "-"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"`faultrank hazards` failed:\n{done.stderr}")
    return Counter((row["file"], row["rule"]) for row in csv.DictReader(io.StringIO(done.stdout)))


def check_fix(clone: Path, commit: str, find: Callable[[Path], Findings] = find_hazards) -> Outcome:
    """Compares the findings before and after a fix. `find` returns the findings of a tree."""
    with TemporaryDirectory() as folder:
        fix = write_fix(clone, commit, Path(folder))
        return fix.outcome(find) if fix.changed else Outcome(caught=False, rose=False, findings=0, lines=0)


def write_fix(clone: Path, commit: str, folder: Path) -> WrittenFix:
    """Writes a fix's files to `folder`. A C++ file comes with the headers or sources of the same name."""
    edits = [each for each in edited_files(clone, commit) if each.old_path == each.new_path]
    changed = {each.old_path: each.old_blob for each in edits if not _NOT_PRODUCTION.search(each.old_path)}
    stems = {Path(path).stem for path in changed if path.endswith(CPP_SUFFIXES)}
    lines = sum(bool(line) for blob in changed.values() for line in lines_without_comments(clone, blob))
    fix = WrittenFix(folder / "before", folder / "after", frozenset(changed), lines)
    for tree, revision in ((fix.before, f"{commit}^"), (fix.after, commit)):
        for path, blob in source_blobs(clone, revision).items():
            if path in changed or (path.endswith(CPP_SUFFIXES) and Path(path).stem in stems):
                (tree / path).parent.mkdir(parents=True, exist_ok=True)
                (tree / path).write_bytes(git_bytes(clone, "cat-file", "blob", blob))
    return fix
