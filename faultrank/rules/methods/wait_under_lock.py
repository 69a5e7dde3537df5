from collections.abc import Iterator

from extractor.facts import Api
from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class WaitUnderLock(MethodRule, frozen=True):
    """The method waits for another thread, or wakes one, while it holds a lock. That is how a condition variable is
    meant to be used, but a signal that comes before the wait is lost.

    Check that the wait is in a loop that tests its condition, and that the condition changes only under the same lock.
    """

    name = "wait-under-lock"
    title = "A thread waits or signals while a lock is held"
    priority = 12
    topics = ("timing", "locks and I/O")

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        return cls().at_locked_lines(method, method.lines_calling(Api.WAIT))

    def message(self) -> str:
        return "a thread waits or signals while a lock is held, so check that no signal can be missed"

    reported = (
        Example(
            "java",
            """
            class Pool {
                void take() throws Exception {
                    synchronized (this) {
                        wait(); // reported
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
                synchronized int id() {
                    return hashCode();
                }
            }
            """,
        ),
    )
