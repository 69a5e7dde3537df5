"""Lists the symbols of each file, from the index of the whole tree."""

from collections.abc import Callable, Sequence

from extractor.cpp.joining.index import Class, Function, SymbolIndex
from extractor.cpp.outline import FileOutline, Variable
from extractor.cpp.symbols import ClassSymbol, FileSymbols, FunctionSymbol, VariableSymbol


def list_symbols(
    files: Sequence[FileOutline], index: SymbolIndex, is_guard: Callable[[Class], bool]
) -> dict[str, FileSymbols]:
    """Returns the classes, functions, variables and type names that each file declares, by its path.

    `is_guard` says whether a class is a scoped lock.
    """
    found = {file.facts.path: FileSymbols([], [], _variables(file.variables), file.type_names) for file in files}
    for each in index.classes:
        bases = [base.key if isinstance(base, Class) else index.library_key(base) for base in each.bases]
        methods = [_function(name, method) for name, overloads in each.methods.items() for method in overloads]
        fields = _variables(each.outline.fields)
        symbol = ClassSymbol(each.key, each.name, bases, each.has_unknown_base, is_guard(each), fields, methods)
        found[each.path].classes.append(symbol)
    for function in index.functions:
        if not function.owner:
            found[function.path].functions.append(_function(function.name, function))
    return found


def _variables(variables: list[Variable]) -> list[VariableSymbol]:
    return [VariableSymbol(each.name, each.spelling, each.is_static) for each in variables]


def _function(name: str, function: Function) -> FunctionSymbol:
    outline = function.outline
    return FunctionSymbol(name, function.member, outline.result_spelling, outline.arity, outline.facts.is_static)
