"""The state that the handlers of a file's operations share: values, the current scope, and the uses found."""

from abc import ABC, abstractmethod

from extractor.facts import Api, Use, UseKind
from extractor.java import operations as op
from extractor.java.bind.class_table import ClassTable
from extractor.java.bind.symbols import ArrayType, ClassSymbol, ClassType, Field, Method, Scope, Type, Wildcard
from extractor.java.bind.values import Argument, Deferred, PackageName, TypeName, Value
from extractor.java.declarations import CONSTRUCTOR, ClassDecl, Flag
from extractor.java.operations import Access

Uses = dict[tuple[UseKind, str, str], Use]

# Looking up a member of an enum is slow.
_CALL, _READ, _WRITE = UseKind.CALL, UseKind.READ, UseKind.WRITE


class Binder(ABC):
    """Holds the state of resolving one Java file's names: each operation's value, the scope, and the uses found."""

    current: ClassSymbol  # the class whose code is running

    def __init__(self, class_table: ClassTable, path: str, operation_count: int) -> None:
        self.class_table = class_table
        self.values: list[Value] = [*op.FIXED_TYPES, *[None] * operation_count]
        self.values[op.STRING] = class_table.string
        self.scope: Scope = class_table.files[path]
        self._classes: dict[str, ClassSymbol] = {}
        self._uses: Uses = {}
        self.current = class_table.object.symbol
        for declared in class_table.files[path].header.classes:
            self._register(class_table.declared_in(path, declared.key))

    @abstractmethod
    def run(self, slot: int, end: int) -> None:
        """Resolves the names in the operations from index `slot` up to `end`, and stores their values."""

    # Reading slots.

    def arguments(self, slots: list[int]) -> list[Argument]:
        """Returns the values of the operations at these indexes (slots), as the arguments of a call."""
        values = self.values
        return [values[slot] for slot in slots] if slots else []  # type: ignore[misc]  # only a qualifier names a type

    def type_at(self, slot: int) -> Type:
        """Returns the type that the operation at index `slot` gave, or None if its value is not a type."""
        value = self.values[slot]
        if type(value) is str or type(value) is ClassType:  # as most are, and this test is quicker
            return value
        return None if isinstance(value, (Deferred, TypeName, PackageName)) else value

    def qualifier_at(self, slot: int) -> Type:
        """Returns the type of the expression or type name before a dot."""
        value = self.values[slot]
        if type(value) is PackageName:
            return self.class_table.missing(value.name).raw
        return value.type if type(value) is TypeName else self.type_at(slot)

    def complete_if_target_known(self, value: Argument, expected: int) -> Argument:
        """Resolves an expression that needs a target type, such as a lambda, with the type at index `expected`.

        Any other value is returned unchanged, and so is this one if that type is not known yet.
        """
        return (
            value.complete(self.type_at(expected)) if expected != op.DEFERRED and isinstance(value, Deferred) else value
        )

    # Recording uses.

    def _record(self, kind: UseKind, owner: str, member: str, line: int, api: int = 0, bound: bool = True) -> None:
        key = kind, owner, member
        if use := self._uses.get(key):
            use.lines.append(line)
        else:
            self._uses[key] = Use(kind, owner, member, [line], api, bound)

    def record_call(self, method: Method, line: int) -> None:
        """Records a call to a resolved method."""
        self._record(_CALL, method.owner.key, method.member, line, method.api)

    def record_construction(self, anonymous: ClassSymbol, line: int) -> None:
        """Records the creation of an anonymous class's instance."""
        self._record(_CALL, anonymous.key, "new", line)

    def record_array_call(self, name: str, line: int) -> None:
        """Records a call on an array type, such as `clone`."""
        self._record(_CALL, "[]", "new" if name == CONSTRUCTOR else name, line)

    def record_unbound(self, site: ClassType | None, name: str, count: int, line: int) -> None:
        """Records a call whose method was not found, by its name and number of arguments.

        `site` is the receiver's class, if it is known.
        """
        if site and name == CONSTRUCTOR:  # whichever constructor it is, its class declares it
            self._record(_CALL, site.symbol.key, f"new/{count}", line, bound=not site.symbol.is_missing)
        elif site and (missing := site.symbol.framework_ancestor or site.symbol.missing_ancestor):
            api = missing.method_api(name)
            self._record(_CALL, missing.key, f"{name}/{count}", line, api, bound=False)
        else:
            prefix = f"{site.symbol.name}." if site else ""
            self._record(_CALL, "", f"{prefix}{name}/{count}", line, bound=False)

    def record_access(self, field: Field, access: int, line: int) -> None:
        """Records a read or a write of a field, or both."""
        api = Api.ATOMIC if field.declared.flags & Flag.VOLATILE else 0
        if access & Access.READ:
            self._record(_READ, field.owner.key, field.declared.name, line, api)
        if access & Access.WRITE:
            self._record(_WRITE, field.owner.key, field.declared.name, line, api)

    def record_type(self, written: Type, kind: UseKind, line: int) -> None:
        """Records one use of each measured class that a type names. Type arguments and array elements count too."""
        if type(written) is ClassType and not written.arguments:
            if written.symbol.file.is_measured:
                self._record(kind, written.symbol.key, "", line)
            return
        named: dict[str, None] = {}
        pending = [written]
        for each in pending:
            if type(each) is ClassType:
                pending += each.arguments
                if each.symbol.file.is_measured:
                    named[each.symbol.key] = None
            elif type(each) is ArrayType:
                pending.append(each.element)
            elif type(each) is Wildcard:
                pending.append(each.bound)
        for key in named:
            self._record(kind, key, "", line)

    # Declaring classes.

    def _register(self, symbol: ClassSymbol) -> None:
        self._classes[symbol.name] = symbol
        for member in symbol.members:
            self._register(member)

    def declare_class(self, declared: ClassDecl) -> ClassSymbol:
        """Creates the symbol of a local or anonymous class, inside the current scope.

        A named class is also brought into scope.
        """
        around = Scope(self.scope)
        symbol = ClassSymbol(declared, around, self.current)
        if declared.simple_name:
            around.names[declared.simple_name], self.scope = symbol.raw, around
        self._register(symbol)
        return symbol
