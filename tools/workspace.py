"""Where a tool finds its clones and public data, and where it saves results so that it can resume."""

import argparse
import hashlib
import io
import subprocess
import sys
import tarfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Self

import pandas as pd

from tools.git import git_bytes

ROOT = Path(__file__).resolve().parents[1]
_CODE_FOLDERS = ("faultrank", "extractor", "predictor", "grammars", "tools")


@dataclass(frozen=True)
class Clone:
    """A full clone of a GitHub repository, and a revision that it must have."""

    repository: str  # OWNER/NAME
    revision: str = "HEAD"

    @property
    def project(self) -> str:
        """Returns the name of the project, which is also the name of the clone's folder."""
        return self.repository.partition("/")[2]

    def at(self, revision: str) -> Self:
        """Returns the same clone at another revision."""
        return replace(self, revision=revision)


@dataclass(frozen=True)
class DataFile:
    """A file or folder that the user must put in the data folder."""

    name: str
    source: str  # tells the user what it is and where to get it
    project: str | None = None  # None if it is needed whichever projects are chosen


Input = Clone | DataFile


@dataclass(frozen=True)
class Workspace:
    """The folders that a tool reads and writes, and the projects that the user chose."""

    clones: Path
    data: Path
    work: Path
    only: frozenset[str] = frozenset()  # empty means all projects

    def path(self, needed: Input) -> Path:
        """Returns where a clone or a data file should be."""
        return self.clones / needed.project if isinstance(needed, Clone) else self.data / needed.name

    def includes(self, project: str | None) -> bool:
        """Returns whether the user's choice of projects includes this one."""
        return project is None or not self.only or project in self.only

    @property
    def selection(self) -> str:
        """Returns a name for the choice of projects, for a saved result that depends on all of them."""
        return "+".join(sorted(self.only)) or "all"

    def missing(self, inputs: Iterable[Input]) -> list[str]:
        """Returns a sentence for each input of the chosen projects that is missing, which says where to get it."""
        problems = (self._problem(each) for each in dict.fromkeys(inputs) if self.includes(each.project))
        return list(dict.fromkeys(filter(None, problems)))

    def _problem(self, needed: Input) -> str | None:
        path = self.path(needed)
        if isinstance(needed, DataFile):
            return None if path.exists() else f"{path} is missing. It is {needed.source}."
        if not path.is_dir():
            return f"{path} is missing. Run: git clone https://github.com/{needed.repository} {path}"
        try:
            git_bytes(path, "rev-parse", "--verify", f"{needed.revision}^{{commit}}")
        except subprocess.CalledProcessError:
            return f"{path} lacks the revision {needed.revision}. It must be a full clone of {needed.repository}."
        return None

    def saved(self, name: str, measure: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        """Returns the table that was saved under this name, after measuring and saving it if there is none."""
        file = self.work / f"{name}.csv"
        if not file.exists():
            print(f"Measuring {name}", file=sys.stderr, flush=True)
            write_table(measure(), file)
        return pd.read_csv(file, low_memory=False)

    def source_tree(self, clone: Clone, folder: str) -> Path:
        """Returns a copy of one folder of a clone at its revision. The clone itself is not changed."""
        copy = self.work / "trees" / clone.project / clone.revision
        if not copy.exists():
            unpack(self.path(clone), clone.revision, copy)
        return copy / folder


def unpack(repository: Path, revision: str, folder: Path) -> None:
    """Writes the files of a revision to a new folder, which appears only when it is complete."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    unfinished = Path(mkdtemp(dir=folder.parent))
    with tarfile.open(fileobj=io.BytesIO(git_bytes(repository, "archive", revision))) as archive:
        archive.extractall(unfinished, filter="data")
    unfinished.rename(folder)


def write_table(table: pd.DataFrame, file: Path) -> None:
    """Writes a CSV file in one step, so that an interrupted run never leaves half a table to resume from."""
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_suffix(".unfinished")
    table.to_csv(unfinished, index=False)
    unfinished.replace(file)


def workspace_parser(description: str | None) -> argparse.ArgumentParser:
    """Returns a parser with the arguments that every tool with a Workspace takes."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, metavar="CLONES", help="a folder of clones, each named as on GitHub")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="the public data files (default: CLONES/data)")
    parser.add_argument("--only", nargs="+", default=[], metavar="PROJECT", help="use only these projects")
    parser.add_argument(
        "--work",
        type=Path,
        metavar="FOLDER",
        help="save results here, and reuse them even if the code has changed (default: in .evidence/)",
    )
    return parser


def open_workspace(arguments: argparse.Namespace, inputs: Iterable[Input]) -> Workspace:
    """Returns the Workspace that the arguments describe. Exits if `--only` names a project that no input has."""
    projects = {each.project for each in inputs if each.project}
    if unknown := set(arguments.only) - projects:
        sys.exit(f"There is no project {min(unknown)} here. The projects are: {', '.join(sorted(projects))}.")
    data = arguments.data or arguments.clones / "data"
    work = arguments.work or ROOT / ".evidence" / _code_digest()
    return Workspace(arguments.clones.resolve(), data.resolve(), work.resolve(), frozenset(arguments.only))


def _code_digest() -> str:
    """Returns a digest of the code and the bundled data, so that results of other code are not reused."""
    digest = hashlib.sha256()
    for file in sorted(file for folder in _CODE_FOLDERS for file in (ROOT / folder).rglob("*")):
        if file.is_file() and "__pycache__" not in file.parts:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
