"""The rule `unbalanced-pair`."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from extractor.bodies import syntax as ast
from extractor.bodies.path_facts import term_of
from extractor.bodies.resources import closing_name, is_listed, simple_name, words
from extractor.bodies.unit import Unit
from extractor.bodies.value_uses import UnitUses, uses_in
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class UnbalancedPair(HazardRule, frozen=True):
    """A method takes a permit, a reference or a count and gives it back at the end, but an early `return` does not.

    Each such return leaves the count one too high, so an object is never freed, or the permits run out. Give it back
    in `finally` or in a guard's destructor. The pairs are `acquire` and `release`, `ref` and `unref`, `increment` and
    `decrement` and their like, and `++` and `--` on a field.
    """

    name = "unbalanced-pair"
    title = "An early return skips the second call of a pair"
    confidence = 0.7

    first: str
    second: str

    reported = (
        Example(
            "java",
            """
            import java.util.concurrent.Semaphore;
            class Pool {
              private final Semaphore permits = new Semaphore(4);
              void run(Runnable task) throws InterruptedException {
                permits.acquire(); // reported
                if (task == null) return;
                task.run();
                permits.release();
              }
            }
            """,
        ),
        Example(
            "cpp",
            """
            struct Table { void Ref(); void Unref(); bool Open(); void Scan(); };
            bool scan(Table* table) {
              table->Ref(); // reported
              if (!table->Open()) return false;
              table->Scan();
              table->Unref();
              return true;
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            import java.util.concurrent.Semaphore;
            class Pool {
              private final Semaphore permits = new Semaphore(4);
              void run(Runnable task) throws InterruptedException {
                permits.acquire();
                try { if (task == null) return; task.run(); } finally { permits.release(); }
              }
            }
            """,
        ),
        Example(
            "cpp",
            """
            struct Table { void Ref(); void Unref(); bool IsLarge(); void Scan(); };
            void scan_later(Table* table);
            void scan(Table* table) {
              table->Ref();
              if (table->IsLarge()) { scan_later(table); return; }
              table->Scan();
              table->Unref();
            }
            """,
        ),
    )

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        uses = uses_in(unit)
        for method, nodes in uses.nodes.items():
            for block in nodes.of(ast.Block) if method.is_complete and nodes.of(ast.Return) else ():
                for first, between, second in _pairs(block.statements):
                    if skip := _skipping_return(between, second, uses):
                        related = [
                            Place(method.file, skip.line, "the return"),
                            Place(method.file, second.line, "undone"),
                        ]
                        yield cls(first.text, second.text).at(method, first.line, related)

    def message(self) -> str:
        return f"an early `return` skips the `{self.second}` that undoes this `{self.first}`"

    def identity(self) -> str:
        return self.first


class _Half(NamedTuple):
    """A call or a count that may be one of a pair."""

    subject: Hashable
    name: str  # as words
    text: str
    line: int


def _half(node: ast.Node) -> _Half | None:
    match node:
        case ast.Assign(operator="++" | "--", target=ast.Field(receiver=ast.This() | None) as field):
            return _Half(term_of(field), node.operator, field.name + node.operator, node.line)
        case ast.Call(arguments=[]) if not is_listed("names.lock_words", simple_name(node.owner)):
            return _Half(term_of(node.receiver), words(node.name), f"{node.name}()", node.line)
    return None


def _pairs(statements: Sequence[ast.Node]) -> Iterator[tuple[_Half, Sequence[ast.Node], _Half]]:
    """Yields the pairs among a block's statements, each with the statements between its halves."""
    waiting: dict[tuple[Hashable, str], tuple[int, _Half]] = {}
    for index, statement in enumerate(statements):
        finals = statement.final.statements if isinstance(statement, ast.Try) and statement.final else [statement]
        for half in filter(None, map(_half, finals)):
            if opened := waiting.pop((half.subject, half.name), None):
                yield opened[1], statements[opened[0] + 1 : index], half
            elif (closing := closing_name(half.name)) and finals[0] is statement:
                waiting[half.subject, closing] = (index, half)


def _skipping_return(between: Sequence[ast.Node], second: _Half, uses: UnitUses) -> ast.Return | None:
    """Returns a `return` before which nothing may undo the first half, or hand that duty on."""
    for statement in between:
        if found := _first_return(statement, second, uses):
            return found
        if not _always_leaves(statement) and _may_undo(statement, second, uses):
            return None
    return None


def _always_leaves(statement: ast.Node) -> bool:
    """Returns whether it is an `if` whose only branch ends in a `return`, so that later code never follows that."""
    if not isinstance(statement, ast.If) or statement.otherwise or not isinstance(statement.then, ast.Block):
        return False
    return any(isinstance(each, ast.Return) for each in statement.then.statements[-1:])


def _first_return(node: ast.Node | None, second: _Half, uses: UnitUses) -> ast.Return | None:
    match node:
        case ast.Return():
            return None if _may_undo(node, second, uses) else node
        case ast.Block():
            return _skipping_return(node.statements, second, uses)
        case ast.If() if not _may_undo(node.condition, second, uses):
            return _first_return(node.then, second, uses) or _first_return(node.otherwise, second, uses)
        case ast.Switch():
            return _first_in(node.arms, second, uses)
        case ast.Loop() | ast.ForEach() | ast.Synchronized():
            return _first_return(node.body, second, uses)
        case ast.Try(final=None):
            return _first_in([node.body, *(each.body for each in node.catches)], second, uses)
    return None


def _first_in(branches: Sequence[ast.Block], second: _Half, uses: UnitUses) -> ast.Return | None:
    return next(filter(None, (_first_return(each, second, uses) for each in branches)), None)


def _may_undo(code: ast.Node, second: _Half, uses: UnitUses, *, into_calls: bool = True) -> bool:
    """Returns whether code has the second half, or gives its subject, `this` or a lambda to other code."""
    for node in ast.walk(code):
        if (half := _half(node)) and half.name == second.name:
            return True
        if isinstance(node, ast.Assign) and term_of(node.target) == second.subject:
            return True
        if into_calls and isinstance(node, ast.Delete | ast.Lambda):
            return True
        if into_calls and isinstance(node, ast.Call | ast.New | ast.Assign | ast.Return):
            given = node.arguments if isinstance(node, ast.Call | ast.New) else [node.value]
            if any(isinstance(each, ast.This) or (each and term_of(each) == second.subject) for each in given):
                return True
            callee = uses.methods.get(node.method) if isinstance(node, ast.Call) and node.method else None
            if callee and callee.body and _may_undo(callee.body, second, uses, into_calls=False):
                return True
    return False
