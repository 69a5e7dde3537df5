"""Works out which region (a method or a class) owns each line, across one commit. No text is parsed.

The near version of a file is the one whose line owners are known. The far version is on the other side of the commit:
it is older when tracing backward, and newer when tracing forward.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

from extractor.lexing.code_lines import unwrapped

# For each line: twice the number of its region, plus 1 if the line is unchanged since the measured version.
# Region 0 means that the line is in no region.
Owners: TypeAlias = "array[int]"

MIN_LINE_LENGTH = 8  # a shorter line is too common to be recognised by its text
_MAX_EQUAL_LINES = 50  # the most far lines with equal text to consider, so that time does not grow quadratically
_MIN_BODY_LENGTH = 16  # a one-line method with a shorter body, such as `{return false;}`, is too common
_LITERAL = re.compile(r"""(["'])(?:\\.|[^\\])*?\1""")
_HEAD = re.compile(r"~?\w+\([^{;]*(?=\{|$)")  # from a method's name to its body
# The name is the last word before the bases or the body, because a macro may come first.
_CLASS_HEAD = re.compile(
    r"\b(?:class|struct|union|interface|enum)(?: \w+)*? (\w+)(?= final\b| extends | implements | permits |[:<{]|$)"
)


class Edit(NamedTuple):
    """A run of lines that differ, each reduced to its code without comments and spacing. Positions count from 0.

    "Near" is the side of a commit that is already traced, and "far" is its other side.
    """

    near_start: int
    near: list[str]
    far_start: int
    far: list[str]


class Version(NamedTuple):
    """One file on the traced side of a commit: the method or class that owns each line, and the commit's edits."""

    owners: Owners
    edits: Sequence[Edit]


@dataclass
class RegionEdit:
    """The lines of one method or class that differ between the two sides of a commit."""

    version: int  # the index of the file that has it on the near side
    far_version: int  # the same for the far side
    near: list[str] = field(default_factory=list)
    far: list[str] = field(default_factory=list)
    measured_lines: int = 0  # how many lines of `near` are also in the measured version
    is_absent: bool = False  # whether the far side lacks the region
    whole_text: list[str] = field(default_factory=list)  # its near lines, if git shows it as added or removed

    @property
    def changes_code(self) -> bool:
        """Whether the region's code differs, and not only its formatting."""
        near, far = unwrapped(self.near), unwrapped(self.far)
        if near.strip("{};") or far.strip("{};"):
            return near != far
        # Git may pair a brace with that of a neighbour, so braces alone count only if they moved inside the method.
        return bool(near and far) and [*filter(None, self.near)] != [*filter(None, self.far)]


class _Place(NamedTuple):
    """The position of one line in one edit of one file."""

    version: int
    edit: int
    offset: int


def owners_of(lines: int, spans: Sequence[tuple[int, int, int]]) -> Owners:
    """Returns which method or class (region) owns each of a file's `lines`. The innermost wins.

    `spans` has each region's number, first line and last line. An owner is stored as 2 * number + 1, and none as 0.
    """
    owners = array("i", bytes(4 * lines))
    for region, first, last in sorted(spans, key=lambda span: (span[1], -span[2])):
        owners[first - 1 : last] = array("i", [2 * region + 1]) * len(owners[first - 1 : last])
    return owners


def merge_owners(owners: Owners, others: Owners, first_copy: int) -> Owners:
    """Merges two arrays that say which method or class owns each line of a file, preferring the first.

    A line with no owner in the first takes that of the second.

    The regions from `first_copy` on are copies (see copies.py), which give way to measured regions.
    """
    if owners == others:
        return owners
    pairs = zip_longest(owners, others, fillvalue=0)
    return array("i", [other if own <= 1 or 1 < other < 2 * first_copy <= own else own for own, other in pairs])


def slide_past_braces(edit: Edit) -> Edit:
    """Returns a pure insertion or deletion moved down past its leading closing braces. Other edits are unchanged.

    Git may start an added or removed method at the closing braces of the method before it.
    """
    lines = edit.near or edit.far
    closing = next((count for count, text in enumerate(lines) if text != "}"), 0)
    code = "".join(lines)
    if not closing or (edit.near and edit.far) or code.count("{") != code.count("}") or code.endswith("{"):
        return edit
    lines = lines[closing:] + lines[:closing]
    return Edit(edit.near_start + closing, edit.near and lines, edit.far_start + closing, edit.far and lines)


def carry_owners(
    versions: Sequence[Version], enclosing: Sequence[int], first_copy: int, *, of_classes: bool
) -> tuple[list[Owners], dict[int, RegionEdit]]:
    """Works out which method or class owns each line on the other side of one commit, from the side already traced.

    Returns those owners for each file, and the lines that differ in each method or class (region).

    `enclosing` gives, for each region, the region that contains it. The regions from `first_copy` on are copies.
    `of_classes` says that the regions are classes and not methods.
    """
    step = _Step(versions, enclosing, of_classes)
    step.follow_moves(first_copy)
    far = [step.far_owners(index) for index in range(len(versions))]
    return far, step.finished()


class _Step:
    """The state of `carry_owners` while it crosses one commit."""

    def __init__(self, versions: Sequence[Version], enclosing: Sequence[int], of_classes: bool) -> None:
        self.versions, self.enclosing, self.of_classes = versions, enclosing, of_classes
        self.near = [[_slice(each.owners, edit.near_start, len(edit.near)) for edit in each.edits] for each in versions]
        self.kept = [each.owners[:] for each in versions]  # the owners of the lines that do not differ
        self.claimed: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)  # moved far lines' owners, by edit
        self.moved: set[_Place] = set()  # near lines that are on the far side too
        self.moved_to: set[_Place] = set()  # the far lines that match those
        self.changed: dict[int, RegionEdit] = {}
        self.replaced: dict[int, list[_Place]] = {}  # regions that git shows as mostly added or removed
        self.found: set[int] = set()  # those of them that are on the far side

    def follow_moves(self, first_copy: int) -> None:
        """Looks on the far side for each region that git shows as added or removed, in case it only moved."""
        replaced = list(self._replaced_regions())
        if not replaced:
            return
        self.replaced = dict(replaced)
        far = defaultdict(list)
        for version, each in enumerate(self.versions):
            for number, edit in enumerate(each.edits):
                for offset, text in enumerate(edit.far):
                    if len(text) >= MIN_LINE_LENGTH:
                        for key in _match_keys(text):
                            far[key].append(_Place(version, number, offset))
        matches = [(self._best_match(places, far), region, places) for region, places in replaced]
        for pairs, region, places in sorted(matches, key=lambda match: (match[1] >= first_copy, -len(match[0]))):
            if any(there in self.moved_to for there in pairs.values()):  # a similar region took those lines first
                pairs = self._best_match(places, far)
            if pairs:
                self._claim(region, pairs, places)
            if not self._is_in_place(places, list(pairs.values())):
                self._release(region, places)

    def far_owners(self, version: int) -> Owners:
        """Returns the line owners of one file's far version, and records the changed lines of each region."""
        owners, edits = self.kept[version], self.versions[version].edits
        result, done = array("i"), 0
        for number, edit in enumerate(edits):
            near, claimed = self.near[version][number], self.claimed.get((version, number), {})
            far = self._far_owners_of(owners, edit, near)
            # Classes count lines as files do, so a comment or a blank line among changed code counts too.
            counts_all = self.of_classes and (any(edit.near) or any(edit.far))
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
            result += _slice(owners, done, max(edit.near_start - done, 0))
            result.extend(far)
            done = edit.near_start + len(edit.near)
        return result + owners[done:]

    def finished(self) -> dict[int, RegionEdit]:
        """Returns what differs in each region, once `far_owners` has been called for every file."""
        for region in self.replaced.keys() & self.changed.keys():
            changed = self.changed[region]
            changed.is_absent = region not in self.found and not changed.far
            changed.whole_text = [self.versions[at].edits[edit].near[line] for at, edit, line in self.replaced[region]]
        return self.changed

    def _changed(self, region: int, version: int) -> RegionEdit:
        if region not in self.changed:
            self.changed[region] = RegionEdit(version, version)
        return self.changed[region]

    def _replaced_regions(self) -> Iterator[tuple[int, list[_Place]]]:
        """Yields each region whose first line and most other lines differ, with the lines that differ."""
        for version, (owners, edits) in enumerate(self.versions):
            places = defaultdict(list)
            for number, near in enumerate(self.near[version]):
                for offset, owner in enumerate(near if any(edits[number].near) else ()):
                    if owner > 1:
                        places[owner >> 1].append(_Place(version, number, offset))
            for region, own in places.items():
                first, last = (edits[each.edit].near_start + each.offset for each in (own[0], own[-1]))
                if self._is_in(owners, first - 1, region):
                    continue
                kept = sum(owner >> 1 == region for owner in owners[first : last + 1]) - len(own)
                while kept < len(own) and self._is_in(owners, last := last + 1, region):
                    kept += 1
                if kept < len(own):
                    yield region, own

    def _is_in(self, owners: Owners, line: int, region: int) -> bool:
        return 0 <= line < len(owners) and region in self._around(owners[line] >> 1)

    def _around(self, region: int) -> list[int]:
        """Returns the region and those that contain it, the innermost first."""
        return [region, *self._around(self.enclosing[region])] if region else []

    def _best_match(self, places: list[_Place], far: dict[str, list[_Place]]) -> dict[_Place, _Place]:
        """Pairs a region's lines with equal far lines that lie close together. Returns {} if under half match."""
        edits = self.versions[places[0].version].edits
        texts = {place: edits[place.edit].near[place.offset] for place in places}
        distinctive = [place for place, text in texts.items() if len(text) >= MIN_LINE_LENGTH]
        equal_lines = {place: next(filter(None, map(far.get, _match_keys(texts[place]))), []) for place in distinctive}
        candidates = {
            place: [there for there in own[:_MAX_EQUAL_LINES] if there not in self.moved_to]
            for place, own in equal_lines.items()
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
        return pairs if 2 * len(pairs) >= len(distinctive) else {}

    def _claim(self, region: int, pairs: dict[_Place, _Place], places: list[_Place]) -> None:
        """Gives a region the far lines from its first match to its last, and as many around them as it has here."""
        self.found.add(region)
        heres, theres = list(pairs), list(pairs.values())
        self._changed(region, places[0].version).far_version = theres[0].version
        edits = self.versions[theres[0].version].edits
        first = edits[theres[0].edit].far_start + theres[0].offset - places.index(heres[0])
        last = edits[theres[-1].edit].far_start + theres[-1].offset + len(places) - 1 - places.index(heres[-1])
        head = self.versions[heres[0].version].edits[heres[0].edit].near[heres[0].offset]
        if heres[0] == places[0] or head.startswith("@"):  # a whole method, which may be longer or shorter there
            closing = closing_line(edits[theres[0].edit].far, theres[0].offset)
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
                owner = 2 * region
                if same := unpaired.get(edit.far[offset]):
                    here = same.pop()
                    owner = self.near[here.version][here.edit][here.offset]
                    self.moved.add(here)
                    self.moved_to.add(there)
                self.claimed[there[:2]][offset] = owner

    def _is_in_place(self, places: list[_Place], matches: list[_Place]) -> bool:
        """Says whether a region stayed in place, judging by its matches, its name or the lines that git kept."""
        version, edits = places[0].version, self.versions[places[0].version].edits
        if matches:
            return matches[0].version == version and places[0].edit <= matches[0].edit <= places[-1].edit
        if self.of_classes and (declared := self._class_name(places)):
            # Git may pair a few lines of the class with its neighbour's, which puts its far head in another edit.
            nearby = edits[max(places[0].edit - 2, 0) : places[-1].edit + 1]
            return any(declared == _declared_class(text) for edit in nearby for text in edit.far)
        heads = (edits[each.edit].near[each.offset].partition("(") for each in places)
        name = next((head + bracket for head, bracket, _ in heads if bracket and not head.startswith("@")), "\n")
        first, last = (edits[each.edit].near_start + each.offset for each in (places[0], places[-1]))
        return any(text.startswith(name) for text in edits[places[0].edit].far) or last - first > 1.5 * len(places)

    def _class_name(self, places: list[_Place]) -> str:
        """Returns the name of the class that these lines declare, or "" if they start with something else."""
        edits = self.versions[places[0].version].edits
        for place in places:
            text = edits[place.edit].near[place.offset]
            if (name := _declared_class(text)) or ("{" in text and not text.startswith("@")):
                return name
        return ""

    def _release(self, region: int, places: list[_Place]) -> None:
        """Takes the unchanged lines away from a region that is gone.

        Git pairs its braces and blank lines with those of whatever took its place.
        """
        owners, edits = self.kept[places[0].version], self.versions[places[0].version].edits
        line = edits[places[0].edit].near_start + places[0].offset
        while self._is_in(self.versions[places[0].version].owners, line, region):
            if owners[line] >> 1 == region:
                owners[line] = 2 * self.enclosing[region]
            line += 1

    def _far_owners_of(self, owners: Owners, edit: Edit, near: Owners) -> list[int]:
        """Returns the owners of an edit's far lines. A region that reaches into the edit keeps its number of lines."""
        if near and not any(edit.near) and not any(edit.far):  # only the formatting changed
            count = len(edit.far)
            return [near[index * len(near) // count] & (-2 if count > len(near) else -1) for index in range(count)]
        end = edit.near_start + len(near)
        before, after = (owners[line] >> 1 if 0 <= line < len(owners) else 0 for line in (edit.near_start - 1, end))
        both = next((region for region in self._around(before) if region in self._around(after)), 0)
        far = [2 * both] * len(edit.far)
        if after != both:
            count = min(sum(owner >> 1 == after for owner in near), len(far))
            far[len(far) - count :] = [2 * after] * count
        if before != both:
            count = min(sum(owner >> 1 == before for owner in near), len(far))
            far[:count] = [2 * before] * count
        return far


def _match_keys(text: str) -> list[str]:
    """Returns the texts by which a moved line can be recognised, the best first.

    A method's head is taken without its modifiers and its class, which change when it moves. A one-line method is also
    recognised by its body, in case it was renamed.
    """
    if text.endswith(";") and not text.endswith("};"):
        return [text]
    head = _HEAD.search(text)
    if head is None:
        return [text]
    body = text[head.end() :]
    return [head[0], body] if len(body) >= _MIN_BODY_LENGTH else [head[0]]


def _declared_class(text: str) -> str:
    """Returns the name of the class that this line of code declares, or ""."""
    found = _CLASS_HEAD.search(text)
    return found[1] if found else ""


def closing_line(lines: list[str], start: int) -> int | None:
    """Returns the index of the line that ends the body of a method whose head is at `start`, or None if not found."""
    depth, is_open = 0, False
    for number in range(start, len(lines)):
        code = _LITERAL.sub("", lines[number])
        depth += code.count("{") - code.count("}")
        is_open = is_open or ("{" in code and not code.startswith("@"))
        if depth <= 0 and (is_open or code.endswith(";")):
            return number if is_open else None
    return None


def _slice(owners: Owners, start: int, count: int) -> Owners:
    """Returns `count` owners from `start`. Lines past the end have no owner."""
    part = owners[start : start + count]
    return part + array("i", bytes(4 * (count - len(part)))) if len(part) < count else part
