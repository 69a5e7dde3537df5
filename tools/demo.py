"""Shows what faultrank does, on a small repository that it builds in a temporary folder: `python -m tools.demo`."""

import os
import shlex
import shutil
import subprocess
import tempfile
import tomllib
from datetime import date
from pathlib import Path

from tools.command import FAULTRANK

FIXTURES = Path(__file__).parents[1] / "fixtures"
# The user's own settings, such as hooks, signing or GIT_DIR, must not reach the demo's repository.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
_GIT_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def build_repository(folder: Path) -> Path:
    """Copies the demo's tree to `folder`, and gives it the history in demo_history.toml."""
    history = tomllib.loads((FIXTURES / "demo_history.toml").read_text(encoding="utf-8"))
    shutil.copytree(FIXTURES / "demo", folder)
    for commit in reversed(history["past"]):
        _replace(folder, commit["file"], commit["new"], commit["old"])
    _git(folder, "init", "--quiet")
    _git(folder, "add", ".")
    _commit(folder, "Add Relay, a small message broker", history["first_date"])
    for commit in [*history["past"], *history["later"]]:
        _replace(folder, commit["file"], commit["old"], commit["new"])
        _commit(folder, commit["subject"], commit["date"])
    return folder


def _replace(folder: Path, name: str, old: str, new: str) -> None:
    (file,) = (folder / "src").rglob(name)
    text = file.read_text(encoding="utf-8")
    if text.count(old) != 1:
        raise ValueError(f"demo_history.toml does not fit {name}, which must hold {old!r} exactly once")
    file.write_text(text.replace(old, new), encoding="utf-8")


def _commit(folder: Path, subject: str, day: date) -> None:
    details = {"NAME": "faultrank demo", "EMAIL": "", "DATE": f"{day}T12:00:00Z"}
    variables = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in details.items()}
    _git(folder, "commit", "--quiet", "--all", "--message", subject, **variables)


def _git(folder: Path, *arguments: str, **variables: str) -> None:
    subprocess.run(["git", "-C", folder, *arguments], check=True, env=_ENVIRONMENT | _GIT_SETTINGS | variables)


def main() -> None:
    """Builds the repository, and runs three commands on it. The repository and the page are kept."""
    folder = Path(tempfile.mkdtemp(prefix="faultrank-demo-"))
    tree, page = str(build_repository(folder / "relay")), folder / "report.html"
    print(f"Relay is a small message broker with a made-up history, now in {tree}.")
    for question, arguments in {
        "Which files are the most likely to need a fix?": ["rank", tree, "--top", "3", "--report", str(page)],
        "What should we read, with time for 100 lines?": ["plan", tree, "--budget", "100", "--top", "4"],
        "Where are races, deadlocks and leaks likely?": ["hazards", tree],
    }.items():
        print(f"\n\n== {question}\n$ faultrank {shlex.join(arguments)}\n", flush=True)
        subprocess.run([*FAULTRANK, *arguments], check=True, env=_ENVIRONMENT)
    print(f"\n\n== All of this is on one page. Open it in a browser:\n{page.as_uri()}")
    print("\nFor your own code: make demo SRC=~/project")


if __name__ == "__main__":
    main()
