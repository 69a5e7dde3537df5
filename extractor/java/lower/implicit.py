"""Adds the members that the compiler declares implicitly, so that calls to them can be bound."""

from collections.abc import Sequence

from extractor.java.declarations import CONSTRUCTOR, ClassDecl, Flag, MethodDecl, TypeParameter


def add_members(declared: ClassDecl, kind: str, component_count: int) -> None:
    """Adds the implicit members of a class, enum or record. A record's components are its first fields.

    `kind` is the declaration's syntax node type.
    """
    if kind == "enum_declaration":
        add_method(declared, "values", [], f"{declared.simple_name}[]", Flag.STATIC)
        add_method(declared, "valueOf", ["java.lang.String"], declared.simple_name, Flag.STATIC)
    if kind == "record_declaration":
        components = declared.fields[:component_count]
        for component in components:
            add_method(declared, component.name, [], component.type)
        varargs = components[-1].flags & Flag.VARARGS if components else 0
        add_method(declared, CONSTRUCTOR, [each.type for each in components], "void", varargs)
        add_object_methods(declared, has_text=True, has_equality=True)
    elif not any(method.name == CONSTRUCTOR for method in declared.methods):
        add_method(declared, CONSTRUCTOR, [], "void")


def add_object_methods(declared: ClassDecl, has_text: bool, has_equality: bool) -> None:
    """Adds `toString` if `has_text`, and `hashCode` and `equals` if `has_equality`."""
    if has_text:
        add_method(declared, "toString", [], "java.lang.String")
    if has_equality:
        add_method(declared, "hashCode", [], "int")
        add_method(declared, "equals", ["java.lang.Object"], "boolean")


def add_method(
    declared: ClassDecl,
    name: str,
    parameters: list[str],
    returns: str,
    flags: int = 0,
    variables: Sequence[TypeParameter] = (),
) -> None:
    """Adds a generated public method. It comes after those in the source, so one with the same signature hides it."""
    declared.methods.append(MethodDecl(name, Flag.PUBLIC | flags, list(variables), parameters, returns))
