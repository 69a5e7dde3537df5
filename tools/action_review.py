"""Runs `faultrank diff` for the GitHub action, on any runner. action.yml passes the inputs as environment variables.

The review is written to faultrank.md and faultrank.sarif in the runner's temporary folder.
"""

import glob
import os
import subprocess
import sys
from pathlib import Path

from extractor.discovery.git import GitError, git, path_text
from extractor.discovery.roles import language_of

_NEW_HAZARDS = 1  # the exit code of `diff --exit-code`
_COVERAGE_LEFT_OUT = (
    "Coverage is left out: the base branch has changed some of the same files, so the reports have other line "
    "numbers than this pull request. Update the branch to see it."
)


def main() -> None:
    """Writes the comment, and the SARIF file and the gate's verdict if they were asked for."""
    tree, folder = os.environ["TREE"], Path(os.environ["RUNNER_TEMP"])
    base = os.environ.get("GITHUB_BASE_REF")
    # A push is compared with itself. That fills the cache, and gives code scanning a base with no findings.
    since = f"origin/{base}" if base else os.environ["QUEUE_BASE"] or "HEAD"
    coverage = [f"--coverage={report}" for report in coverage_reports(os.environ["COVERAGE"])]

    def diff(*options: str | Path) -> int:
        command = [Path(sys.executable).with_name("faultrank"), "diff", "--since", since, *options, "--", tree]
        code = subprocess.run(command, check=False).returncode
        if code and not (code == _NEW_HAZARDS and "--exit-code" in options):
            sys.exit(code)
        return code

    # GitHub checks out a pull request merged into its base, but shows the line numbers of the request's own head.
    comment, head = folder / "faultrank.md", os.environ["PULL_REQUEST_HEAD"]
    repository = Path(tree) if Path(tree).is_dir() else Path(tree).parent
    if head and has_other_lines(repository, since, head):
        diff("--rev", head, "-o", comment)
        if coverage:
            append(comment, f"\n{_COVERAGE_LEFT_OUT}\n")
    else:
        diff(*coverage, "-o", comment)
    if since != "HEAD":
        append(Path(os.environ["GITHUB_STEP_SUMMARY"]), comment.read_text(encoding="utf-8"))

    # Code scanning and the gate are about the code that will be merged, so they use the checkout.
    if os.environ["SARIF"] == "true":
        diff(*coverage, "-o", folder / "faultrank.sarif")
    if os.environ["FAIL_ON_HAZARDS"] == "true" and diff("--exit-code") == _NEW_HAZARDS:
        append(Path(os.environ["GITHUB_OUTPUT"]), "new-hazards=true\n")


def coverage_reports(patterns: str) -> list[str]:
    """Returns the files that these lines name or match. A line that gives none stays, so that `diff` reports it."""
    reports = []
    for line in filter(None, map(str.strip, patterns.splitlines())):
        matches = [] if Path(line).exists() else sorted(glob.glob(line, recursive=True))  # noqa: PTH207 (may be absolute)
        reports += [each for each in matches if Path(each).is_file()] or [line]
    return reports


def has_other_lines(repository: Path, since: str, head: str) -> bool:
    """Returns whether a source file that the commit `head` changed is different in the checkout."""

    def changed(*commits: str) -> set[str]:
        names = git(repository, "diff-tree", "-r", "-z", "--name-only", "--no-renames", *commits, "--", ".")
        return set(filter(language_of, path_text(names).split("\0")))

    try:
        start = git(repository, "merge-base", since, head).decode().strip()
        return bool(changed(start, head) & changed(head, "HEAD"))
    except GitError:
        return True  # `diff --rev` then fails too, and says what the clone lacks


def append(file: Path, text: str) -> None:
    """Adds text to the end of a file."""
    with file.open("a", encoding="utf-8", newline="\n") as stream:
        stream.write(text)


if __name__ == "__main__":
    main()
