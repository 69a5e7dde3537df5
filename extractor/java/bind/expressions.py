"""Binds the operations other than calls."""

from functools import cache

from extractor.facts import UseKind
from extractor.java import operations as op
from extractor.java.bind import poly_expressions
from extractor.java.bind.binder import Binder
from extractor.java.bind.symbols import ArrayType, ClassSymbol, ClassType, Field, Type, bindings_of, substitute
from extractor.java.bind.types import as_super, classes_of, member_bindings, promote
from extractor.java.bind.values import PackageName, TypeName, Value, any_deferred
from extractor.java.declarations import Flag
from extractor.java.operations import Access


def bind_type_reference(binder: Binder, written: op.TypeReference) -> Value:
    """Resolves a type named in the source, and records its use if the operation has a `kind`."""
    found = binder.scope.resolve(written.type)
    if written.kind is not None:
        binder.record_type(found, written.kind, written.line)
    return found


def _field_type(field: Field, site: Type) -> Type:
    return substitute(field.type, member_bindings(site, field.owner)) if field.owner.variables else field.type


@cache
def visible_field(current: ClassSymbol, name: str) -> tuple[Field, Type, int] | None:
    """Returns the field that a simple name refers to, its type, and how many classes outward it was found.

    Static imports are searched last. Returns None if there is no such field.
    """
    for distance, enclosing in enumerate(current.enclosing_classes):
        if field := enclosing.find_field(name):
            return field, _field_type(field, enclosing.this), distance
    by_name, on_demand = current.file.static_import_sources(name)
    for source in by_name + on_demand:
        if (field := source.find_field(name)) and field.declared.flags & Flag.STATIC:
            return field, field.type, len(current.enclosing_classes)
    return None


def bind_name(binder: Binder, name: op.Name) -> Value:
    """Resolves a simple name to a captured variable, a field, a type or a package.

    A field's access is recorded. Only a name before a dot can be a type or a package: any other unknown name gives
    None.
    """
    found = visible_field(binder.current, name.name)
    if name.depth and (found is None or found[2] >= name.depth):
        return binder.values[name.captured]
    if found:
        binder.record_access(found[0], name.access, name.line)
        return found[1]
    if name.access != Access.QUALIFIER:
        return None
    named = binder.scope.find(name.name)
    return TypeName(named) if named else PackageName(name.name)


def bind_select(binder: Binder, select: op.Select) -> Value:
    """Resolves a name after a dot to a field, a class or a package.

    For a field, it records the access and returns the field's type.
    """
    receiver, is_qualifier = binder.values[select.receiver], select.access == Access.QUALIFIER
    if type(receiver) is PackageName:
        named = binder.class_table.top_level(receiver.name, select.name, binder.scope.file.path)
        found = TypeName(named.raw) if named else PackageName(f"{receiver.name}.{select.name}")
        return found if is_qualifier else None
    site = binder.qualifier_at(select.receiver)
    if type(site) is ArrayType:
        return "int"  # its length
    for each in classes_of(site):
        if field := each.symbol.find_field(select.name):
            binder.record_access(field, select.access, select.line)
            return _field_type(field, each)
        if is_qualifier and type(receiver) is TypeName:
            return TypeName(binder.class_table.inner_class(each.symbol, [select.name]).raw)
    return None


def bind_self(binder: Binder, operation: op.Self) -> Value:
    """Returns the type of `this` or `super`."""
    named = binder.scope.resolve(operation.qualifier) if operation.qualifier else binder.current.raw
    if type(named) is not ClassType:
        return None
    if not operation.is_super:
        return named.symbol.this
    if named.symbol not in binder.current.enclosing_classes:  # `Interface.super`
        return as_super(binder.current.this, named.symbol)
    return next(iter(named.symbol.bases), None)


def bind_lambda(binder: Binder, slot: int, operation: op.Lambda) -> Value:
    """Resolves the names in a lambda, or defers that until its target type is known.

    `slot` is the operation's index.
    """
    return binder.complete_if_target_known(poly_expressions.Lambda(binder, slot, operation), operation.expected)


def bind_method_reference(binder: Binder, operation: op.MethodReference) -> Value:
    """Resolves and records a method reference, or defers that until its target type is known."""
    on_type = operation.on_type or type(binder.values[operation.receiver]) is TypeName
    reference = poly_expressions.MethodReference(binder, operation, binder.qualifier_at(operation.receiver), on_type)
    return binder.complete_if_target_known(reference, operation.expected)


def bind_choice(binder: Binder, choice: op.Choice) -> Value:
    """Returns the type of a `?:` or `switch` expression, or defers it if an arm is deferred."""
    arms = binder.arguments(choice.arms)
    either = poly_expressions.Choice(arms, binder.class_table)
    return either if any_deferred(arms) else either.complete(None)


def bind_arithmetic(binder: Binder, operation: op.Arithmetic) -> Value:
    """Returns the type of an arithmetic operation or a string concatenation."""
    left, right = binder.type_at(operation.left), binder.type_at(operation.right)
    for side in (left, right) if operation.is_plus else ():
        if type(side) is not str and any(each.symbol.name == "java.lang.String" for each in classes_of(side)):
            return side
    return promote(left, right)


def bind_element(binder: Binder, operation: op.Element) -> Value:
    """Returns the element type of an array or an `Iterable`."""
    container = binder.type_at(operation.container)
    if type(container) is ArrayType:
        return container.element
    iterable = as_super(container, binder.class_table.java_lang("Iterable").symbol)
    return next(iter(bindings_of(iterable).values()), None) if iterable else None


def bind_component(binder: Binder, operation: op.Component) -> Value:
    """Returns the type of a record's component in a pattern."""
    for record in classes_of(binder.type_at(operation.record)):
        components = list(record.symbol.fields.values()) if record.symbol.declared.is_record else []
        for field in components[operation.position :]:
            return _field_type(field, record)
    return None


def bind_case_label(binder: Binder, label: op.CaseLabel) -> Value:
    """Resolves a `case` label to a constant of the selector's enum, else any constant in scope, else a type.

    It records the use, and always returns None.
    """
    for selector in classes_of(binder.type_at(label.selector)):
        if selector.symbol.declared.superclass.startswith("java.lang.Enum") and label.name in selector.symbol.fields:
            binder.record_access(selector.symbol.fields[label.name], Access.READ, label.line)
            return None
    named = bind_name(binder, op.Name(label.name, label.line, Access.QUALIFIER))
    if type(named) is TypeName:
        binder.record_type(named.type, UseKind.TYPE, label.line)
    return None
