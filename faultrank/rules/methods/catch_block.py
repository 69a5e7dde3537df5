from collections.abc import Iterator

from extractor.facts import Mark
from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class CatchBlock(MethodRule, frozen=True):
    """The method has a catch block. The code before it may have stopped halfway, and tests seldom take that path.

    Check that the object is still in a valid state afterwards.
    """

    name = "catch-block"
    title = "The method catches an exception"
    priority = 80
    topics = ("exceptions",)

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        return cls().at_lines(method, method.lines_marked(Mark.CATCH))

    def message(self) -> str:
        return "an exception is caught, so check what state the failure leaves"

    reported = (
        Example(
            "java",
            """
            class Pool {
                void run(Runnable task) {
                    try { task.run(); }
                    catch (RuntimeException error) { error.printStackTrace(); } // reported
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
                void run(Runnable task) {
                    try { task.run(); }
                    finally { task = null; }
                }
            }
            """,
        ),
    )
