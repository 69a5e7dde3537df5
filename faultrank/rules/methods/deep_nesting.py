from collections.abc import Iterator

from extractor.metrics import flow
from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding

_DEEP = 4


class DeepNesting(MethodRule, frozen=True):
    """Branches and loops are nested four or more levels deep. Few inputs reach such code, so tests often miss it.

    Work out which inputs reach the deepest line, and check that a test has them.
    """

    name = "deep-nesting"
    title = "Code is deeply nested"
    priority = 50
    suits_mandelbugs = False

    depth: int

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        if (depth := flow.nesting(method.facts.flow).deepest) >= _DEEP and method.facts.deepest_line:
            yield Finding(cls(depth), method.entity, method.facts.deepest_line)

    def message(self) -> str:
        return f"the code is nested {self.depth} levels deep, so work out which inputs reach it"

    reported = (
        Example(
            "java",
            """
            class Pool {
                void shrink(int n) {
                    for (int i = 0; i < n; i++)
                        for (int j = 0; j < i; j++)
                            if (j > 2)
                                if (i > 5) n--; // reported
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            void shrink(int n) {
                for (int i = 0; i < n; i++)
                    for (int j = 0; j < i; j++)
                        if (j > 2)
                            if (i > 5) n--; // reported
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            class Pool {
                void shrink(int n) {
                    for (int i = 0; i < n; i++)
                        for (int j = 0; j < i; j++)
                            if (j > 2) n--;
                }
            }
            """,
        ),
    )
