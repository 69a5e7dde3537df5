"""Removes local folder names from the notes in files that users share."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

Given = str | Path | None


def without_folders(notes: Iterable[str], *inputs: Given) -> list[str]:
    """Returns the notes with the path of each input cut to its file name, so a shared file reveals no local folders."""
    paths = [Path(each) for each in inputs if each]
    spellings = {str(path) for path in paths if path.is_absolute() or path.parts[:1] == ("..",)}
    spellings |= {spell(path) for path in paths for spell in (os.path.realpath, lambda each: str(each.absolute()))}
    named = sorted((each for each in spellings if Path(each).name), key=len, reverse=True)
    if not named:
        return list(notes)
    pattern = re.compile(rf"(?<![\w./-])(?:{'|'.join(map(re.escape, named))})")
    return [pattern.sub(lambda found: Path(found[0]).name, note) for note in notes]
