"""Comparing a tree with a commit. Only comments, spacing and imports that change no name's meaning do not count."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import pairwise

from extractor.diffing.classifying import Classifier, unchanged_methods
from extractor.diffing.difference import Difference, lines_of
from extractor.diffing.edits import edited_tokens
from extractor.diffing.inventory import Inventory, Outline, unparsed_outline
from extractor.diffing.matching import Pair
from extractor.diffing.parts import Part, Token, join_tokens, split_into_parts, tokens_of
from extractor.diffing.touched_files import read_touched_files
from extractor.discovery.roles import language_of
from extractor.discovery.tree import Tree

_Tokens = dict[str, list[Token]]  # by the file's path


@dataclass(frozen=True)
class Differences:
    """The result of comparing a tree with an earlier commit."""

    changed: list[Difference]
    unchanged: list[Pair]  # the methods of touched files that have no difference
    outlines: dict[str, Outline]  # of the measured files that were compared, as they are now
    renamed: dict[str, str]  # maps the old path of a file that was moved or renamed to its new path
    touched: frozenset[str]  # the source files whose text differs at all, or that were added or removed
    code_changed: frozenset[str]  # those of them that differ, or may differ, in more than comments and spacing
    left_out: list[str]  # those with changed code that are not measured, such as tests
    not_compared: dict[str, str]  # the touched files that cannot be read on one side, each with the reason
    compared_whole: dict[str, str]  # the changed files whose methods are unknown on one side, each with the reason
    other_files: list[str]  # the changed files that are not Java or C++


def compare(
    earlier: Inventory, tree: Tree, outlines_for: Callable[[Collection[str]], dict[str, Outline]]
) -> Differences:
    """Compares a tree with the inventory of an earlier commit, method by method.

    `outlines_for` outlines the tree's files that it is given. It is not called if no measured file has changed.
    """
    files = read_touched_files(earlier, tree)
    old_tokens, new_tokens = (
        {path: tokens_of(text, language_of(path) or "cpp") for path, text in texts.items()}
        for texts in (files.old_texts, files.new_texts)
    )
    code_changed = {
        path
        for path in files.touched
        if path in files.unreadable or join_tokens(old_tokens.get(path, [])) != join_tokens(new_tokens.get(path, []))
    }
    measured = new_tokens.keys() & files.measured
    new = outlines_for(measured) if measured else {}
    old = {
        path: earlier.outlines.get(path) or unparsed_outline(new[path].source, "it was not measured before")
        for path in old_tokens
        if path in files.measured
    }
    whole = {
        path: reason
        for path in sorted(code_changed & (old.keys() | new.keys()))
        if (reason := _why_whole(old.get(path), new.get(path), old_tokens.get(path, []), new_tokens.get(path, [])))
    }
    before, after = (
        [
            part
            for path, outline in side.items()
            if path in code_changed
            for part in split_into_parts(outline, tokens[path], whole=path in whole)
        ]
        for side, tokens in ((old, old_tokens), (new, new_tokens))
    )
    classifier = Classifier(before, after, earlier.digests, {file.path for file in (*tree.files, *tree.left_out)})
    changed = classifier.differences()
    changed += _files_without_a_row(classifier, changed, (before, old_tokens), (after, new_tokens))
    paths = [(was.entity.file, now.entity.file) for was, now in classifier.pairs if was.holder is None]
    return Differences(
        changed=changed,
        unchanged=unchanged_methods(classifier.pairs, changed),
        outlines=new,
        renamed={was: now for was, now in paths if was != now},
        touched=frozenset(files.touched),
        code_changed=frozenset(code_changed),
        left_out=sorted(code_changed - files.measured),
        not_compared={path: reason for path, reason in files.unreadable.items() if path in files.measured},
        compared_whole=whole,
        other_files=files.others,
    )


def _why_whole(old: Outline | None, new: Outline | None, old_tokens: list[Token], new_tokens: list[Token]) -> str:
    """Returns why a file cannot be compared by method, or "" if it can. A syntax error can hide methods."""
    for one, other, tokens in ((new, old, new_tokens), (old, new, old_tokens)):
        if one is None or one.parse == "ok" or not tokens:
            continue
        if one.parse == "failed" or (other and (other.parse == "ok" or _may_hide_methods(one, other, tokens))):
            return one.problem if one is new else f"before the change: {one.problem}"
    return ""


def _may_hide_methods(one: Outline, other: Outline, tokens: list[Token]) -> bool:
    """Returns whether a version has the name of a method of the other version, but no such method was found in it."""
    missing = Counter(each.name for each in other.methods) - Counter(each.name for each in one.methods)
    return any(word.text in missing and following.text == "(" for word, following in pairwise(tokens))


def _files_without_a_row(
    classifier: Classifier, found: list[Difference], *sides: tuple[list[Part], _Tokens]
) -> list[Difference]:
    """Returns a difference for each file whose tokens differ in a way that none of its parts shows."""
    listed = {path for each in found for path in each.files}
    old, new = (
        {
            part.entity.file: (part, classifier.code_without_imports(part, tokens[part.entity.file]))
            for part in parts
            if part.holder is None and part.entity.file not in listed
        }
        for parts, tokens in sides
    )
    rest = []
    for path in old | new:
        (was, lost), (now, gained) = old.get(path, (None, [])), new.get(path, (None, []))
        if join_tokens(lost) != join_tokens(gained):
            lost, gained = edited_tokens(lost, gained) if lost and gained else (lost, gained)
            lines = lines_of(lost), lines_of(gained)
            rest.append(Difference("edited" if was and now else "removed" if was else "added", was, now, *lines))
    return rest
