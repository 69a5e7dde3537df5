from collections.abc import Iterator

from extractor.diffing.inventory import Construct
from faultrank.rules.changes.base import Change, ChangeRule
from faultrank.rules.changes.constructs import count_in_words
from faultrank.rules.changes.lines import place_of_deleted_line
from faultrank.rules.examples import Example
from faultrank.rules.rule import Finding

_CHECKS: dict[Construct, str] = {
    "lock": "what protects that state now",
    "wait": "what keeps the threads in order now",
    "thread": "what now has to wait for that work",
    "catch": "what handles that failure now",
    "I/O": "that everything is still flushed and closed",
}


class ConstructRemoved(ChangeRule, frozen=True):
    """A method has fewer of one of these constructs than before, and the line did not just move to another method.
    Output to the console is not I/O. A method that was removed whole is not reported.

    Check what now does the job of the removed code.
    """

    name = "construct-removed"
    title = "A lock, wait, thread, catch or I/O call was removed"
    priority = 30
    is_omission = True

    construct: Construct
    count: int
    old_line: int  # of the first of them, in the file before the change

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        for difference, construct, _, removed in change.constructs:
            if removed:
                line = place_of_deleted_line(difference, removed[0])
                yield Finding(cls(construct, len(removed), removed[0]), difference.entity, line)

    def message(self) -> str:
        what = count_in_words(self.construct, self.count)
        return f"{what} removed (from line {self.old_line} of the old file), so check {_CHECKS[self.construct]}"

    def identity(self) -> str:
        return self.construct

    reported = (
        Example(
            "java",
            """
            class Pool {
                void add(int[] counts) {
                    counts[0]++; // reported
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
        Example(
            "cpp",
            """
            void run(void (*task)()) {
                task(); // reported
            }
            """,
            before="""
            void run(void (*task)()) {
                try { task(); } catch (...) { }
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
