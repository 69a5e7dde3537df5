"""Deciding whether each method, class and file was added, edited, removed, moved or renamed."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cached_property
from posixpath import basename, dirname, join

from extractor.diffing.alignment import align, longest_in_order
from extractor.diffing.difference import ChangeKind, Difference, lines_of
from extractor.diffing.edits import edited_tokens
from extractor.diffing.imports import Imports, finds_other_class, imports_that_matter
from extractor.diffing.layout import Declaration, Item, Layout
from extractor.diffing.matching import Pair, match_parts
from extractor.diffing.parts import Part, Token, join_tokens

_METHODS_OF_OBJECT = {"equals", "hashCode", "toString", "clone", "finalize"}


class Classifier:
    """Decides whether each method, class and file was added, edited, removed, moved or renamed between revisions."""

    def __init__(
        self, before: Sequence[Part], after: Sequence[Part], old_paths: Collection[str], new_paths: Collection[str]
    ) -> None:
        self._before, self._after = before, after
        self._old_paths, self._new_paths = old_paths, new_paths
        self._layout = Layout([*before, *after])
        self.pairs = match_parts(before, after, self._layout)
        self._now: dict[Item, Item] = dict(self.pairs)  # the new version of each old item that has one
        self._moved: set[Item] = set()  # old items that are somewhere else, and mean the same there
        self._crossed: set[Item] = set()  # old items whose new place may give them another meaning
        for was, now in self.pairs:
            self._compare_order(was, now)
        for was, now in self.pairs:
            if was.holder and self._now.get(was.holder) is not now.holder:
                self._note_move(was, now)
        self._kept = set(self._now.values())

    def differences(self) -> list[Difference]:
        """Returns a Difference for each method, class or file that changed.

        Code that only moved together with its class or its file gets none of its own.
        """
        found = [each for was, now in self.pairs if (each := self._difference(was, now))]
        for part in self._before:
            if part not in self._now and (lines := lines_of(self._own_tokens(part))):
                found.append(Difference("removed", part, None, lines, []))
        for part in self._after:
            if part not in self._kept and (lines := lines_of(self._own_tokens(part))):
                found.append(Difference("added", None, part, [], lines))
        # Java names a file after its class, so the row of a renamed class says it all.
        explained = {
            now.entity.file for was, now in self.pairs if not was.method and was.written_name != now.written_name
        }
        return [
            each
            for each in found
            if not (each.entity.level == "file" and each.kind == "renamed" and each.entity.file in explained)
        ]

    def code_without_imports(self, file: Part, tokens: list[Token]) -> list[Token]:
        """Returns the given tokens of a file, without those of its imports."""
        imports = [each for each in self._declarations(file, imports=True) if each.tokens[0].text == "import"]
        skipped = {id(token) for each in imports for token in each.tokens}
        return [token for token in tokens if id(token) not in skipped]

    def _compare_order(self, was: Part, now: Part) -> None:
        """Pairs the declarations of two versions of a part, and notes which items changed places."""
        old, new = (
            [each for each in self._layout.items[part] if isinstance(each, Part) or each.kind != "import"]
            for part in (was, now)
        )
        old_keys = [self._key(self._now.get(each, each)) for each in old]
        in_place = {old[a]: new[b] for a, b in align(old_keys, list(map(self._key, new)))}
        taken = set(in_place.values())
        waiting: defaultdict[Hashable, deque[Item]] = defaultdict(deque)
        for each in new:
            if each not in taken:
                waiting[self._key(each)].append(each)
        displaced = {
            each: waiting[key].popleft()
            for each, key in zip(old, old_keys, strict=True)
            if each not in in_place and waiting[key]
        }
        self._now |= in_place | displaced
        for each, other in displaced.items():
            self._note_move(each, other)
        if any(isinstance(each, Declaration) and each.kind == "boundary" for each in displaced):
            self._crossed |= {each for each, other in in_place.items() if not self._has_same_context(each, other)}
        # The order of fields, initialisers, virtual methods and directives sets the layout and the order of execution.
        positions = {each: at for at, each in enumerate(new)}
        ordered = [
            (at, positions[self._now[each]])
            for at, each in enumerate(old)
            if self._now.get(each) in positions and _has_fixed_place(each)
        ]
        self._crossed |= {old[at] for at, _ in set(ordered) - set(longest_in_order(ordered))}

    @staticmethod
    def _key(item: Item) -> Hashable:
        return item.text if isinstance(item, Declaration) else item

    def _has_same_context(self, was: Item, now: Item) -> bool:
        return self._layout.contexts[was].means_the_same_as(self._layout.contexts[now])

    def _note_move(self, was: Item, now: Item) -> None:
        if isinstance(was, Declaration):
            is_pure = was.kind != "boundary"
        else:  # two anonymous classes that change places in the same code do each other's job
            is_pure = not (was.holder and self._layout.contexts[was].creator and was.holder in self._now)
            is_pure = is_pure and not self._stops_overriding_in_its_class(was, now)
        (self._moved if is_pure and self._has_same_context(was, now) else self._crossed).add(was)

    def _stops_overriding_in_its_class(self, was: Part, now: Item) -> bool:
        """Returns whether an overriding method left a class that still exists, and now inherits another version."""
        if not (was.method and was.holder and was.holder.entity.level == "class" and isinstance(now, Part)):
            return False
        overrides = was.entity.name in _METHODS_OF_OBJECT or not {"Override", "override"}.isdisjoint(_head(was))
        return overrides and self._now.get(was.holder, now.holder) is not now.holder

    def _declarations(self, part: Part, *, imports: bool = False) -> list[Declaration]:
        items = self._layout.items[part]
        return [each for each in items if isinstance(each, Declaration) and (each.kind == "import") == imports]

    def _own_tokens(self, part: Part) -> list[Token]:
        return part.tokens if part.method else _tokens(self._declarations(part))

    def _difference(self, was: Part, now: Part) -> Difference | None:
        lost, gained = self._edits(was, now)
        deleted, added = set(lines_of(lost)), set(lines_of(gained))
        is_renamed = was.written_name != now.written_name
        if was in self._crossed or (is_renamed and (lost or gained or self._may_change_overriding(was, now))):
            deleted, added = deleted | {was.entity.line}, added | {now.entity.line}
        if deleted or added:
            return Difference("edited", was, now, sorted(deleted), sorted(added))
        if kind := self._kind_of_move(was, now):
            return Difference(kind, was, now, [was.entity.line or 1], [now.entity.line or 1])
        if moved := [each for each in self._declarations(was) if each in self._moved]:
            return Difference("moved", was, now, lines_of(_tokens(moved)), lines_of(self._new_tokens(moved)))
        return None

    def _kind_of_move(self, was: Part, now: Part) -> ChangeKind | None:
        if was.holder is None:
            old, new = was.entity.file, now.entity.file
            return None if old == new else "moved" if basename(old) == basename(new) else "renamed"
        if was.written_name.split()[-1] != now.written_name.split()[-1]:
            return "renamed"
        return "moved" if was in self._moved else "renamed" if was.written_name != now.written_name else None

    def _edits(self, was: Part, now: Part) -> tuple[list[Token], list[Token]]:
        """Returns the tokens that a part lost and gained."""
        if was.method:
            return ([], []) if was.text == now.text else edited_tokens(was.tokens, now.tokens)
        old = _tokens([each for each in self._declarations(was) if each not in self._now])
        new = _tokens([each for each in self._declarations(now) if each not in self._kept])
        lost, gained = edited_tokens(old, new) if old and new and join_tokens(old) != join_tokens(new) else (old, new)
        crossed = [each for each in self._declarations(was) if each in self._crossed]
        lost, gained = lost + _tokens(crossed), gained + self._new_tokens(crossed)
        if was.holder is None:
            before, after = self._imports(was, self._old_paths), self._imports(now, self._new_paths)
            gone, come = imports_that_matter(before, after, self._moved_names)
            has_stayed = dirname(was.entity.file) == dirname(now.entity.file)
            if before.package != after.package and (has_stayed or finds_other_class(before, after, self._moved_names)):
                gone, come = gone + before.package_tokens, come + after.package_tokens
            lost, gained = lost + gone, gained + come
        return lost, gained

    def _new_tokens(self, old: Sequence[Declaration]) -> list[Token]:
        return [token for each in old for token in self._now[each].tokens]

    def _imports(self, file: Part, paths: Collection[str]) -> Imports:
        folder = dirname(file.entity.file)
        return Imports(file, self._declarations(file, imports=True), lambda name: join(folder, f"{name}.java") in paths)

    @cached_property
    def _moved_names(self) -> dict[str, str]:
        """Maps the old name of each class that has a new one, and of each package that is gone, to the new name."""
        classes = [(was.entity, now.entity) for was, now in self.pairs if was.entity.level == "class"]
        folders = set(map(dirname, self._new_paths))
        names = {
            was.name.rpartition(".")[0]: now.name.rpartition(".")[0]
            for was, now in classes
            if dirname(was.file) not in folders
        }
        return names | {was.name: now.name for was, now in classes if was.name != now.name}

    def _may_change_overriding(self, was: Part, now: Part) -> bool:
        """Returns whether a renamed method may have stopped or started to override another.

        Callers that follow the rename show that it is a plain one. So does an `override` mark, which compilers check.
        """
        name, head = was.entity.name, set(_head(was))
        if not was.method or name == now.entity.name or head & {"private", "static", "Override", "override"}:
            return False
        if {name, now.entity.name} & _METHODS_OF_OBJECT:
            return True
        if not (was.holder and was.holder.entity.level == "class"):
            return was.method.in_anonymous_class
        has_bases = bool(set(_head(was.holder)) & {"extends", "implements", ":"})
        return has_bases and name not in self._words_used_less and was.written_name != was.holder.written_name

    @cached_property
    def _words_used_less(self) -> Counter[str]:
        old, new = (Counter(each.text for part in side for each in part.tokens) for side in (self._before, self._after))
        return old - new


def _tokens(declarations: Sequence[Declaration]) -> list[Token]:
    return [token for each in declarations for token in each.tokens]


def _has_fixed_place(item: Item) -> bool:
    if isinstance(item, Declaration):
        return item.kind == "other"
    return item.method is not None and "virtual" in _head(item)


def _head(part: Part) -> Iterator[str]:
    """Yields the words of a method or class before its body."""
    for token in part.tokens:
        if token.text == "{":
            return
        yield token.text


def unchanged_methods(pairs: Sequence[Pair], changed: Sequence[Difference]) -> list[Pair]:
    """Returns the pairs of methods that have no difference."""
    listed = {each.before for each in changed}
    return [(was, now) for was, now in pairs if was.method and was not in listed]
