"""Adds the members that Lombok generates, so that calls to them, and calls chained to those, can be bound."""

import re

from extractor.java import frameworks
from extractor.java.declarations import CONSTRUCTOR, Annotations, ClassDecl, FieldDecl, Flag, TypeParameter
from extractor.java.lower.annotations import known_name
from extractor.java.lower.implicit import add_method, add_object_methods
from extractor.java.lower.state import LoweringState, OpenClass, Property

SYNCHRONIZED, BUILDER = "lombok.Synchronized", "lombok.Builder"
_INFERRED = ("lombok.val", "lombok.var", "lombok.experimental.var")
_DATA, _VALUE, _SUPER_BUILDER = "lombok.Data", "lombok.Value", "lombok.experimental.SuperBuilder"
_ACCESSORS = "lombok.experimental.Accessors"
_SINGULARS = (("ies$", "y"), ("children$", "child"), ("(?<=ss|ch|sh|us)es$|(?<=x)es$", ""), ("s$", ""))


def is_inferred(state: LoweringState, written_type: str) -> bool:
    """Returns whether a variable's type is inferred: Java's `var`, or Lombok's `val` or `var`."""
    return written_type == "var" or (state.may_use_frameworks and known_name(state, written_type) in _INFERRED)


def add_members(classes: list[OpenClass]) -> None:
    """Adds Lombok's generated members to the last of `classes`, the innermost, after its own members have been read."""
    opened = classes[-1]
    declared, asked = opened.declared, opened.annotations
    style = {key: value for each in classes for key, value in each.annotations.get(_ACCESSORS, {}).items()}
    properties, required = [], []
    for field in declared.fields:
        own = opened.field_annotations.get(field.name, {})
        own_style = style | own.get(_ACCESSORS, {})
        each = Property(_without_prefix(field.name, own_style.get("prefix", [])), field.type, own)
        is_static, has_value = bool(field.flags & Flag.STATIC), field.name in opened.initialised
        _add_accessors(declared, each, own if is_static else asked | own, own_style.get("fluent") == ["true"], field)
        is_final = field.flags & Flag.FINAL or _VALUE in asked
        if not is_static:
            properties.append((each, bool(is_final and has_value)))
            if not has_value and (is_final or "lombok.NonNull" in own):
                required.append(each)
    _add_constructors(declared, asked, [each for each, is_fixed in properties if not is_fixed], required)
    if asked.keys() & {BUILDER, _SUPER_BUILDER}:
        _add_builder(declared, asked, [each for each, _ in properties], declared.simple_name)
    for elements, parameters, built, is_static in opened.builders:
        _add_builder(declared, elements, parameters, built, is_static)
    is_data = bool(asked.keys() & {_DATA, _VALUE})
    add_object_methods(declared, is_data or "lombok.ToString" in asked, is_data or "lombok.EqualsAndHashCode" in asked)
    for name in asked.keys() & frameworks.loggers().keys():
        declared.fields.append(FieldDecl("log", Flag.PRIVATE | Flag.STATIC, frameworks.loggers()[name]))
    if "lombok.experimental.UtilityClass" in asked:
        for method in declared.methods:
            method.flags |= Flag.STATIC
        for field in declared.fields:
            field.flags |= Flag.STATIC


def _element(asked: Annotations, annotation: str, key: str, default: str = "") -> str:
    return next(iter(asked.get(annotation, {}).get(key, [])), default)


def _capital(name: str) -> str:
    return name[:1].upper() + name[1:]


def _without_prefix(name: str, prefixes: list[str]) -> str:
    for prefix in prefixes:
        rest = name.removeprefix(prefix)
        if rest != name and not (prefix[-1].isalpha() and rest[:1].islower()):
            return rest[:1].lower() + rest[1:]
    return name


def _own_type(declared: ClassDecl) -> str:
    variables = ", ".join(each.name for each in declared.type_parameters)
    return f"{declared.simple_name}<{variables}>" if variables else declared.simple_name


def _add_accessors(declared: ClassDecl, each: Property, asked: Annotations, is_fluent: bool, field: FieldDecl) -> None:
    def wants(annotation: str, *shorthands: str) -> bool:
        is_asked = any(name in asked for name in (annotation, *shorthands))
        return is_asked and not _element(asked, annotation, "value").endswith("NONE")

    is_flag, static = each.type == "boolean", field.flags & Flag.STATIC
    name = _capital(re.sub("^is(?=[A-Z])", "", each.name) if is_flag else each.name)
    if wants("lombok.Getter", _DATA, _VALUE):
        add_method(declared, each.name if is_fluent else f"{'is' if is_flag else 'get'}{name}", [], each.type, static)
    if wants("lombok.Setter", _DATA) and not field.flags & Flag.FINAL:
        # lombok.config can make any setter chain, and code that compiles chains no other.
        add_method(declared, each.name if is_fluent else f"set{name}", [each.type], _own_type(declared), static)
    if wants("lombok.With", "lombok.experimental.Wither"):
        add_method(declared, f"with{name}", [each.type], _own_type(declared))


def _add_constructors(declared: ClassDecl, asked: Annotations, every: list[Property], required: list[Property]) -> None:
    kinds = {
        "lombok.NoArgsConstructor": [],
        "lombok.RequiredArgsConstructor": required,
        "lombok.AllArgsConstructor": every,
    }
    if not asked.keys() & kinds.keys() and all(method.name != CONSTRUCTOR for method in declared.methods):
        kinds = {_DATA: required, _VALUE: every, BUILDER: every}
    for annotation, properties in kinds.items():
        if annotation in asked:
            types = [each.type for each in properties]
            add_method(declared, CONSTRUCTOR, types, "void")
            if factory := _element(asked, annotation, "staticName") or _element(asked, annotation, "staticConstructor"):
                add_method(declared, factory, types, _own_type(declared), Flag.STATIC, declared.type_parameters)


def _add_builder(
    declared: ClassDecl, asked: Annotations, properties: list[Property], built: str, is_static: bool = True
) -> None:
    annotation = _SUPER_BUILDER if _SUPER_BUILDER in asked else BUILDER
    name = _element(asked, annotation, "builderClassName") or f"{_capital(_last_name(built))}Builder"
    builder = next((each for each in declared.classes if each.simple_name == name), None)  # it may be partly written
    if builder is None:
        declared.classes.append(builder := ClassDecl(name, f"{declared.key}.{name}", Flag.PUBLIC))
    itself = name
    if annotation == _SUPER_BUILDER and not builder.type_parameters:
        # As Lombok declares it, so that an inherited setter yields the subclass's builder.
        builder.type_parameters = [TypeParameter("$C", [built]), TypeParameter("$B", [name])]
        built, itself = "$C", "$B"
        if parent := declared.superclass.partition("<")[0]:
            builder.superclass = f"{parent}.{_last_name(parent)}Builder<$C, $B>"
    add_method(declared, _element(asked, annotation, "builderMethodName", "builder"), [], name, Flag.STATIC * is_static)
    add_method(declared, "toBuilder", [], name)
    add_method(builder, _element(asked, annotation, "buildMethodName", "build"), [], built)
    prefix = _element(asked, annotation, "setterPrefix")
    for each in properties:
        setters = [(each.name, [each.type])]
        if "lombok.Singular" in each.annotations:
            one = _element(each.annotations, "lombok.Singular", "value") or _singular(each.name)
            setters.append((one, ["java.lang.Object"] * (2 if re.match(r"[\w.]*Map\b", each.type) else 1)))
            add_method(builder, f"clear{_capital(each.name)}", [], itself)
        for setter, parameters in setters:
            add_method(builder, prefix + _capital(setter) if prefix else setter, parameters, itself)


def _last_name(written_type: str) -> str:
    return written_type.partition("<")[0].rpartition(".")[2].strip()


def _singular(plural: str) -> str:
    return next((re.sub(ending, to, plural) for ending, to in _SINGULARS if re.search(ending, plural)), plural)
