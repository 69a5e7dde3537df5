"""Care for the paths that a command is given: its inputs are not overwritten, and their folders are not published."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from faultrank.errors import InputError

Given = str | Path | None


def check_not_input(output: Path | None, *inputs: Given) -> None:
    if output and output.is_file() and any(each and Path(each).is_file() and output.samefile(each) for each in inputs):
        raise InputError(f"{output} is an input of this command, and would be lost: give -o another name")


def without_folders(notes: Iterable[str], *inputs: Given) -> list[str]:
    """Notes for a file that people pass around. Where an input lies on this machine is no reader's business."""
    paths = [Path(each) for each in inputs if each]
    spellings = {str(path) for path in paths if path.is_absolute() or path.parts[:1] == ("..",)}
    spellings |= {spell(path) for path in paths for spell in (os.path.realpath, lambda each: str(each.absolute()))}
    named = sorted((each for each in spellings if Path(each).name), key=len, reverse=True)
    if not named:
        return list(notes)
    pattern = re.compile(rf"(?<![\w./-])(?:{'|'.join(map(re.escape, named))})")
    return [pattern.sub(lambda found: Path(found[0]).name, note) for note in notes]
