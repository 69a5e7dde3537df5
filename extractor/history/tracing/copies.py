"""Links a method to a copy of it that the line tracer cannot reach within one commit.

A method may be copied in one commit and deleted in another, or be pulled up from several classes at once. So code that
is gone from the near side is traced too, as a region of its own, if it has the name of a measured method. Once a
measured method with the same body turns out to have come or gone, the changes to that copy count for the method.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from extractor.history.tracing.line_owners import MIN_LINE_LENGTH, Edit, Owners, RegionEdit, Version, closing_line

_NAME = re.compile(r"(~?\w+)\(")
_MIN_SHARED = 0.75  # the share of distinctive lines that two bodies must have in common
_MAX_NAMESAKES = 50  # the most bodies of one name to remember, so that time does not grow quadratically


class _Body(NamedTuple):
    """The distinctive lines of a region, at the commit where it came or went."""

    region: int
    lines: frozenset[str]
    commit: str

    def is_copy_of(self, other: "_Body") -> bool:
        shared = len(self.lines & other.lines)
        fewest = 1 if self.commit == other.commit else 2  # one line is too common to link two commits
        return shared >= max(fewest, _MIN_SHARED * max(len(self.lines), len(other.lines)))


class Copies:
    """Tracks duplicates of methods found while tracing history, so that their edits count for the measured method."""

    def __init__(self, names: Iterable[str], enclosing: list[int]) -> None:
        """Takes the measured methods' names. Each copy gets the next region number, and is added to `enclosing`."""
        self._names = {re.split(r"::|\.", name.partition("(")[0])[-1] for name in names}
        self._enclosing = enclosing
        self.first_copy = len(enclosing)
        self._methods: dict[int, list[int]] = {}  # for each copy that has been linked
        # By name: the copies that are not linked yet, and the regions whose trace has ended.
        self._unlinked: dict[str, deque[_Body]] = defaultdict(lambda: deque(maxlen=_MAX_NAMESAKES))
        self._ended: dict[str, deque[_Body]] = defaultdict(lambda: deque(maxlen=_MAX_NAMESAKES))

    def by_method(self, changed: Mapping[int, RegionEdit]) -> dict[int, RegionEdit]:
        """Returns one commit's edits by measured method. An edit of a duplicate counts for the method that it copies.

        The edits of a duplicate that is not linked to any measured method are left out.
        """
        edits = {region: edit for region, edit in changed.items() if region < self.first_copy}
        for region, edit in changed.items():
            for method in self._methods.get(region, ()):
                if method not in edits or (edit.changes_code and not edits[method].changes_code):
                    edits[method] = edit
        return edits

    def follow(
        self, commit: str, versions: Sequence[Version], far: Sequence[Owners], changed: Mapping[int, RegionEdit]
    ) -> None:
        """Updates the tracked duplicates for one commit: starts to trace new ones, and links those with matching
        bodies.

        `far` has the line owners of each file on the other side of the commit. The lines of new duplicates are set in
        it.
        """
        names = set()
        for version, owners in zip(versions, far, strict=True):
            for edit in version.edits:
                for name, start, end in self._unowned_methods(edit, owners):
                    copy = len(self._enclosing)
                    self._enclosing.append(0)
                    for line in range(edit.far_start + start, edit.far_start + end):
                        owners[line] = 2 * copy
                    self._unlinked[name].append(_body(copy, edit.far[start:end], commit))
                    names.add(name)
        moved: dict[str, list[_Body]] = defaultdict(list)
        for region, change in changed.items():
            if not change.whole_text or not (name := next(filter(None, map(_name, change.whole_text)), "")):
                continue
            body = _body(region, change.whole_text, commit)
            if not self._measured(region):
                if change.is_absent:
                    self._unlinked[name] = _without(self._unlinked[name], {region})
            elif change.is_absent or change.far_version != change.version:
                (self._ended if change.is_absent else moved)[name].append(body)
                names.add(name)
        for name in names:
            self._link(name, moved[name], commit)

    def _link(self, name: str, moved: Sequence[_Body], commit: str) -> None:
        """Links the copies of this name. A method that only moved takes just the copies of the same commit."""
        linked, continued = set(), set()
        for copy in self._unlinked[name]:
            candidates = [*self._ended[name], *(moved if copy.commit == commit else ())]
            if same := [each.region for each in candidates if each.is_copy_of(copy)]:
                self._methods[copy.region] = sorted({method for each in same for method in self._measured(each)})
                linked.add(copy.region)
                continued.update(same)
        self._unlinked[name] = _without(self._unlinked[name], linked)
        self._ended[name] = _without(self._ended[name], continued)

    def _measured(self, region: int) -> list[int]:
        return [region] if region < self.first_copy else self._methods.get(region, [])

    def _unowned_methods(self, edit: Edit, owners: Owners) -> Iterator[tuple[str, int, int]]:
        """Yields the name, start and end of each method in the far lines that is in no region and has a known name."""
        end = 0
        for start, text in enumerate(edit.far):
            if start < end or "(" not in text or any(owners[edit.far_start + start : edit.far_start + start + 1]):
                continue
            if (name := _name(text)) in self._names and (last := closing_line(edit.far, start)) is not None:
                end = last + 1
                if not any(owners[edit.far_start + start : edit.far_start + end]):
                    yield name, start, end


def _name(text: str) -> str:
    """Returns the name of the method that a line of code may start, or ""."""
    found = None if text.startswith("@") else _NAME.search(text)
    return found[1] if found else ""


def _body(region: int, lines: Sequence[str], commit: str) -> _Body:
    """Leaves out the method's head, whose modifiers change when it moves."""
    start = next((at for at, text in enumerate(lines) if "{" in text and not text.startswith("@")), 0)
    inside = [lines[start].partition("{")[2], *lines[start + 1 :]]
    return _Body(region, frozenset(text for text in inside if len(text) >= MIN_LINE_LENGTH), commit)


def _without(bodies: deque[_Body], regions: set[int]) -> deque[_Body]:
    return deque((each for each in bodies if each.region not in regions), maxlen=_MAX_NAMESAKES)
