from collections.abc import Iterator

from extractor.metrics import flow
from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding

_MANY = 6


class ManyPaths(MethodRule, frozen=True):
    """The cyclomatic complexity of the method is six or more. That is the number of independent paths through it.

    Check that the tests take each path.
    """

    name = "many-paths"
    title = "The method has many paths"
    priority = 90
    topics = ("paths",)
    suits_mandelbugs = False

    paths: int

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        if (paths := flow.cyclomatic(method.facts.flow)) >= _MANY:
            yield Finding(cls(paths), method.entity)

    def message(self) -> str:
        return f"check that tests take each of its {self.paths} paths"

    reported = (
        Example(
            "java",
            """
            class Pool {
                int digits(int n) {
                    if (n < 10) return 1;
                    if (n < 100) return 2;
                    if (n < 1000) return 3;
                    if (n < 10000) return 4;
                    if (n < 100000) return 5;
                    return 6;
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
                    if (n < 1000) return 3;
                    if (n < 10000) return 4;
                    return 5;
                }
            }
            """,
        ),
    )
