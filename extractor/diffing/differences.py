"""Comparing a tree with a commit. Comments, spacing, moves and renames do not count as changes."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple, TypeVar

from extractor.diffing.edits import edited_tokens
from extractor.diffing.inventory import Inventory, Outline, outlines_of, source_digests
from extractor.diffing.matching import Pair, match_methods
from extractor.diffing.parts import Part, Statement, Token, join_tokens, split_into_parts
from extractor.discovery.commit_copy import CommitCopy
from extractor.discovery.roles import language_of
from extractor.discovery.scratch import scratch_folder
from extractor.discovery.text import RefusedFileError, decode, read_bytes
from extractor.discovery.tree import Tree
from extractor.entities import Entity
from extractor.lexing.code_lines import code_lines, unwrapped
from extractor.linking.system import System

ChangeKind = Literal["added", "edited", "removed"]
_T = TypeVar("_T")

_JAVA_HEADING = re.compile(r"package |import (?:static )?.*?(\S+) ;")


class Difference(NamedTuple):
    """A change to one method, or to the code that a class or a file has outside its methods."""

    before: Part | None
    after: Part | None
    deleted: list[int]  # lines of `before`
    added: list[int]  # lines of `after`

    @property
    def kind(self) -> ChangeKind:
        """Says whether the code was added, edited or removed."""
        return "removed" if self.after is None else "added" if self.before is None else "edited"

    @property
    def entity(self) -> Entity:
        """Returns the changed method, class or file as it is now, or as it was if it has been removed."""
        part = self.after or self.before
        assert part
        return part.entity

    @property
    def lines_changed(self) -> int:
        """Returns the number of lines added plus the number deleted."""
        return len(self.added) + len(self.deleted)


@dataclass(frozen=True)
class Differences:
    """The result of comparing a tree with an earlier commit."""

    changed: list[Difference]
    unchanged: list[Pair]  # the methods of touched files whose code is the same, even if they moved
    outlines: dict[str, Outline]  # of the measured files that were touched, as they are now
    renamed: dict[str, str]  # maps a removed file to the one that has most of its code
    touched: frozenset[str]  # the source files whose text differs at all, or that were added or removed
    code_changed: frozenset[str]  # those of them that differ in more than comments and spacing


class _Declaration(NamedTuple):
    part: Part
    tokens: Statement


def compare(earlier: Inventory, tree: Tree, system_for: Callable[[Collection[str]], System]) -> Differences:
    """Compares a tree with the inventory of an earlier commit, method by method.

    `system_for` must measure at least the files that it is given. It is not called if no measured file has changed.
    """
    digests = source_digests(tree)
    touched = sorted(path for path in digests | earlier.digests if digests.get(path) != earlier.digests.get(path))
    old_texts = _texts_at(tree.path, earlier.commit, [path for path in touched if path in earlier.digests])
    new_texts = {path: _text(tree.root / path) for path in touched if path in digests}
    measured = {file.path for file in tree.files} & new_texts.keys()
    old = {path: earlier.outlines[path] for path in touched if path in earlier.outlines}
    new = outlines_of(system_for(measured), measured) if measured else {}
    # If a file failed to parse on one side, its methods are unknown there, and do not count as removed.
    failed = {path for side in (old, new) for path, outline in side.items() if outline.has_failed}
    before, after = (
        [
            part
            for path, outline in side.items()
            for part in split_into_parts(outline, texts[path], whole=path in failed)
        ]
        for side, texts in ((old, old_texts), (new, new_texts))
    )

    methods = match_methods([part for part in before if part.method], [part for part in after if part.method])
    paired = {part for pair in methods for part in pair}
    changed = [_difference(was, now, was.tokens, now.tokens) for was, now in methods if was.text != now.text]
    changed += [_difference(part, None, part.tokens, []) for part in before if part.method and part not in paired]
    changed += [_difference(None, part, [], part.tokens) for part in after if part.method and part not in paired]
    outside, renamed = _outside_methods(before, after, methods)
    code_changed = frozenset(
        path for path in touched if _code(old_texts.get(path, ""), path) != _code(new_texts.get(path, ""), path)
    )
    unchanged = [(was, now) for was, now in methods if was.text == now.text]
    return Differences(changed + outside, unchanged, new, renamed, frozenset(touched), code_changed)


def _difference(before: Part | None, after: Part | None, old: list[Token], new: list[Token]) -> Difference:
    lost, gained = edited_tokens(old, new) if old and new else (old, new)
    return Difference(before, after, *(sorted({token.line for token in tokens}) for tokens in (lost, gained)))


def _outside_methods(
    before: list[Part], after: list[Part], methods: list[Pair]
) -> tuple[list[Difference], dict[str, str]]:
    """Returns the changes to fields, initialisers and other code outside methods, and the files that were renamed."""
    old, new = (
        [_Declaration(part, each) for part in side if not part.method for each in part.declarations()]
        for side in (before, after)
    )
    old, new = _without_imports(old, new, {part.entity.file for part in before} - {part.entity.file for part in after})
    contents = [part.entity for part in before if part.method] + [each.part.entity for each in old]
    moves = [(was.entity, now.entity) for was, now in methods]
    for place in (_place, lambda entity: entity.file, lambda entity: PurePosixPath(entity.file).stem, lambda _: ""):
        old, new, same = _remove_common(old, new, place)
        moves += same
    files = _successors(lambda entity: entity.file, contents, moves, {part.entity.file for part in after})

    now_at = {_place(part.entity): part for part in after if not part.method}
    successors = _successors(_place, contents, [move for move in moves if _place(move[1]) in now_at], now_at)
    successors |= {(was, ""): (now, "") for was, now in files.items()}
    was_at: dict[Hashable, Part] = {}
    for part in (part for part in before if not part.method):
        was_at.setdefault(successors.get(_place(part.entity), _place(part.entity)), part)
    lost: defaultdict[tuple[str, str], list[Token]] = defaultdict(list)
    gained: defaultdict[tuple[str, str], list[Token]] = defaultdict(list)
    for part, tokens in old:
        lost[successors.get(_place(part.entity), _place(part.entity))] += tokens
    for part, tokens in new:
        gained[_place(part.entity)] += tokens
    return [_difference(was_at.get(at), now_at.get(at), lost[at], gained[at]) for at in lost | gained], files


def _place(entity: Entity) -> tuple[str, str]:
    """Returns the file and the class that hold the entity."""
    return entity.file, entity.parent.name if entity.level == "method" and entity.parent else entity.name


def _without_imports(old: list[_Declaration], new: list[_Declaration], gone: set[str]) -> list[list[_Declaration]]:
    """Drops Java's package and import declarations, except an import whose simple name now means another class."""

    def imported(declaration: _Declaration) -> str | None:
        entity = declaration.part.entity
        is_java_file = entity.level == "file" and language_of(entity.file) == "java"
        match = _JAVA_HEADING.match(join_tokens(declaration.tokens)) if is_java_file else None
        return (match[1] or "") if match else None

    first, second = ({(each.part.entity.file, imported(each)) for each in side} for side in (old, new))
    moved = {PurePosixPath(path).stem for path in gone}
    both = {(file, name) for file, name in first & second if name and name != "*"}

    def counts(each: _Declaration) -> bool:
        if (name := imported(each)) is None:
            return True
        return (each.part.entity.file, name) in both and not any(token.text in moved for token in each.tokens)

    return [list(filter(counts, side)) for side in (old, new)]


def _remove_common(
    old: list[_Declaration], new: list[_Declaration], place: Callable[[Entity], Hashable]
) -> tuple[list[_Declaration], list[_Declaration], list[tuple[Entity, Entity]]]:
    """Removes the declarations that both sides have in the same place. Returns the rest of each side, and the pairs."""
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for at, (part, tokens) in enumerate(old):
        waiting[place(part.entity), join_tokens(tokens)].append(at)
    same, rest = {}, []
    for each in new:
        if alike := waiting[place(each.part.entity), join_tokens(each.tokens)]:
            same[alike.popleft()] = each.part.entity
        else:
            rest.append(each)
    moves = [(old[at].part.entity, now) for at, now in same.items()]
    return [each for at, each in enumerate(old) if at not in same], rest, moves


def _successors(
    place: Callable[[Entity], _T], contents: list[Entity], moves: list[tuple[Entity, Entity]], present: Collection[_T]
) -> dict[_T, _T]:
    """Maps each file or class that no longer exists to the one that has most of its methods and declarations."""
    sizes, moved = Counter(map(place, contents)), Counter((place(was), place(now)) for was, now in moves)
    return {was: now for (was, now), count in moved.items() if was not in present and 2 * count > sizes[was]}


def _texts_at(folder: Path, commit: str, paths: list[str]) -> dict[str, str]:
    if not paths:
        return {}
    with scratch_folder() as name, ExitStack() as stack:
        copy = CommitCopy(folder, commit, Path(name).resolve(), stack)
        copy.copy_files(paths)
        return {path: _text(copy.root / path) for path in paths}


def _text(file: Path) -> str:
    try:
        return decode(read_bytes(file))
    except RefusedFileError:
        return ""


def _code(text: str, path: str) -> str:
    return unwrapped(code_lines(text, language_of(path) or "cpp"))
