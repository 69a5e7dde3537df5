"""The Entity type, which identifies a row of a table: a module, a file, a class or a method."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple, cast

from msgspec import Struct

from extractor.discovery.tree import SourceFile
from extractor.levels import Level
from extractor.linking.system import Class, File, Function, System

FREE_FUNCTIONS = "(free functions)"  # the `class` of a free function, in every table and list


class Entity(Struct, frozen=True, order=True, cache_hash=True):
    """Identifies one module, file, class or method by its level, file, name and position.

    A class with no name stands for a file's free functions, and a method with no name for code outside any known
    method.
    """

    level: Level
    file: str  # "" for a module
    name: str = ""  # "" for a file
    line: int = 0  # of its name
    span: tuple[int, int] = (0, 0)  # its first and last line, for a class or method
    parent: "Entity | None" = None
    stable_name: str = ""  # of a class or method: its qualified name, with a method's parameter types
    # A digest of the tokens in the definition of a method, so comments, spacing and position do not change it.
    # It is "" for a class, a file or a module.
    digest: str = ""
    own_module: str = ""  # of a method's file, as in C++ its class may be in a header in another module

    @property
    def key(self) -> str:
        """A unique name that stays the same when other code is edited, such as `method:src/A.java:p.A.put(int)`.

        It holds no line number. An anonymous Java class is named after the member that creates it and the type that
        it extends. Declarations that would still share a name are numbered in source order: `#2`, `#3`.
        """
        return ":".join(filter(None, (self.level, self.file, self.stable_name or self.name)))

    @property
    def module(self) -> str:
        """Returns the name of the module that contains this entity."""
        return self.own_module or (self.parent.module if self.parent else self.name)


class Member(NamedTuple):
    """An entity together with its file and its linked class or function."""

    entity: Entity
    file: File
    code: Class | Function | None  # None for a file, or for the row that a file has because it failed to parse


def module_entity(name: str) -> Entity:
    """Returns the entity of the module with this name."""
    return Entity("module", "", name)


def file_entity(source: SourceFile) -> Entity:
    """Returns the entity of a source file."""
    return Entity("file", source.path, parent=module_entity(source.module))


def class_entity(owner: Class | None, file: File) -> Entity:
    """Returns the entity of a class. With no `owner`, returns the one that stands for the free functions of `file`."""
    if owner is None:
        return Entity("class", file.source.path, parent=file_entity(file.source))
    source, facts = owner.file.source, owner.facts
    span = facts.first_line, facts.last_line
    return Entity("class", source.path, facts.name, facts.line, span, file_entity(source), facts.stable_name)


def method_entity(function: Function, owner: Entity | None = None) -> Entity:
    """Returns the entity of a function. `owner` is the entity of its class, if the caller already has it."""
    facts, owner = function.facts, owner or class_entity(function.owner, function.file)
    path, module, span = function.file.source.path, function.file.source.module, (facts.first_line, facts.last_line)
    return Entity("method", path, facts.name, facts.line, span, owner, facts.stable_name, facts.digest, module)


def members(system: System, level: Level, *, ranked: bool = False) -> Sequence[Member]:
    """Returns the files, classes or methods of a system, in the order of a table's rows.

    A file in which nothing could be parsed still has a row. With `ranked`, methods that have no body are left out.
    """
    key = members, level, ranked and level == "method"
    if key not in system.memo:
        if key[-1]:
            found = [each for each in members(system, level) if _is_ranked(each.code)]
        else:
            found = list(_members(system, level))
        system.memo[key] = found
    return cast("list[Member]", system.memo[key])


def _is_ranked(code: Class | Function | None) -> bool:
    return not isinstance(code, Function) or code.facts.has_body


def _members(system: System, level: Level) -> Iterator[Member]:
    for file in system.files:
        owner_of = cache(partial(class_entity, file=file))
        for code in code_of(file, level):
            if isinstance(code, Function):
                yield Member(method_entity(code, owner_of(code.owner)), file, code)
            elif level == "file":
                yield Member(file_entity(file.source), file, None)
            elif level == "class":
                yield Member(class_entity(code, file), file, code)
            else:
                yield Member(Entity("method", file.source.path, parent=class_entity(None, file)), file, None)


def code_of(file: File, level: Level) -> Sequence[Class | Function | None]:
    """Returns the file's classes or functions, by `level`, in line order: one for each row that it has in a table.

    It returns [None] at the file level, and for a file in which nothing could be parsed.
    """
    if level == "file":
        return [None]
    found: Sequence[Class | Function] = file.classes if level == "class" else file.functions
    is_unparsed = file.facts.parse != "ok" and not file.functions and not found
    return [None] if is_unparsed else sorted(found, key=lambda each: each.facts.line)


def functions_by_entity(system: System, level: Level) -> dict[Entity, list[Function]]:
    """Returns the functions with bodies that belong to each file, class or method entity."""
    if level == "method":
        pairs = [
            (entity, code) for entity, _, code in members(system, level, ranked=True) if isinstance(code, Function)
        ]
    else:
        pairs = [
            (class_entity(each.owner, file) if level == "class" else whole, each)
            for file, whole in ((file, file_entity(file.source)) for file in system.files)
            for each in file.functions
            if each.facts.has_body
        ]
    found = defaultdict(list)
    for entity, function in pairs:
        found[entity].append(function)
    return found


def files_with_free_functions(system: System) -> list[File]:
    """Returns the files that have at least one function outside any class."""
    return [file for file in system.files if any(function.owner is None for function in file.functions)]
