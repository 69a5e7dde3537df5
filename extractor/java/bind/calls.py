"""Binds calls of methods and constructors."""

from collections.abc import Sequence

from extractor.java import operations as op
from extractor.java.bind.binder import Binder
from extractor.java.bind.class_table import ClassTable
from extractor.java.bind.inference import invoke
from extractor.java.bind.members import Overloads, overloads
from extractor.java.bind.overloading import choose, is_applicable
from extractor.java.bind.symbols import ArrayType, ClassSymbol, ClassType, Method, Type, Wildcard, erase
from extractor.java.bind.types import classes_of, member_bindings
from extractor.java.bind.values import Argument, completed
from extractor.java.declarations import CONSTRUCTOR, Flag
from extractor.java.frameworks import class_returned

_NONE = Overloads([])


def find_methods(receiver: Type, name: str, class_table: ClassTable) -> tuple[ClassType | None, Overloads]:
    """Returns the receiver's class that has methods called `name`, and those methods.

    If there are none, it returns the receiver's first class, or None, with no methods.
    """
    sites = [class_table.object] if type(receiver) is ArrayType else classes_of(receiver)
    for site in sites:
        if (found := overloads(site.symbol, name)).candidates:
            return site, found
    if not sites:  # whatever the receiver is, it cannot override the final methods of Object
        found = overloads(class_table.object.symbol, name)
        if found.candidates and found.candidates[0].method.flags & Flag.FINAL:
            return class_table.object, found
    return (sites[0] if sites else None), _NONE


def result_of(
    method: Method, site: ClassType | None, arguments: Sequence[Argument], type_arguments: Sequence[Type] = ()
) -> Argument:
    """Returns the result type of a call, or a deferred value if it depends on the expected type.

    `site` is the receiver's type, or the created type for a constructor.
    """
    if method.name == CONSTRUCTOR and site and not site.arguments:  # with `<>`, or raw
        return invoke(method, {}, arguments, site.symbol.this, site.symbol.variables + method.variables)
    bindings, free = member_bindings(site, method.owner), method.variables
    if type_arguments and len(type_arguments) == len(free):
        bindings, free = bindings | dict(zip(free, type_arguments, strict=True)), []
    return invoke(method, bindings, arguments, site if method.name == CONSTRUCTOR else method.returns, free)


def bind_call(binder: Binder, call: op.Call) -> Argument:
    """Resolves and records a method call, and returns its result type.

    The result is None if it is unknown, and a deferred value if it needs a target type.
    """
    name, arguments = call.name, binder.arguments(call.arguments)
    receiver: Type = None
    if name in ("this", "super"):
        current = binder.current
        receiver, name = current.this if name == "this" or not current.bases else current.bases[0], CONSTRUCTOR
        site, found = find_methods(receiver, name, binder.class_table)
    elif call.receiver == op.NO_RECEIVER:
        site, found = find_unqualified(binder.current, name)
    else:
        receiver = binder.qualifier_at(call.receiver)
        if name == "clone" and type(receiver) is ArrayType:
            binder.record_array_call(name, call.line)
            return receiver
        site, found = find_methods(receiver, name, binder.class_table)
    method = _select(found, site, arguments, binder.current)
    if method is None:
        binder.record_unbound(site, name, len(arguments), call.line)
        _complete_without_target(arguments)
        known = site.symbol.framework_ancestor if site else None
        returned = class_returned(known.name, name) if known else None
        return binder.class_table.missing(returned).raw if returned else None
    binder.record_call(method, call.line)
    given = [binder.scope.resolve(each) for each in call.type_arguments] if call.type_arguments else ()
    result = result_of(method, site, arguments, given)
    if name == "getClass" and type(result) is ClassType and not arguments:  # the language's one special case
        return ClassType(result.symbol, (Wildcard(erase(receiver or site), True),))
    return binder.complete_if_target_known(result, call.expected)


def bind_new(binder: Binder, new: op.New) -> Argument:
    """Resolves and records a `new` expression, and returns the created type.

    The result is None if it is unknown, and a deferred value if it needs a target type.
    """
    arguments = binder.arguments(new.arguments)
    made = binder.scope.resolve(new.type)
    if type(made) is not ClassType:
        return _complete_without_target(arguments)
    for outer in classes_of(binder.type_at(new.outer)) if new.outer != op.NO_RECEIVER else ():
        inner = outer.symbol.find_class(made.symbol.declared.simple_name)
        made = ClassType(inner, made.arguments) if inner else made
    method = choose(overloads(made.symbol, CONSTRUCTOR), arguments, binder.current)
    result = result_of(method, made, arguments) if method else _complete_without_target(arguments) or made
    if made.symbol.variables and not made.arguments and not new.type.endswith(">"):
        result = completed(result, None) and made  # a raw type stays raw
    if new.anonymous:
        base = completed(result, binder.type_at(new.expected))
        symbol = binder.declare_class(new.anonymous)
        symbol.extend([base if type(base) is ClassType else made], has_superclass=not made.symbol.is_interface)
        if new.is_call:
            binder.record_construction(symbol, new.line)
        return symbol.raw
    if new.is_call and method:
        binder.record_call(method, new.line)
    elif new.is_call:
        binder.record_unbound(made, CONSTRUCTOR, len(arguments), new.line)
    return binder.complete_if_target_known(result, new.expected)


def _select(found: Overloads, site: ClassType | None, arguments: list[Argument], caller: ClassSymbol) -> Method | None:
    method = choose(found, arguments, caller)
    # A class with a missing base may have unseen overloads, so the visible one must be applicable.
    if method and site and site.symbol.missing_ancestor and not is_applicable(method, arguments, caller):
        return None
    return method


def _complete_without_target(arguments: list[Argument]) -> Type:
    """Binds the arguments of an unbound call with no expected type, so that calls inside them are still found."""
    for argument in arguments:
        completed(argument, None)
    return None


def find_unqualified(current: ClassSymbol, name: str) -> tuple[ClassType | None, Overloads]:
    """Finds the methods for an unqualified call: in the innermost class that has one, then in the static imports."""
    for enclosing in current.enclosing_classes:
        if (found := overloads(enclosing, name)).candidates:
            return enclosing.this, found
    by_name, on_demand = current.file.static_import_sources(name)
    for sources in (by_name, on_demand):
        imported = [each for source in sources for each in overloads(source, name).candidates]
        if imported := [each for each in imported if each.method.flags & Flag.STATIC]:
            return None, Overloads(imported)
        if by_name:
            return by_name[0].raw, _NONE
    return next((each.this for each in current.enclosing_classes if each.missing_ancestor), None), _NONE
