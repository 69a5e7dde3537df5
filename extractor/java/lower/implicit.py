"""Members that nobody wrote, but that can be called."""

from extractor.java.declarations import CONSTRUCTOR, ClassDecl, Flag, MethodDecl


def add_members(declared: ClassDecl, kind: str, component_count: int) -> None:
    """Add what the compiler adds to a class of this kind. A record's components are its first fields."""
    if kind == "enum_declaration":
        _add(declared, "values", [], f"{declared.simple_name}[]", Flag.STATIC)
        _add(declared, "valueOf", ["java.lang.String"], declared.simple_name, Flag.STATIC)
    if kind == "record_declaration":
        components = declared.fields[:component_count]
        for component in components:
            _add(declared, component.name, [], component.type)
        is_variadic = components and components[-1].flags & Flag.VARARGS
        _add(declared, CONSTRUCTOR, [each.type for each in components], "void", Flag.VARARGS if is_variadic else 0)
        _add(declared, "toString", [], "java.lang.String")
        _add(declared, "hashCode", [], "int")
        _add(declared, "equals", ["java.lang.Object"], "boolean")
    elif not any(method.name == CONSTRUCTOR for method in declared.methods):
        _add(declared, CONSTRUCTOR, [], "void")


def _add(declared: ClassDecl, name: str, parameters: list[str], returns: str, flags: int = 0) -> None:
    """It comes after the written methods, so lookup drops it if one of them has the same signature."""
    declared.methods.append(MethodDecl(name, Flag.PUBLIC | flags, [], parameters, returns))
