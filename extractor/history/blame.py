"""Finds the commits that last wrote some lines of a file, and the words that each of them brought in."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from extractor.discovery.git import GitError, Objects, objects_of
from extractor.discovery.roles import language_of
from extractor.lexing.code_lines import code_tokens

# A commit, where a run of lines starts in it and in the blamed file, and the length of that run.
_HEADER = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", re.MULTILINE)
_WILDCARD = re.compile(r"[*?\[\\]")


class WrittenLine(NamedTuple):
    """The commit that last wrote a line."""

    commit: str
    new_words: frozenset[str]  # the tokens that the line's file had more of after that commit than before


def lines_written_by(
    folder: Path, commit: str, path: str, lines: Collection[int], writers: Collection[str]
) -> dict[int, WrittenLine]:
    """Returns those of these lines of `commit` that one of the `writers` wrote last, or none if git cannot tell.

    `path` starts at the top of the repository. A change of spacing does not count as writing.
    """
    if not (lines and writers):
        return {}
    try:
        with objects_of(folder) as objects:
            output = objects.read("blame", "--incremental", "-w", f"-L{min(lines)},{max(lines)}", commit, "--", path)
            authors = {
                line: name.decode()
                for name, first, count in _HEADER.findall(output)
                for line in range(int(first), int(first) + int(count))
                if name.decode() in writers
            }
            wanted = {line: authors[line] for line in lines if line in authors}
            words = {each: _new_words(objects, each, path) for each in set(wanted.values())}
    except GitError:  # as in a partial clone
        return {}
    return {line: WrittenLine(each, words[each]) for line, each in wanted.items()}


def _new_words(objects: Objects, commit: str, path: str) -> frozenset[str]:
    name = _WILDCARD.sub("?", path.rpartition("/")[2])  # in any folder, because the file may have moved since
    patch = objects.read("diff-tree", "-r", "--root", "--patch", "--unified=0", commit, "--", f":(glob)**/{name}")
    rows = patch.decode(errors="replace").split("\n")

    def words(sign: str) -> Counter[str]:
        text = "\n".join(row[1:] for row in rows if row.startswith(sign) and not row.startswith(f"{sign * 3} "))
        return Counter(word for word, _ in code_tokens(text, language_of(path) or "cpp"))

    return frozenset(words("+") - words("-"))
