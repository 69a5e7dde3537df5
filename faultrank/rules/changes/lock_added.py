from collections.abc import Iterator

from faultrank.rules.changes.base import Change, ChangeRule
from faultrank.rules.changes.locks import names_of, once_in_each_file
from faultrank.rules.examples import Example
from faultrank.rules.rule import Finding


class LockAdded(ChangeRule, frozen=True):
    """An existing method takes a lock more often than before. A lock that was renamed, or that moved here with the code
    that it guards, is not reported. Nor is one that only guards a getter, or code like that which the method already
    ran under a lock. Each lock is reported once in a file.

    A new lock can cause a deadlock, which tests seldom show. Check which locks the callers hold, and what can block
    while this one is held.
    """

    name = "construct-added"
    title = "A lock was added"
    priority = 40

    locks: str

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        return once_in_each_file(
            (names_of(added), Finding(cls(names_of(added)), difference.entity, added[0].line))
            for difference, added, removed in change.locks
            if added and not removed  # LockRemoved reports a swap
        )

    def message(self) -> str:
        return f"a lock on {self.locks} was added, so check the order of the locks and what can block while it is held"

    def identity(self) -> str:
        return "lock"

    reported = (
        Example(
            "java",
            """
            class Pool {
                void run(Runnable task) {
                    synchronized (this) { task.run(); } // reported
                }
            }
            """,
            before="""
            class Pool {
                void run(Runnable task) {
                    task.run();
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
                void add(int[] counts) {
                    raise(counts);
                }
                void raise(int[] counts) {
                    synchronized (this) {
                        counts[0]++;
                    }
                }
            }
            """,
            before="""
            class Pool {
                void add(int[] counts) {
                    synchronized (this) {
                        counts[0]++;
                    }
                }
            }
            """,
        ),
    )
