from collections import defaultdict
from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath
from extractor.bodies.held_locks import Body, HeldLocks, held_locks
from extractor.bodies.under_locks import takes_locks
from extractor.bodies.unit import Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class LockOnReassignedField(HazardRule, frozen=True):
    """The method synchronizes on a field that is reassigned while the program runs. The monitor belongs to
    the object and not to the field, so two threads can lock different objects and be in the block at once.

    Synchronize on a final field that exists only to be locked.
    """

    name = "lock-on-reassigned-field"
    title = "A method synchronizes on a field that is reassigned"
    confidence = 0.85
    field: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        locks = held_locks(unit)
        if unit.language != "java" or not takes_locks(locks):
            return
        blocks: dict[AccessPath | None, dict[Body, ast.Synchronized]] = defaultdict(dict)
        writes: dict[AccessPath | None, list[tuple[Body, ast.Assign]]] = defaultdict(list)
        for body in locks.bodies:
            for node in body.nodes:
                match node:
                    case ast.Synchronized(lock=ast.Field()):
                        blocks[locks.paths.of(node.lock)].setdefault(body, node)
                    case ast.Assign(target=ast.Field()) if body.method.kind == "method" and not _is_null(node.value):
                        writes[locks.paths.of(node.target)].append((body, node))
        for path in filter(None, blocks):
            inside = [(body, node) for body, node in writes[path] if path in locks.at(body, node).surely]
            replacing = inside or [(body, node) for body, node in writes[path] if not _sets_up(locks, body, path)]
            declared = locks.paths.field_of(path)
            # A single write may run before the object is shared, unless the field is volatile.
            writers_needed = 1 if inside or (declared and declared.is_volatile) else 2
            if len({body for body, _ in replacing}) >= writers_needed:
                places = [Place(writer.method.file, node.line, "it is reassigned") for writer, node in replacing[:3]]
                # One change mends all the blocks, so one is reported: where the field is replaced, or else the first.
                body = next((body for body, _ in inside if body in blocks[path]), next(iter(blocks[path])))
                yield cls(str(path)).at(body.method, blocks[path][body].line, places, None if inside else 0.65)

    def message(self) -> str:
        return f"`{self.field}` is locked here but is also reassigned, so two threads can lock different objects"

    def identity(self) -> str:
        return self.field

    reported = (
        Example(
            "java",
            """
            class Pool {
                private int[] sizes = new int[0];
                void grow() {
                    synchronized (sizes) { // reported
                        sizes = java.util.Arrays.copyOf(sizes, sizes.length + 1);
                    }
                }
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            class Pool {
                private int[] sizes;
                void start() { sizes = new int[1]; }
                void grow() { synchronized (sizes) { sizes[0]++; } }
                void stop() { sizes = null; }
            }
            """,
        ),
    )


def _is_null(value: ast.Expression | None) -> bool:
    return isinstance(value, ast.Constant) and value.text == "null"


def _sets_up(locks: HeldLocks, body: Body, field: AccessPath) -> bool:
    """Returns whether a method is likely to give a field its first value: a setter, or one that tests it for null."""
    tests = (node for node in body.nodes if isinstance(node, ast.Operation) and node.operator == "==")
    return body.method.name.startswith(("set", "init")) or any(
        any(map(_is_null, test.operands)) and field in map(locks.paths.of, test.operands) for test in tests
    )
