from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.held_locks import HeldLocks, held_locks
from extractor.bodies.library import library
from extractor.bodies.unit import Unit
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class UnnamedGuard(HazardRule, frozen=True):
    """A lock guard is built without a name. It is a temporary object, so it releases the lock at the end of its own
    statement, and the code after it is not protected. `std::unique_lock<std::mutex>(mutex);` does not lock at all: it
    declares an empty guard that is called `mutex`.

    Give the guard a name.
    """

    name = "unnamed-guard"
    title = "A lock guard has no name, so it protects nothing"
    confidence = 0.95
    guard: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        if unit.language != "cpp":
            return
        locks = held_locks(unit)
        # A constructor's call of another constructor, its own or its base's, has the same form.
        lineages = {each.key: (each.type.name, *each.type.supertypes) for each in unit.classes}
        for body in locks.bodies:
            bases = lineages.get(body.method.owner, ()) if body.method.kind == "constructor" else ()
            for block in body.nodes.of(ast.Block):
                # As the last statement of a block, it only waits until the lock is free, which may be intended.
                for statement in block.statements[:-1]:
                    if (guard := _unnamed_guard(locks, statement)) and guard not in bases:
                        yield cls(guard).at(body.method, statement.line)

    def message(self) -> str:
        return f"this `{self.guard}` has no name, so it holds no lock after its own statement"

    reported = (
        Example(
            "cpp",
            """
            #include <mutex>
            class Pool {
                std::mutex mutex_;
                int size_;
                void grow() {
                    std::lock_guard<std::mutex>{mutex_}; // reported
                    size_++;
                }
                void shrink() {
                    std::unique_lock<std::mutex>(mutex_); // reported
                    size_--;
                }
            };
            """,
        ),
    )
    safe = (
        Example(
            "cpp",
            """
            #include <mutex>
            void grow(std::mutex& mutex, int& size) {
                std::unique_lock<std::mutex> hold;
                hold = std::unique_lock<std::mutex>(mutex);
                size++;
            }
            struct Hold : std::unique_lock<std::mutex> {
                int depth;
                explicit Hold(std::mutex& mutex) : std::unique_lock<std::mutex>(mutex) { depth = 1; }
            };
            """,
        ),
    )


def _unnamed_guard(locks: HeldLocks, statement: ast.Node) -> str:
    """Returns the class of the guard that a statement builds and drops, or "" if it does not."""
    match statement:
        case ast.New(is_on_heap=False, arguments=[_, *_], type=built):
            is_lock = library("held_locks", "cpp").has_name("lock_word", built.name.rpartition("::")[2])
            return built.name if is_lock or locks.operations.is_guard_type(built) else ""
    return ""
