"""Members that nobody wrote, but that can be called."""

import re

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
    _add_lombok_members(declared)


def _add_lombok_members(declared: ClassDecl) -> None:
    """Without these, a Lombok project would lose the calls on its data classes, and whatever is chained to them."""
    instance_fields = [field for field in declared.fields if not field.flags & Flag.STATIC]
    for field in declared.fields:
        asked = field.flags if field.flags & Flag.STATIC else field.flags | declared.flags
        if asked & (Flag.GETTER | Flag.SETTER):
            is_flag = field.type == "boolean"
            name = re.sub("^is(?=[A-Z])", "", field.name) if is_flag else field.name
            name = name[:1].upper() + name[1:]
            if asked & Flag.GETTER:
                _add(declared, f"{'is' if is_flag else 'get'}{name}", [], field.type, field.flags & Flag.STATIC)
            if asked & Flag.SETTER:
                _add(declared, f"set{name}", [field.type], "void", field.flags & Flag.STATIC)
    name = f"{declared.simple_name}Builder"
    if declared.flags & Flag.BUILDER and all(each.simple_name != name for each in declared.classes):
        builder = ClassDecl(name, f"{declared.key}.{name}", Flag.PUBLIC)
        declared.classes.append(builder)
        _add(declared, "builder", [], name, Flag.STATIC)
        _add(declared, "toBuilder", [], name)
        _add(builder, "build", [], declared.simple_name)
        for field in instance_fields:
            _add(builder, field.name, [field.type], name)


def _add(declared: ClassDecl, name: str, parameters: list[str], returns: str, flags: int = 0) -> None:
    """It comes after the written methods, so lookup drops it if one of them has the same signature."""
    declared.methods.append(MethodDecl(name, Flag.PUBLIC | flags, [], parameters, returns))
