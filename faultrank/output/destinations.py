"""Checks an output path before the work starts, so that a run does not fail at the end or destroy a file."""

import os
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from faultrank.errors import InputError, input_errors
from faultrank.output.files import STANDARD_OUTPUT


def check_destination(path: Path, suffixes: Collection[str], inputs: Iterable[object], merges: bool = False) -> None:
    """Raises an InputError if `path` cannot be written, or if writing it would destroy an input or a person's work.

    Only the paths among `inputs` count. A command that `merges` may write to a fault list, because it updates the list.
    """
    if path == STANDARD_OUTPUT and ".csv" in suffixes:
        return
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot tell the format of {path}: end its name in {' or '.join(suffixes)}")
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder; name a file")
    folder = Path(os.path.realpath(path)).parent if path.is_symlink() else path.parent
    if not folder.is_dir():
        raise InputError(f"cannot write {path}: create the folder {folder} first")
    if not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: no permission to write in {folder}")
    if not path.is_file():
        return
    if not os.access(path, os.W_OK):  # a rename would replace it all the same
        raise InputError(f"cannot write {path}: it is read-only; write to another name")
    if sys.platform == "win32" and _is_locked(path):
        raise InputError(f"cannot write {path}: it is open in another program; close it")
    from predictor.trackers.recognition import has_row_checksums, is_fault_list

    paths = [each for each in inputs if isinstance(each, str | os.PathLike)]
    paths += [file for each in paths if os.path.isdir(each) for file in _read_with(Path(each), path)]  # noqa: PTH112
    is_input = any(os.path.isfile(each) and path.samefile(each) for each in paths)  # noqa: PTH113 (any text may come)
    if is_input and not (merges and has_row_checksums(path)):
        raise InputError(
            f"{path} is an input of this command, so it will not be overwritten: choose another output file"
        )
    check_not_edited_plan(path)
    if not merges and is_fault_list(path):
        raise InputError(
            f"{path} is a fault list that may hold edits, so it will not be overwritten: "
            "choose another output file, or delete this one first"
        )


def check_not_edited_plan(path: Path) -> None:
    """Raises an InputError if `path` is a plan that a person has ticked or written in, or may have."""
    from faultrank.planning.overwriting import why_not_replaceable

    if path.suffix.lower() in (".md", ".csv") and (reason := why_not_replaceable(path)):
        raise InputError(f"{path} {reason}")


def _is_locked(path: Path) -> bool:
    """Windows cannot replace a file that Excel has open."""
    try:
        path.open("r+b").close()
    except PermissionError:
        return True
    return False


def _read_with(tree: Path, output: Path) -> list[str | Path]:
    """Returns the files that a run reads without being given them, such as the compile database."""
    from extractor.discovery.config import merge_config_file
    from extractor.discovery.tree import Settings

    with input_errors():
        settings = merge_config_file(tree.resolve(), Settings())
    return [settings.modules, settings.compile_commands or "", output.with_name("compile_commands.json")]
