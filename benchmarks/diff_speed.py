"""Times `diff` on a clone's latest commits, beside a cold `metrics`: `python -m benchmarks.diff_speed CLONE`."""

import argparse
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cost import cost_of
from extractor.discovery.roles import language_of, role_of

FAULTRANK = Path(sys.executable).parent / "faultrank"


def main() -> None:
    """Prints the CPU time of each review."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.diff_speed", description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=5, metavar="N", help="how many commits to replay")
    options = parser.parse_args()
    with TemporaryDirectory(prefix="faultrank-benchmark-") as name:
        scratch = Path(name)
        tree = shutil.copytree(options.clone, scratch / "tree", symlinks=True)

        def seconds(*arguments: str, cache: str = "cache") -> float:
            command = [str(FAULTRANK), *arguments, str(tree), "-o", str(scratch / "output.csv")]
            cost = cost_of(command, {"FAULTRANK_CACHE": str(scratch / cache), "PYTHONDONTWRITEBYTECODE": ""})
            return sys.exit(cost.errors) if cost.exit_code else cost.cpu

        commits = _source_commits(tree, options.commits)
        cold = seconds("metrics", cache="empty")
        print(f"CPU seconds. metrics, cold: {cold:.1f}")
        _git(tree, "checkout", "--quiet", f"{commits[0]}~2")
        print(f"diff, cold: {seconds('diff', '--since', 'HEAD'):.1f}", flush=True)
        print("commit     new branching point  the change, first seen  again")
        costs = []
        for commit in commits:
            # The run on the main branch is the one that a pull request's cache comes from.
            _git(tree, "checkout", "--quiet", f"{commit}~")
            base = seconds("diff", "--since", "HEAD")
            _git(tree, "checkout", "--quiet", commit)
            costs.append((base, seconds("diff", "--since", "HEAD~"), seconds("diff", "--since", "HEAD~")))
            print("{:9}{:21.1f}{:24.1f}{:7.1f}".format(commit[:9], *costs[-1]), flush=True)
        shares = (statistics.median(column) / cold for column in zip(*costs, strict=True))
        print("{:9}{:21.2f}{:24.2f}{:7.2f}   median / cold metrics; target: at most 0.33".format("", *shares))


def _source_commits(tree: Path, count: int) -> list[str]:
    """Returns the latest commits that change production code, oldest first."""
    log = _git(tree, "log", "--no-merges", "--max-count=1000", "--name-only", "--format=%x00%H")
    records = (record.split("\n") for record in log.split("\0")[1:])
    found = [name for name, *paths in records if any(language_of(p) and role_of(p) == "production" for p in paths)]
    return found[:count][::-1]


def _git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


if __name__ == "__main__":
    main()
