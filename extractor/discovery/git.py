"""Asking git, in a way that no setting can change the answer or start a program, and that writes nothing."""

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
    """Git is missing, or a command failed. Whatever it had printed by then is discarded."""


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Run a command in the user's repository. Its configuration applies, so logs and diffs belong in `Objects`."""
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
    """Paths as git stores them. On Windows, `os.fsdecode` would fail on a name that is not UTF-8."""
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")


def path_bytes(text: str) -> bytes:
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")


@dataclass(frozen=True)
class Objects:
    """A repository's objects, seen from an empty repository of our own.

    Dozens of settings and attributes change what `log` and `diff` print, and some start programs. None of them is here.
    """

    scratch: Path
    store: Path
    cut_off: frozenset[str]  # the commits whose parents a shallow clone lacks

    @cached_property
    def git_version(self) -> str:
        return self.read("version").decode()

    @property
    def is_partial(self) -> bool:
        """Whether it was cloned with --filter, and so lacks whatever its owner has not needed yet."""
        return bool(self.fetches)

    @property
    def fetches(self) -> tuple[str, ...]:
        """The packs that a partial clone has been sent. What it lacks comes only in a new one."""
        return tuple(sorted(file.stem for file in self.store.glob("pack/*.promisor")))

    def read(self, *arguments: str, stdin: bytes = b"", settings: Sequence[str] = ()) -> bytes:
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
        """Add objects of our own. The user's are out of sight, as git touches a file whose object it writes again."""
        return _output(_run(self.scratch, arguments, stdin, variables={"GIT_DIR": "."}), arguments)

    def present(self, names: Sequence[str]) -> set[str]:
        """Those of these objects that can be read. A partial clone lacks some."""
        asked = path_bytes("".join(f"{name}\n" for name in names))
        answers = self.read("cat-file", "--batch-check=%(objectname)", stdin=asked).splitlines()
        return {name for name, answer in zip(names, answers, strict=False) if not answer.endswith(b" missing")}


def missing_from_clone(folder: Path) -> list[str]:
    """Names that change with what a shallow or partial clone lacks. A full clone has none."""
    with objects_of(folder) as objects:
        return [*sorted(objects.cut_off), *objects.fetches]


@contextmanager
def objects_of(folder: Path) -> Iterator[Objects]:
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
    """Never one in the current folder, where Windows looks first: that is often the tree being measured."""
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
    """The one setting of the user's that we keep: which of other users' repositories they trust."""
    outside = os.environ | {"GIT_DIR": os.devnull}  # so that no repository can vouch for itself
    command = [_program(), "config", "--null", "--get-all", "safe.directory"]
    listed = subprocess.run(command, capture_output=True, env=outside, check=False).stdout
    return os.fsdecode(listed).split("\0")[:-1]
