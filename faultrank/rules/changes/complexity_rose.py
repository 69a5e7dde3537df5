from collections.abc import Iterator

from faultrank.rules.changes.base import Change, ChangeRule
from faultrank.rules.examples import Example
from faultrank.rules.rule import Finding

_COMPLEX = 10  # McCabe's limit
_COMPLEX_IF_NEW = 15
_LEAST_RISE = 5
_LEAST_GROWTH = 1.25


class ComplexityRose(ChangeRule, frozen=True):
    """The cyclomatic complexity of an edited method rose by at least five and by at least a quarter, to 10 or more. A
    new method is reported if its complexity is 15 or more, unless most of its code moved from other methods. The change
    as a whole must add five branches and change no test. Only the largest rise in each file is reported.

    Split the method, or check that the tests take each path.
    """

    name = "complexity-rose"
    title = "A method became much more complex"
    priority = 60

    before: int  # 0 for a new method
    after: int

    @classmethod
    def match(cls, change: Change) -> Iterator[Finding]:
        if change.changed_tests:
            return
        if sum(each.decisions_added for each in change.statements.values()) < _LEAST_RISE:
            return
        found = []
        for edit in change.edits_of_behaviour:
            before, after = edit.difference.before, edit.difference.after
            if not (after and after.method):
                continue
            if before and before.method:
                was = before.method.complexity
                limit = max(_COMPLEX, was + _LEAST_RISE, was * _LEAST_GROWTH)
            else:
                was, limit = 0, _COMPLEX_IF_NEW
            if after.method.complexity >= limit:
                found.append((after.method.complexity - was, cls(was, after.method.complexity).at_edit(edit)))
        yield from {each.entity.file: each for _, each in sorted(found, key=lambda pair: pair[0])}.values()

    def message(self) -> str:
        verb = f"rose from {self.before} to" if self.before else "is"
        return f"cyclomatic complexity {verb} {self.after}, so split the method or test each path"

    reported = (
        Example(
            "java",
            """
            class Pool {
                int digits(int n) {
                    if (n < 10) return 1; // reported
                    if (n < 100) return 2;
                    if (n < 1000) return 3;
                    if (n < 10000) return 4;
                    if (n < 100000) return 5;
                    if (n < 1000000) return 6;
                    if (n < 10000000) return 7;
                    if (n < 100000000) return 8;
                    if (n < 1000000000) return 9;
                    return 10;
                }
            }
            """,
            before="""
            class Pool {
                int digits(int n) {
                    return 10;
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
                int digits(int n) {
                    if (n < 10) return 1;
                    if (n < 100) return 2;
                    return 10;
                }
            }
            """,
            before="""
            class Pool {
                int digits(int n) {
                    return 10;
                }
            }
            """,
        ),
    )
