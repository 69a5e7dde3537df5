"""The statements and expressions of a method's body, with their names bound. Both front ends produce these types.

Only what matters to locks, resources and shared state is kept. Casts and parentheses are dropped, and `a.b` and `a->b`
are the same. Nodes compare by identity, so they can be the keys of a dictionary.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Final, Literal, NamedTuple

Storage = Literal["value", "pointer", "reference", "array"]


class Type(NamedTuple):
    """A type, with its aliases resolved. For a pointer, a reference or an array, `name` is what it refers to."""

    name: str = ""  # qualified, with no type arguments: "java.util.HashMap", "std::vector", "int"; "" if unknown
    is_bound: bool = False  # False if its declaration was not found, so that `name` is as written or imported
    is_in_tree: bool = False
    storage: Storage = "value"  # a Java object is a "value"
    supertypes: tuple[str, ...] = ()  # all that are known, direct or not
    arguments: tuple[Type, ...] = ()


UNKNOWN: Final = Type()


@dataclass(eq=False, slots=True)
class Variable:
    """A parameter or a local variable. Every use of it, also in a lambda, refers to this one object."""

    name: str
    type: Type
    line: int
    is_parameter: bool = False
    is_static: bool = False  # C++ only


@dataclass(eq=False, slots=True)
class Node:
    """A statement or an expression."""

    line: int


@dataclass(eq=False, slots=True)
class Expression(Node):
    """An expression. It may also stand as a statement."""


@dataclass(eq=False, slots=True)
class Constant(Expression):
    """A literal or an enum's constant. `nullptr` and `NULL` are spelled "null", and `Foo.class` keeps its text."""

    text: str


@dataclass(eq=False, slots=True)
class This(Expression):
    """`this` or `super`, written or implied."""

    owner: str  # the key of its class, which is an outer class for `Outer.this`


@dataclass(eq=False, slots=True)
class Local(Expression):
    """A use of a parameter or a local variable."""

    variable: Variable


@dataclass(eq=False, slots=True)
class Field(Expression):
    """A use of a field or a global variable."""

    receiver: Expression | None  # None for a static field or a global
    owner: str  # the key of the class that declares it; "" for a global, or if it is not bound
    name: str
    type: Type = UNKNOWN
    is_bound: bool = True  # a name that could not be bound at all is an unbound Field with no receiver


@dataclass(eq=False, slots=True)
class Call(Expression):
    """A call of a method or a function. A C++ function object is the `receiver` of a call named "operator()"."""

    receiver: Expression | None  # None for a static method or a free function
    name: str
    arguments: Sequence[Expression] = ()
    owner: Type = UNKNOWN  # the receiver's type, or the class of a static method
    target: str = ""  # qualified by where it is declared: "java.util.Map.put", "pthread_mutex_lock"; "" if not bound
    method: tuple[str, str] | None = None  # the `owner` and `member` of a method of the tree, as in facts.py
    type: Type = UNKNOWN  # of its result
    throws: tuple[str, ...] = ()  # the checked exceptions that a Java method declares, where they are known


@dataclass(eq=False, slots=True)
class New(Expression):
    """The construction of an object or an array. `std::lock_guard hold(mutex);` declares a variable with one."""

    type: Type
    arguments: Sequence[Expression] = ()
    is_on_heap: bool = True  # False in C++ without `new`, and for a placement `new`
    anonymous_class: str = ""  # the key of the Java class whose body follows
    throws: tuple[str, ...] = ()


@dataclass(eq=False, slots=True)
class Delete(Expression):
    """C++'s `delete` or `delete[]`."""

    value: Expression


@dataclass(eq=False, slots=True)
class Assign(Expression):
    """An assignment, also by an overloaded operator or in a constructor's list of initializers."""

    target: Expression
    value: Expression | None  # None for "++" and "--"
    operator: str = "="  # or "+=", "++" and the like, which read the target too


@dataclass(eq=False, slots=True)
class Operation(Expression):
    """Any other operator, overloaded or not, by its symbol: "!", "&&", "==", "?:", "[]", "*", "&", "instanceof".

    "{}" is a list of initializers. "?" is code that the front end did not understand, with the parts that it did.
    """

    operator: str
    operands: Sequence[Expression]


@dataclass(eq=False, slots=True)
class Lambda(Expression):
    """A lambda, whose body does not run where it is written. A Java method reference is one with a single call."""

    parameters: Sequence[Variable]
    body: Block
    captures: Sequence[Declare] = ()  # as in C++'s `[copy = field]`: these values are computed where it is written


@dataclass(eq=False, slots=True)
class Embedded(Expression):
    """Statements that run in the middle of an expression, as in Java's `switch` expression. `yield` is a `break`."""

    statement: Node


@dataclass(eq=False, slots=True)
class Block(Node):
    """A list of statements, at whose end its variables go out of scope."""

    statements: Sequence[Node]
    last_line: int


@dataclass(eq=False, slots=True)
class Declare(Node):
    """The declaration of one local variable. One in the head of a `for` or an `if` goes in a Block around that."""

    variable: Variable
    value: Expression | None = None


@dataclass(eq=False, slots=True)
class If(Node):
    condition: Expression
    then: Node
    otherwise: Node | None = None


@dataclass(eq=False, slots=True)
class Loop(Node):
    """A `while`, `for` or `do` loop."""

    condition: Expression | None  # None in `for (;;)`
    body: Node
    updates: Sequence[Expression] = ()
    tests_first: bool = True  # False for `do`


@dataclass(eq=False, slots=True)
class ForEach(Node):
    """A loop over the elements of a collection."""

    variables: Sequence[Variable]  # several for a structured binding
    collection: Expression
    body: Node


@dataclass(eq=False, slots=True)
class Switch(Node):
    """A `switch`. Each arm falls through to the next, so one that cannot (`case 1 ->`) ends in a `break`."""

    value: Expression
    arms: Sequence[Block]
    has_default: bool


@dataclass(eq=False, slots=True)
class Catch(Node):
    """One handler of a `try`."""

    types: Sequence[Type]  # none for C++'s `catch (...)`
    variable: Variable | None
    body: Block


@dataclass(eq=False, slots=True)
class Try(Node):
    resources: Sequence[Declare | Expression]  # Java closes these on every way out of `body`
    body: Block
    catches: Sequence[Catch] = ()
    final: Block | None = None


@dataclass(eq=False, slots=True)
class Synchronized(Node):
    """Java's `synchronized` block. The whole body of a synchronized method is in one."""

    lock: Expression
    body: Block


@dataclass(eq=False, slots=True)
class Return(Node):
    value: Expression | None = None


@dataclass(eq=False, slots=True)
class Throw(Node):
    value: Expression | None = None


@dataclass(eq=False, slots=True)
class Jump(Node):
    kind: Literal["break", "continue", "goto"]
    label: str = ""


@dataclass(eq=False, slots=True)
class Labelled(Node):
    """A statement with a label, for a `goto` or for Java's labelled `break` and `continue`."""

    label: str
    statement: Node


# The parts of each kind of node, in the order of its fields. Finding them by reflection is four times slower.
_PARTS: dict[type[Node], Callable[[Any], Sequence[Node | None]]] = {
    Field: lambda node: (node.receiver,),
    Call: lambda node: (node.receiver, *node.arguments),
    New: lambda node: node.arguments,
    Delete: lambda node: (node.value,),
    Assign: lambda node: (node.target, node.value),
    Operation: lambda node: node.operands,
    Lambda: lambda node: (node.body, *node.captures),
    Embedded: lambda node: (node.statement,),
    Block: lambda node: node.statements,
    Declare: lambda node: (node.value,),
    If: lambda node: (node.condition, node.then, node.otherwise),
    Loop: lambda node: (node.condition, node.body, *node.updates),
    ForEach: lambda node: (node.collection, node.body),
    Switch: lambda node: (node.value, *node.arms),
    Catch: lambda node: (node.body,),
    Try: lambda node: (*node.resources, node.body, *node.catches, node.final),
    Synchronized: lambda node: (node.lock, node.body),
    Return: lambda node: (node.value,),
    Throw: lambda node: (node.value,),
    Labelled: lambda node: (node.statement,),
}


def children(node: Node) -> list[Node]:
    """Returns the statements and expressions directly inside a node."""
    parts = _PARTS.get(type(node))
    return [*filter(None, parts(node))] if parts else []


def walk(node: Node, *, into_lambdas: bool = True, parents: dict[Node, Node] | None = None) -> list[Node]:
    """Returns a node and everything inside it, each before its own parts. Adds the parent of each to `parents`.

    Without `into_lambdas`, a lambda is listed but its contents are not.
    """
    found, pending = [], [node]
    while pending:
        found.append(node := pending.pop())
        if (parts := _PARTS.get(type(node))) and (into_lambdas or type(node) is not Lambda):
            for part in reversed(parts(node)):
                if part:
                    pending.append(part)
                    if parents is not None:
                        parents[part] = node
    return found


def type_of(expression: Node | None) -> Type:
    """Returns the type of a variable, a field, a call or a `new`, and UNKNOWN for any other expression."""
    if isinstance(expression, Local):
        return expression.variable.type
    return expression.type if isinstance(expression, Field | Call | New) else UNKNOWN
