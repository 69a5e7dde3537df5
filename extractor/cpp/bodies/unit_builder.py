"""Joins the declarations and definitions of a unit's files."""

from collections.abc import Iterable

from msgspec import msgpack

from extractor.bodies.syntax import Block, Local, walk
from extractor.bodies.unit import ClassDeclaration, FieldDeclaration, Method, Unit
from extractor.cpp.bodies.file_reader import FileReader
from extractor.cpp.bodies.inputs import FirstPass, UnitInput
from extractor.cpp.bodies.symbol_table import SymbolTable
from extractor.cpp.bodies.type_resolver import TypeResolver


def build_unit(given: UnitInput) -> Unit:
    """Parses a C++ header with its sources, and returns their classes, functions and variables as one Unit."""
    table = SymbolTable(given.symbols)
    types = TypeResolver(table)
    readers = [
        FileReader(path, text, msgpack.decode(first_pass, type=FirstPass), table, types)
        for path, text, first_pass in zip(given.files, given.texts, given.first_passes, strict=True)
    ]
    classes = {each.key: each for reader in readers for each in reader.classes()}
    functions = []
    for method in _joined(method for reader in readers for method in reader.methods()):
        if method.owner not in table.by_key:
            functions.append(method)
            continue
        if method.owner not in classes:  # it is defined in another unit
            its_type = types.of_class(table.by_key[method.owner])
            classes[method.owner] = ClassDeclaration(
                method.owner, its_type, method.file, method.line, is_complete=False
            )
        classes[method.owner].methods.append(method)
    defaulted = {name for reader in readers for name in reader.defaulted()}
    for each in classes.values():
        _complete(each, defaulted)
    with_destructor = {key for key, each in table.by_key.items() if any(m.name.startswith("~") for m in each.methods)}
    plain = (
        each.name
        for each in table.by_key.values()
        if not any(base.has_unknown_base or base.key in with_destructor for base in table.lineage(each))
    )
    guards = {each.name for each in table.by_key.values() if each.is_guard}
    guards.update(each.type.name for each in classes.values() if "SCOPED_CAPABILITY" in each.annotations)
    variables = _distinct(variable for reader in readers for variable in reader.variables())
    return Unit("cpp", given.files, list(classes.values()), functions, variables, frozenset(guards), frozenset(plain))


def _joined(methods: Iterable[Method]) -> list[Method]:
    """Returns each method once, with its first body, and with the annotations of its declaration."""
    found: dict[tuple[str, str], Method] = {}
    for method in methods:
        earlier = found.setdefault((method.owner, method.member), method)
        if (earlier.body is None) != (method.body is None):
            declaration, definition = (earlier, method) if method.body else (method, earlier)
            _add_declaration(definition, declaration)
            found[method.owner, method.member] = definition
    return list(found.values())


def _add_declaration(definition: Method, declaration: Method) -> None:
    parameters = dict(zip(declaration.parameters, definition.parameters, strict=False))
    for node in (node for lock in declaration.requires for node in walk(lock)):
        if isinstance(node, Local):
            node.variable = parameters.get(node.variable, node.variable)
    definition.requires = declaration.requires or definition.requires
    definition.annotations = list(dict.fromkeys([*declaration.annotations, *definition.annotations]))
    definition.is_overridable |= declaration.is_overridable


def _complete(declared: ClassDeclaration, defaulted: set[str]) -> None:
    """Gives a defaulted destructor its empty body, and marks the class as incomplete if another body is missing."""
    for method in declared.methods:
        if method.body is not None:
            continue
        is_defaulted = "default" in method.annotations or method.name in defaulted
        if is_defaulted and method.kind == "destructor":
            method.body = Block(method.line, [], method.line)
        # Before `= delete`, a class forbade copies by declaring these as private, and never defining them.
        forbids_copies = method.visibility == "private" and (method.kind == "constructor" or method.name == "operator=")
        declared.is_complete &= is_defaulted or forbids_copies or not {"delete", "pure"}.isdisjoint(method.annotations)


def _distinct(variables: Iterable[FieldDeclaration]) -> list[FieldDeclaration]:
    """Keeps the last declaration of each global, since a header's `extern` comes before the definition."""
    return list({each.name: each for each in variables}.values())
