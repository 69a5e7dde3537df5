"""Completes each file's facts by resolving its references against the outlines of all files."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from extractor.cpp.joining.index import Class, Function, SymbolIndex
from extractor.cpp.joining.libraries import Libraries
from extractor.cpp.joining.locked_regions import LockAction, LockEvent, locked_regions
from extractor.cpp.joining.name_lookup import Context
from extractor.cpp.joining.scoped_locks import ScopedLocks
from extractor.cpp.joining.symbols import list_symbols
from extractor.cpp.joining.uses import Link, ReferenceResolver
from extractor.cpp.outline import CallContext, FileOutline, Reference, References
from extractor.cpp.symbols import FileSymbols
from extractor.cpp.syntax.keywords import original_spelling
from extractor.facts import Base, Code, FieldFacts, Mark, Use, UseKind

Linked = list[tuple[Reference, Link, list[int]]]

_CALL = UseKind.CALL  # an enum is slow to ask for its members


class OutlineJoiner:
    """Resolves references across files, and writes the resulting uses, bases and locks into each file's facts."""

    def __init__(self, files: Sequence[FileOutline], libraries: Libraries) -> None:
        self._files = {file.facts.path: file for file in files}
        self._index = SymbolIndex(files)
        self._linker = ReferenceResolver(self._index, libraries)
        self._linked: dict[Class | Function, Linked] = {}
        self._locks = ScopedLocks(lambda each: [link for _, link, _ in self._linked[each]])
        self.calls: Counter[str] = Counter()  # by how they were bound: "compiler", "name" or "unbound"

    def complete(self) -> None:
        """Resolves every reference, and writes the results into the facts of each outline."""
        for each in self._index.classes:
            self._complete_class(each)
        for function in self._index.functions:
            references = function.outline.references if _is_linked(function) else []
            self._linked[function] = list(self._link(references, _context(function)))
        for function in self._index.functions:
            self._complete_function(function)
        for each in self._index.classes:  # a lambda in a field's initialiser may take a lock
            self._mark_locks(each.outline.references, Context(each.path, each.name, each), each.outline.facts.code)
        for path, file in self._files.items():
            file.facts.functions.sort(key=lambda facts: facts.line)
            linked: defaultdict[Class | None, Linked] = defaultdict(list)
            for scope, qualifier, references in file.references:
                found = self._index.resolve(qualifier, scope, path)[0] if qualifier else None
                owner = found if isinstance(found, Class) and found.outline.facts.is_linked else None
                linked[owner] += self._link(references, Context(path, owner.name if owner else scope, owner))
            file.facts.code.uses = _uses(linked.pop(None, []))
            file.facts.initializers += [(each.key, Code(uses=_uses(part))) for each, part in linked.items() if each]

    def symbols(self) -> dict[str, FileSymbols]:
        """Returns what each file declares, by its path. `complete` must have run."""
        return list_symbols(list(self._files.values()), self._index, self._locks.is_scoped_lock)

    def _link(self, references: References, context: Context) -> Iterator[tuple[Reference, Link, list[int]]]:
        for reference, lines in references:
            for link in self._linker.links(reference, context):
                if link.kind is _CALL:
                    self.calls["compiler" if reference.target else "name" if link.bound else "unbound"] += len(lines)
                yield reference, link, lines

    def _complete_class(self, each: Class) -> None:
        outline, facts, index = each.outline, each.outline.facts, self._index
        linked = list(self._link(outline.references, Context(each.path, each.name, each)))
        for base, (reference, depth) in zip(each.bases, outline.bases, strict=True):
            facts.bases.append(Base(base.key if isinstance(base, Class) else index.library_key(base), depth))
            if facts.is_linked:
                links = self._linker.class_link(UseKind.BASE, base, is_bound=bool(reference.target))
                linked += [(reference, link, [facts.line]) for link in links]
        friends = (index.class_named(friend, each.name, each.path) for friend in outline.friends)
        facts.friends = [friend.key for friend in friends if isinstance(friend, Class)]
        facts.fields = [FieldFacts(field.name, field.line, field.is_static) for field in outline.fields]
        facts.key, facts.outer = each.key, facts.outer and index.by_local_key[each.path, facts.outer].key
        facts.name, facts.code.uses = original_spelling(facts.name), _uses(linked)
        self._linked[each] = linked
        self._files[each.path].facts.classes.append(facts)

    def _complete_function(self, function: Function) -> None:
        facts, declaration = function.outline.facts, function.declaration
        if declaration and not facts.has_body:
            return  # `Cache::~Cache() = default;` adds nothing to its declaration
        if declaration:
            facts.visibility, facts.is_static = (
                declaration.outline.facts.visibility,
                declaration.outline.facts.is_static,
            )
        facts.owner, facts.member = function.owner.key if function.owner else "", function.member
        facts.name = original_spelling(facts.name if function.owner else function.name)
        facts.is_linked = _is_linked(function)
        facts.code.uses = _uses(self._linked[function])
        facts.is_synchronized = self._mark_locks(function.outline.references, _context(function), facts.code)
        facts.locked = locked_regions(self._lock_events(function), function.outline.exits)
        file = self._files[function.path].facts
        file.functions.append(facts)
        if function.definition:  # the definition repeats all uses but default arguments, unless for another platform
            is_repeated = _is_linked(function.definition)
            own = [use for use in facts.code.uses if use.kind >= UseKind.CALL or not is_repeated]
            file.initializers += [(facts.owner, Code(uses=own))] if own else []

    def _lock_events(self, function: Function) -> Iterator[LockEvent]:
        outline, linked = function.outline, self._linked[function]
        if guards := [line for mark, line in outline.facts.code.marks if mark is Mark.SYNCHRONIZED_BLOCK]:
            deferred = {line for reference, lines in outline.references if _defers(reference) for line in lines}
            for line in guards:
                yield LockEvent(
                    line, LockAction.DEFER if line in deferred else LockAction.GUARD, outline.lifetimes[line]
                )
        for _, link, lines in linked:
            if link.kind is _CALL and (effect := self._locks.effect_of(link)):
                yield from (LockEvent(line, LockAction[effect.upper()]) for line in lines)

    def _mark_locks(self, references: References, context: Context, code: Code) -> bool:
        """Marks the scoped locks in `code`, and returns whether one is the first statement."""
        is_first = False
        for reference, lines in references:
            if reference.role.is_local and any(map(self._locks.is_taken_by, self._linker.links(reference, context))):
                code.marks += [(Mark.SYNCHRONIZED_BLOCK, line) for line in lines]
                is_first |= reference.role is CallContext.FIRST_STATEMENT
        return is_first


def _context(function: Function) -> Context:
    return Context(function.path, function.name, function.owner)


def _defers(reference: Reference) -> bool:
    if reference.target:
        return reference.target.name == "defer_lock"
    return bool(reference.written and "".join(reference.written.path).endswith("defer_lock"))


def _is_linked(function: Function) -> bool:
    return function.outline.facts.is_linked and (not function.owner or function.owner.outline.facts.is_linked)


def _uses(linked: Iterable[tuple[Reference, Link, list[int]]]) -> list[Use]:
    uses: dict[tuple[UseKind, str, str], Use] = {}
    for _, link, lines in linked:
        if use := uses.get(key := link[:3]):
            use.lines = sorted(use.lines + lines)
            use.api |= link.api
        else:
            uses[key] = Use(*key, lines, link.api, link.bound)
    return list(uses.values())
