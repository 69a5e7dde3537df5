from collections.abc import Iterator

from extractor.diffing.inventory import Construct
from faultrank.rules.changes.base import Change, ChangeRule
from faultrank.rules.changes.constructs import count_in_words
from faultrank.rules.examples import Example
from faultrank.rules.rule import Finding

_CHECKS: dict[Construct, str] = {
    "lock": "the order of the locks and what can block while they are held",
    "wait": "what a missed signal, a timeout or an interrupt does",
    "thread": "what the threads share and how a failure is reported",
    "catch": "what state the failure leaves",
    "I/O": "what a failure leaves open or half done",
}


class ConstructAdded(ChangeRule, frozen=True):
    """A method has more of one of these constructs than before, and the line did not just move from another method.
    Output to the console is not I/O.

    Such code can fail in ways that depend on timing or on the environment, which tests seldom show. The message says
    what to check.
    """

    name = "construct-added"
    title = "A lock, wait, thread, catch or I/O call was added"
    priority = 40

    construct: Construct
    count: int

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        for difference, construct, added, _ in change.constructs:
            if added:
                yield Finding(cls(construct, len(added)), difference.entity, added[0])

    def message(self) -> str:
        return f"{count_in_words(self.construct, self.count)} added, so check {_CHECKS[self.construct]}"

    def identity(self) -> str:
        return self.construct

    reported = (
        Example(
            "java",
            """
            class Pool {
                void run(Runnable task) {
                    new Thread(task).start(); // reported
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
