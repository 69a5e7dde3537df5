"""Running git so that it writes nothing, and so that no setting can change its output or start a program."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from extractor.discovery.scratch import scratch_folder
from extractor.errors import SourceError

_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": os.devnull,
    "GIT_ALLOW_PROTOCOL": "none",  # a partial clone must not fetch what it lacks
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
    # Without these, glibc returns the memory of each blob to the system, and git spends a tenth more time.
    "MALLOC_MMAP_THRESHOLD_": str(2**24),
    "MALLOC_TRIM_THRESHOLD_": str(2**25),
}
_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    # These two have a default in the user's home, which git reads even with no global configuration.
    f"core.attributesFile={os.devnull}",
    f"core.excludesFile={os.devnull}",
    "log.showSignature=false",
    "core.longpaths=true",  # Git for Windows; its users set this globally
    "core.useReplaceRefs=false",  # before git 2.42, a repository's `true` overrules GIT_NO_REPLACE_OBJECTS
)
_DISTRUST = b"dubious ownership"


class GitError(SourceError):
    """An error that means that git is missing, or that a git command failed."""


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Runs a git command in the user's repository, and returns its output.

    The repository's configuration applies, so use `Objects` for logs and diffs. Raises a GitError if the command fails.
    """
    done = _run(folder, arguments, stdin)
    if done.returncode and _DISTRUST in done.stderr:
        done = _run(folder, arguments, stdin, settings=[f"safe.directory={path}" for path in _trusted_folders()])
        if done.returncode and _DISTRUST in done.stderr:
            raise GitError(
                "the repository belongs to another user; if you trust it, run `git config --global --add "
                "safe.directory FOLDER` with its top folder"
            )
    return _output(done, arguments)


def path_text(data: bytes) -> str:
    """Decodes a path that git printed. On Windows, `os.fsdecode` would fail on a name that is not UTF-8."""
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")


def path_bytes(text: str) -> bytes:
    """Encodes a path for git. This is the inverse of `path_text`."""
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")


@dataclass(frozen=True)
class Objects:
    """Access to a repository's commits and blobs that ignores its configuration.

    Dozens of settings and attributes change what `log` and `diff` print, and some start programs. So the commands run
    in an empty temporary repository that borrows the objects.
    """

    scratch: Path
    store: Path
    cut_off: frozenset[str]  # the commits whose parents a shallow clone lacks

    @cached_property
    def git_version(self) -> str:
        """Returns the output of `git version`."""
        return self.read("version").decode()

    @property
    def is_partial(self) -> bool:
        """Returns whether this is a partial clone (`--filter`), which lacks the objects it has not yet needed."""
        return bool(self.fetches)

    @property
    def fetches(self) -> tuple[str, ...]:
        """Returns the names of the git pack files that a partial clone has fetched. The list grows with each fetch."""
        return tuple(sorted(file.stem for file in self.store.glob("pack/*.promisor")))

    def read(self, *arguments: str, stdin: bytes = b"", settings: Sequence[str] = ()) -> bytes:
        """Runs a git command that reads the repository's objects, and returns its output.

        `settings` are git options in the form `name=value`. Raises a GitError if the command fails.
        """
        variables = {
            "GIT_DIR": ".",
            "GIT_OBJECT_DIRECTORY": str(self.store),
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": "objects",
            "GIT_LITERAL_PATHSPECS": "0",
        }
        done = _run(self.scratch, arguments, stdin, settings, variables)
        if done.returncode and self.is_partial:
            raise GitError(f"this partial clone lacks what git {arguments[0]} needs; clone without --filter")
        return _output(done, arguments)

    def write(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Runs a git command that adds objects to the temporary repository, and returns its output.

        The user's objects are hidden from it, because git updates the time of an object's file if it writes it again.
        """
        return _output(_run(self.scratch, arguments, stdin, variables={"GIT_DIR": "."}), arguments)

    def present(self, names: Sequence[str]) -> set[str]:
        """Returns those of the named objects that the repository has. A partial clone lacks some."""
        asked = path_bytes("".join(f"{name}\n" for name in names))
        answers = self.read("cat-file", "--batch-check=%(objectname)", stdin=asked).splitlines()
        return {name for name, answer in zip(names, answers, strict=False) if not answer.endswith(b" missing")}


def missing_from_clone(folder: Path) -> list[str]:
    """Returns ids that change when a shallow or partial clone fetches more. For a full clone the list is empty."""
    with objects_of(folder) as objects:
        return [*sorted(objects.cut_off), *objects.fetches]


@contextmanager
def objects_of(folder: Path) -> Iterator[Objects]:
    """Opens the commits and blobs of the repository that holds `folder`, for the duration of the block."""

    def locate(name: str) -> Path:
        return (folder / os.fsdecode(git(folder, "rev-parse", "--git-path", name)).removesuffix("\n")).absolute()

    store, shallow = locate("objects"), locate("shallow")
    hashes = git(folder, "rev-parse", "--show-object-format").decode().strip()
    with scratch_folder() as name:
        scratch = Path(name)
        git(scratch, "init", "--quiet", "--bare", "--template=", f"--object-format={hashes}")
        cut_off = shallow.read_text(encoding="latin-1") if shallow.is_file() else ""
        (scratch / "shallow").write_text(cut_off, encoding="latin-1", newline="")
        yield Objects(scratch, store, frozenset(cut_off.split()))


def _run(
    folder: Path,
    arguments: Sequence[str],
    stdin: bytes,
    settings: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    options = [word for setting in (*_SETTINGS, *settings) for word in ("-c", setting)]
    command = [_program(), "--no-pager", "-C", str(folder), *options, *arguments]
    environment = inherited | _ENVIRONMENT | dict(variables or {})
    return subprocess.run(command, input=stdin, capture_output=True, env=environment, check=False)


def _program() -> str:
    """Returns the path of git. It skips the current folder, where Windows looks first and the measured tree may be."""
    name = "git.exe" if sys.platform == "win32" else "git"
    for folder in map(Path, os.get_exec_path()):
        if folder.is_absolute() and (found := shutil.which(str(folder / name))):
            return found
    raise GitError("git is not installed; install it")


def _output(done: subprocess.CompletedProcess[bytes], arguments: Sequence[str]) -> bytes:
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit code {done.returncode}"]
        complaint = next((line for line in lines if line.startswith("fatal:")), lines[-1])
        raise GitError(f"git {arguments[0]} failed: {complaint}")
    return done.stdout


def _trusted_folders() -> list[str]:
    """Returns the user's `safe.directory` setting, which is the only global git setting that faultrank uses."""
    outside = os.environ | {"GIT_DIR": os.devnull}  # so that a repository cannot declare itself safe
    command = [_program(), "config", "--null", "--get-all", "safe.directory"]
    listed = subprocess.run(command, capture_output=True, env=outside, check=False).stdout
    return os.fsdecode(listed).split("\0")[:-1]
