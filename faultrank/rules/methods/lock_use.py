from collections.abc import Iterator

from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class LockUse(MethodRule, frozen=True):
    """The method takes a lock, so it probably uses state that threads share.

    Check that it reads and writes that state only while it holds the lock.
    """

    name = "lock-use"
    title = "The method takes a lock"
    priority = 60
    topics = ("locks and I/O",)

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        return cls().at_lines(method, sorted(start for start, _ in method.facts.locked))

    def message(self) -> str:
        return "a lock is taken, so check that the method uses shared state only while it holds the lock"

    reported = (
        Example(
            "java",
            """
            class Pool {
                void add(int[] counts) {
                    synchronized (this) { counts[0]++; } // reported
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
                    counts[0]++;
                }
            }
            """,
        ),
    )
