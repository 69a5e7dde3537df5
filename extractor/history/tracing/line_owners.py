"""Carrying each line's method from one version of some files to the next, or to the one before. No text is parsed.

The near version is the one whose owners are known, and the far version the one that they are carried to.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

from extractor.lexing.code_lines import unwrapped

# For each line, twice its method's number, plus 1 while it is the very line that was measured. Method 0 is no method.
Owners: TypeAlias = "array[int]"

_FEWEST_LETTERS = 8  # for a line to be told from others by its text
_MOST_ALIKE = 50  # far lines of one text that are looked at, so that time does not grow with their square
_FEWEST_LETTERS_OF_BODY = 16  # for a method of one line to be known by its body, unlike `{return false;}`
_LITERAL = re.compile(r"""(["'])(?:\\.|[^\\])*?\1""")
_HEAD = re.compile(r"~?\w+\([^{;]*(?=\{|$)")  # from a method's name to its body


class Edit(NamedTuple):
    """Lines that differ, each as its code without comments and spacing. Positions count from 0."""

    near_start: int
    near: list[str]
    far_start: int
    far: list[str]


class Version(NamedTuple):
    owners: Owners
    edits: Sequence[Edit]


@dataclass
class MethodEdit:
    """What differs in one method."""

    version: int  # which of the files has it on the near side
    far_version: int  # and which on the far side
    near: list[str] = field(default_factory=list)
    far: list[str] = field(default_factory=list)
    measured_lines: int = 0  # those of `near` that are in the measured text
    is_absent: bool = False  # from the far side

    @property
    def changes_code(self) -> bool:
        near, far = unwrapped(self.near), unwrapped(self.far)
        if near.strip("{};") or far.strip("{};"):
            return near != far
        # Git may pair a brace with that of a neighbour, so braces alone count only if they moved inside the method.
        return bool(near and far) and [*filter(None, self.near)] != [*filter(None, self.far)]


class _Place(NamedTuple):
    version: int
    edit: int
    offset: int


def owners_of(lines: int, spans: Sequence[tuple[int, int, int]]) -> Owners:
    """From each method's number, first line and last line. A method inside another takes its own lines."""
    owners = array("i", bytes(4 * lines))
    for method, first, last in sorted(spans, key=lambda span: (span[1], -span[2])):
        owners[first - 1 : last] = array("i", [2 * method + 1]) * len(owners[first - 1 : last])
    return owners


def filled_in(owners: Owners, others: Owners) -> Owners:
    """Joins two answers for one version. A line that has no method in the first takes that of the second."""
    if owners == others:
        return owners
    return array("i", [own if own > 1 else other for own, other in zip_longest(owners, others, fillvalue=0)])


def slid(edit: Edit) -> Edit:
    """Git may start an added or removed method at the closing braces of the one before. Move it down past them."""
    lines = edit.near or edit.far
    closing = next((count for count, text in enumerate(lines) if text != "}"), 0)
    code = "".join(lines)
    if not closing or (edit.near and edit.far) or code.count("{") != code.count("}") or code.endswith("{"):
        return edit
    lines = lines[closing:] + lines[:closing]
    return Edit(edit.near_start + closing, edit.near and lines, edit.far_start + closing, edit.far and lines)


def carry(
    versions: Sequence[Version], outer: Sequence[int], *, count_comments: bool
) -> tuple[list[Owners], dict[int, MethodEdit]]:
    """The far owners of the files of one commit, and what it changed in each method.

    `outer` has, for each method, the one whose text holds it.
    """
    step = _Step(versions, outer)
    step.follow_moves()
    far = [step.far_owners(index, count_comments) for index in range(len(versions))]
    return far, step.finished()


class _Step:
    def __init__(self, versions: Sequence[Version], outer: Sequence[int]) -> None:
        self.versions, self.outer = versions, outer
        self.near = [[_part(each.owners, edit.near_start, len(edit.near)) for edit in each.edits] for each in versions]
        self.kept = [each.owners[:] for each in versions]  # the owners of the lines that do not differ
        self.claimed: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)  # far lines' owners, by their edit
        self.moved: set[_Place] = set()  # near lines that are on the far side too
        self.moved_to: set[_Place] = set()
        self.changed: dict[int, MethodEdit] = {}
        self.uprooted: set[int] = set()  # methods that git shows as wholly added or removed
        self.found: set[int] = set()  # those of them that are on the far side

    def follow_moves(self) -> None:
        """Find on the far side each method that git shows as wholly added or removed."""
        uprooted = list(self._uprooted())
        if not uprooted:
            return
        self.uprooted = {method for method, _ in uprooted}
        far = defaultdict(list)
        for version, each in enumerate(self.versions):
            for number, edit in enumerate(each.edits):
                for offset, text in enumerate(edit.far):
                    if len(text) >= _FEWEST_LETTERS:
                        for key in _keys(text):
                            far[key].append(_Place(version, number, offset))
        matches = [(self._best_match(places, far), method, places) for method, places in uprooted]
        for pairs, method, places in sorted(matches, key=lambda match: -len(match[0])):
            if any(there in self.moved_to for there in pairs.values()):  # one of several that are alike
                pairs = self._best_match(places, far)
            if pairs:
                self._claim(method, pairs, places)
            if not self._stays(places, list(pairs.values())):
                self._disown(method, places)

    def far_owners(self, version: int, count_comments: bool) -> Owners:
        owners, edits = self.kept[version], self.versions[version].edits
        result, done = array("i"), 0
        for number, edit in enumerate(edits):
            near, claimed = self.near[version][number], self.claimed.get((version, number), {})
            far = self._replacing(owners, edit, near)
            counts_all = count_comments and (any(edit.near) or any(edit.far))
            for offset, owner in claimed.items():
                far[offset] = owner
            for offset, (owner, text) in enumerate(zip(near, edit.near, strict=True)):
                if owner > 1 and (text or counts_all) and not (self.moved and (version, number, offset) in self.moved):
                    changed = self._changed(owner >> 1, version)
                    changed.near.append(text)
                    changed.measured_lines += owner & 1
            for offset, (owner, text) in enumerate(zip(far, edit.far, strict=True)):
                if owner > 1 and (text or counts_all) and not (claimed and (version, number, offset) in self.moved_to):
                    self._changed(owner >> 1, version).far.append(text)
            result += _part(owners, done, max(edit.near_start - done, 0))
            result.extend(far)
            done = edit.near_start + len(edit.near)
        return result + owners[done:]

    def finished(self) -> dict[int, MethodEdit]:
        for method in (self.uprooted - self.found) & self.changed.keys():
            self.changed[method].is_absent = not self.changed[method].far
        return self.changed

    def _changed(self, method: int, version: int) -> MethodEdit:
        if method not in self.changed:
            self.changed[method] = MethodEdit(version, version)
        return self.changed[method]

    def _uprooted(self) -> Iterator[tuple[int, list[_Place]]]:
        """The methods whose first line differs, and most of the others, each with its lines that do."""
        for version, (owners, edits) in enumerate(self.versions):
            places = defaultdict(list)
            for number, near in enumerate(self.near[version]):
                for offset, owner in enumerate(near if any(edits[number].near) else ()):
                    if owner > 1:
                        places[owner >> 1].append(_Place(version, number, offset))
            for method, own in places.items():
                first, last = (edits[each.edit].near_start + each.offset for each in (own[0], own[-1]))
                if self._is_in(owners, first - 1, method):
                    continue
                kept = sum(owner >> 1 == method for owner in owners[first : last + 1]) - len(own)
                while kept < len(own) and self._is_in(owners, last := last + 1, method):
                    kept += 1
                if kept < len(own):
                    yield method, own

    def _is_in(self, owners: Owners, line: int, method: int) -> bool:
        return 0 <= line < len(owners) and method in self._around(owners[line] >> 1)

    def _around(self, method: int) -> list[int]:
        """The method and those that hold it."""
        return [method, *self._around(self.outer[method])] if method else []

    def _best_match(self, places: list[_Place], far: dict[str, list[_Place]]) -> dict[_Place, _Place]:
        """The far line for each of a method's lines, in the stretch that has most of them, if that is half or more."""
        edits = self.versions[places[0].version].edits
        texts = {place: edits[place.edit].near[place.offset] for place in places}
        telling = [place for place, text in texts.items() if len(text) >= _FEWEST_LETTERS]
        alike = {place: next(filter(None, map(far.get, _keys(texts[place]))), []) for place in telling}
        candidates = {
            place: [there for there in own[:_MOST_ALIKE] if there not in self.moved_to] for place, own in alike.items()
        }

        def shift(here: _Place, there: _Place) -> tuple[int, int]:
            line = self.versions[there.version].edits[there.edit].far_start + there.offset
            return there.version, line - edits[here.edit].near_start - here.offset

        votes = Counter(shift(here, there) for here, own in candidates.items() for there in own)
        if not votes:
            return {}
        version, usual = max(votes, key=lambda vote: (votes[vote], vote[0] == places[0].version, -abs(vote[1])))
        pairs: dict[_Place, _Place] = {}
        latest = None
        for here, own in candidates.items():
            near_by = [
                (distance, there)
                for there in own
                if there.version == version
                and (latest is None or there > latest)
                and (distance := abs(shift(here, there)[1] - usual)) <= len(places) // 2 + 2
            ]
            if near_by:
                pairs[here] = latest = min(near_by)[1]
        return pairs if 2 * len(pairs) >= len(telling) else {}

    def _claim(self, method: int, pairs: dict[_Place, _Place], places: list[_Place]) -> None:
        """Give a method the far lines from its first match to its last, and as many around them as it has here."""
        self.found.add(method)
        heres, theres = list(pairs), list(pairs.values())
        self._changed(method, places[0].version).far_version = theres[0].version
        edits = self.versions[theres[0].version].edits
        first = edits[theres[0].edit].far_start + theres[0].offset - places.index(heres[0])
        last = edits[theres[-1].edit].far_start + theres[-1].offset + len(places) - 1 - places.index(heres[-1])
        head = self.versions[heres[0].version].edits[heres[0].edit].near[heres[0].offset]
        if heres[0] == places[0] or head.startswith("@"):  # a whole method, which may be longer or shorter there
            closing = _closing_line(edits[theres[0].edit].far, theres[0].offset)
            if closing is not None and theres[-1][1:] <= (theres[0].edit, closing):
                last = edits[theres[0].edit].far_start + closing
        unpaired = defaultdict(list)
        for place in reversed(places):
            unpaired[self.versions[place.version].edits[place.edit].near[place.offset]].append(place)
        for number in range(max(theres[0].edit - 1, 0), min(theres[-1].edit + 2, len(edits))):
            edit = edits[number]
            for offset in range(max(first - edit.far_start, 0), min(last + 1 - edit.far_start, len(edit.far))):
                there = _Place(theres[0].version, number, offset)
                if there in self.moved_to:
                    continue
                owner = 2 * method
                if same := unpaired.get(edit.far[offset]):
                    here = same.pop()
                    owner = self.near[here.version][here.edit][here.offset]
                    self.moved.add(here)
                    self.moved_to.add(there)
                self.claimed[there[:2]][offset] = owner

    def _stays(self, places: list[_Place], matches: list[_Place]) -> bool:
        """Whether a method is where it was: by its lines, or by its name if it was rewritten, or by what git kept."""
        version, edits = places[0].version, self.versions[places[0].version].edits
        if matches:
            return matches[0].version == version and places[0].edit <= matches[0].edit <= places[-1].edit
        heads = (edits[each.edit].near[each.offset].partition("(") for each in places)
        name = next((head + bracket for head, bracket, _ in heads if bracket and not head.startswith("@")), "\n")
        first, last = (edits[each.edit].near_start + each.offset for each in (places[0], places[-1]))
        return any(text.startswith(name) for text in edits[places[0].edit].far) or last - first > 1.5 * len(places)

    def _disown(self, method: int, places: list[_Place]) -> None:
        """Git pairs the braces and blank lines of a method that has gone with those of whatever took its place."""
        owners, edits = self.kept[places[0].version], self.versions[places[0].version].edits
        line = edits[places[0].edit].near_start + places[0].offset
        while self._is_in(self.versions[places[0].version].owners, line, method):
            if owners[line] >> 1 == method:
                owners[line] = 2 * self.outer[method]
            line += 1

    def _replacing(self, owners: Owners, edit: Edit, near: Owners) -> list[int]:
        """The owners of an edit's far lines. Methods that reach into it keep as many lines as they had there."""
        if near and not any(edit.near) and not any(edit.far):  # the same code, laid out anew
            count = len(edit.far)
            return [near[index * len(near) // count] & (-2 if count > len(near) else -1) for index in range(count)]
        end = edit.near_start + len(near)
        before, after = (owners[line] >> 1 if 0 <= line < len(owners) else 0 for line in (edit.near_start - 1, end))
        both = next((method for method in self._around(before) if method in self._around(after)), 0)
        far = [2 * both] * len(edit.far)
        if after != both:
            count = min(sum(owner >> 1 == after for owner in near), len(far))
            far[len(far) - count :] = [2 * after] * count
        if before != both:
            count = min(sum(owner >> 1 == before for owner in near), len(far))
            far[:count] = [2 * before] * count
        return far


def _keys(text: str) -> list[str]:
    """What a line is known by, the best first.

    A method's head goes without its modifiers and its class, which change when it moves. A method of one line is also
    known by its body, in case it was renamed.
    """
    if text.endswith(";") and not text.endswith("};"):
        return [text]
    head = _HEAD.search(text)
    if head is None:
        return [text]
    body = text[head.end() :]
    return [head[0], body] if len(body) >= _FEWEST_LETTERS_OF_BODY else [head[0]]


def _closing_line(lines: list[str], start: int) -> int | None:
    """The line that ends the body of a method whose head is at `start`."""
    depth, is_open = 0, False
    for number in range(start, len(lines)):
        code = _LITERAL.sub("", lines[number])
        depth += code.count("{") - code.count("}")
        is_open = is_open or ("{" in code and not code.startswith("@"))
        if depth <= 0 and (is_open or code.endswith(";")):
            return number if is_open else None
    return None


def _part(owners: Owners, start: int, count: int) -> Owners:
    """Lines past the end have no owner."""
    part = owners[start : start + count]
    return part + array("i", bytes(4 * (count - len(part)))) if len(part) < count else part
