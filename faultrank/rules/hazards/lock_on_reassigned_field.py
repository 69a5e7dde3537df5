from collections import defaultdict
from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath
from extractor.bodies.held_locks import Body, held_locks
from extractor.bodies.under_locks import takes_locks
from extractor.bodies.unit import Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class LockOnReassignedField(HazardRule, frozen=True):
    """The method synchronizes on a field that is given another object while the program runs. The monitor belongs to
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
        blocks: dict[AccessPath, list[tuple[Body, ast.Synchronized]]] = defaultdict(list)
        for body in locks.bodies if unit.language == "java" and takes_locks(locks) else ():
            for node in body.nodes:
                if isinstance(node, ast.Synchronized) and isinstance(node.lock, ast.Field):
                    if path := locks.paths.of(node.lock):
                        blocks[path].append((body, node))
        writes: dict[AccessPath, list[tuple[Body, ast.Assign]]] = defaultdict(list)
        for body in locks.bodies if blocks else ():
            for node in body.nodes if body.method.kind == "method" else ():
                if isinstance(node, ast.Assign) and isinstance(node.target, ast.Field):
                    if (path := locks.paths.of(node.target)) and path in blocks:
                        writes[path].append((body, node))
        for path, found in writes.items():
            inside = [
                (body, node) for body, node in found if path in locks.at(body, node).surely and not _is_null(node)
            ]
            replacing = inside or [(body, node) for body, node in found if _replaces(body, node)]
            if inside or len({body for body, _ in replacing}) > 1:
                body, block = blocks[path][0]
                places = [Place(writer.method.file, node.line, "it is reassigned") for writer, node in replacing[:3]]
                yield cls(str(path)).at(body.method, block.line, places, None if inside else 0.65)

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


def _is_null(write: ast.Assign) -> bool:
    return isinstance(write.value, ast.Constant) and write.value.text == "null"


def _replaces(body: Body, write: ast.Assign) -> bool:
    """Returns whether a write is neither a tear-down nor a setter, which is usually called before the object is used."""
    return not _is_null(write) and not body.method.name.startswith(("set", "init"))
