"""What a hazard rule looks at: the classes, fields and method bodies of a few files that belong together.

A unit is one Java file, or a C++ header with the source files that define its methods. Whatever a rule needs to know of
other files is written into the unit by the front end, so that a unit's findings can be cached.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from extractor.bodies.syntax import Block, Expression, Type, Variable
from extractor.facts import Language, Visibility

MethodKind = Literal["method", "constructor", "destructor", "initializer"]


@dataclass(eq=False, slots=True)
class FieldDeclaration:
    """A field, or a C++ variable outside any class or function."""

    owner: str  # the key of its class; "" for a global
    name: str
    type: Type
    file: str
    line: int
    visibility: Visibility = "default"  # "private" for a global that other files cannot see
    is_static: bool = False
    is_final: bool = False  # or `const` in C++
    is_volatile: bool = False
    is_thread_local: bool = False
    value: Expression | None = None  # what its declaration gives it
    guarded_by: Expression | None = None  # the lock that `@GuardedBy` or `GUARDED_BY` names
    annotations: Sequence[str] = ()  # by their simple names


@dataclass(eq=False, slots=True)
class Method:
    """A method, a free function or a Java initializer block."""

    owner: str  # the key of its class; "" for a free function
    member: str  # unique in its class, as in facts.py
    name: str
    file: str  # that holds its body, or else its declaration
    line: int
    body: Block | None  # None if it has no body in this unit
    parameters: Sequence[Variable] = ()
    result: Type = field(default_factory=Type)
    kind: MethodKind = "method"
    visibility: Visibility = "default"
    is_static: bool = False
    is_overridable: bool = False  # or overriding: it may be called through another class
    is_complete: bool = True  # False if its body has a syntax error or code that was skipped
    requires: Sequence[Expression] = ()  # locks that its callers hold: `@GuardedBy`, `EXCLUSIVE_LOCKS_REQUIRED`
    annotations: Sequence[str] = ()  # by their simple names; in C++, the other macros and attributes of its declaration


@dataclass(eq=False, slots=True)
class ClassDeclaration:
    """A class with its own members. A nested or anonymous class is another one, which names this as `outer`."""

    key: str
    type: Type
    file: str
    line: int
    outer: str = ""
    is_anonymous: bool = False
    is_complete: bool = True  # False if it was parsed only in part, or has methods whose bodies are not in this unit
    has_unknown_base: bool = False
    has_friends: bool = False
    annotations: Sequence[str] = ()
    fields: list[FieldDeclaration] = field(default_factory=list)
    methods: list[Method] = field(default_factory=list)


@dataclass(eq=False)
class Unit:
    """The code that a hazard rule checks together: one Java file, or one C++ header and its sources."""

    language: Language
    files: Sequence[str]
    classes: Sequence[ClassDeclaration]
    functions: Sequence[Method] = ()  # those outside any class
    variables: Sequence[FieldDeclaration] = ()  # those outside any class
    guard_classes: frozenset[str] = frozenset()  # the tree's own classes that hold a lock for as long as they live
    plain_classes: frozenset[str] = frozenset()  # the tree's own C++ classes that have no destructor, even in a base

    @property
    def methods(self) -> list[Method]:
        """Every method and free function."""
        return [*(method for each in self.classes for method in each.methods), *self.functions]

    @property
    def fields(self) -> list[FieldDeclaration]:
        """Every field and global variable."""
        return [*(declared for each in self.classes for declared in each.fields), *self.variables]
