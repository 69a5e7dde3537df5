"""The declarations that other files can see of a Java file or the JDK. Types are text: `Map<K, ? extends V>[]`.

Nothing here holds a line number, so editing a method's body leaves its file's header as it was.
"""

from typing import Final, TypeAlias

from msgspec import Struct

CONSTRUCTOR: Final = "<init>"

# By its full name, each annotation's elements: the texts of a value, or of an array's values.
Annotations: TypeAlias = dict[str, dict[str, list[str]]]


class Flag:
    """Bit flags for the modifiers of a class, method or field."""

    PUBLIC: Final = 1
    PROTECTED: Final = 2
    PRIVATE: Final = 4
    STATIC: Final = 8
    ABSTRACT: Final = 16
    FINAL: Final = 32
    VOLATILE: Final = 64
    SYNCHRONIZED: Final = 128
    VARARGS: Final = 256
    INTERFACE: Final = 512
    STUB: Final = 1024  # an interface whose methods a framework implements by remote calls
    ENUM_CONSTANT: Final = 2048  # the JDK table does not have it


class TypeParameter(Struct, array_like=True, gc=False):
    """A type parameter of a generic class or method, with its bounds."""

    name: str
    bounds: list[str]


class FieldDecl(Struct, array_like=True, gc=False):
    """The declaration of a field."""

    name: str
    flags: int
    type: str


class MethodDecl(Struct, array_like=True, gc=False):
    """The declaration of a method or constructor."""

    name: str
    flags: int
    type_parameters: list[TypeParameter]
    parameters: list[str]
    returns: str
    member: str = ""  # its name in the facts; empty for a method that is not written in the source
    throws: list[str] = []


class ClassDecl(Struct, array_like=True, gc=False):
    """The declaration of a class, interface, enum or record, with its members."""

    simple_name: str
    key: str  # its full name, made unique within its file
    flags: int
    type_parameters: list[TypeParameter] = []
    superclass: str = ""
    interfaces: list[str] = []
    fields: list[FieldDecl] = []
    methods: list[MethodDecl] = []
    classes: list["ClassDecl"] = []  # members, not local or anonymous ones

    @property
    def is_record(self) -> bool:
        """Returns whether the class is a record."""
        return self.superclass == "java.lang.Record"


class Header(Struct, array_like=True, gc=False):
    """The part of a Java file that other files can depend on: its package, imports and class declarations."""

    package: str = ""
    classes: list[ClassDecl] = []
    imports: list[str] = []  # `a.B` or `a.*`
    static_imports: list[str] = []
    imports_modules: bool = False


class _Named(Struct, array_like=True, gc=False):
    simple_name: str
    key: str


class HeaderSummary(Struct, array_like=True, gc=False):
    """The package and top-level class names of a file, decoded from the start of an encoded `Header`.

    Its fields must be the first of `Header`, and those of `_Named` the first of `ClassDecl`.
    """

    package: str
    classes: list[_Named]
