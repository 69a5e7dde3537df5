from collections.abc import Iterator

from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class SecondLock(MethodRule, frozen=True):
    """The method takes a lock inside the scope of another. If other code takes the same two in the opposite order, two
    threads can deadlock.

    Check that all code takes them in the same order. The rule does not compare the locks, so it also reports one lock
    that is taken twice. It finds only `synchronized` in Java.
    """

    name = "second-lock"
    title = "A lock is taken while another is held"
    priority = 14
    topics = ("timing", "locks and I/O")

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        locked = method.facts.locked
        for start, end in sorted(locked):
            if outer := [first for first, last in locked if first < start and end <= last]:
                first_lock = Place(method.entity.file, min(outer), "the first lock is taken")
                yield Finding(cls(), method.entity, start, (first_lock,))

    def message(self) -> str:
        return "a second lock is taken, so check that all code takes the two in the same order"

    reported = (
        Example(
            "java",
            """
            class Pool {
                void move(Object from, Object to) {
                    synchronized (from) {
                        synchronized (to) { } // reported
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
                void move(Object from, Object to) {
                    synchronized (from) { }
                    synchronized (to) { }
                }
            }
            """,
        ),
    )
