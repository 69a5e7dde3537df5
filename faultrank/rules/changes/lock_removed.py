from collections.abc import Iterator

from faultrank.rules.changes.base import Change, ChangeRule
from faultrank.rules.changes.lines import place_of_deleted_line
from faultrank.rules.changes.locks import names_of, once_in_each_file
from faultrank.rules.examples import Example
from faultrank.rules.rule import Finding


class LockRemoved(ChangeRule, frozen=True):
    """A method takes a lock less often than before, or takes another in its place. A lock that was renamed, or that
    moved or went away with the code that it guards, is not reported.
    Each lock is reported once in a file, and so are all swaps.

    Check what now protects the state that the lock guarded.
    """

    name = "construct-removed"
    title = "A lock was removed, or swapped for another"
    priority = 30
    is_omission = True

    locks: str
    old_line: int  # of the first of them, in the file before the change
    replacements: str

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        findings = []
        for difference, added, removed in change.locks:
            if removed:
                line = added[0].line if added else place_of_deleted_line(difference, removed[0].line)
                details = cls(names_of(removed), removed[0].line, names_of(added))
                findings.append(("swap" if added else details.locks, Finding(details, difference.entity, line)))
        return once_in_each_file(findings)

    def message(self) -> str:
        if self.replacements:
            return (
                f"a lock on {self.locks} was swapped for one on {self.replacements}, so check that all users of that "
                "state take the same lock"
            )
        return (
            f"a lock on {self.locks} was removed (from line {self.old_line} of the old file), so check what protects "
            "that state now"
        )

    def identity(self) -> str:
        return "lock"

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
