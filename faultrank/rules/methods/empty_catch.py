from collections.abc import Iterator

from extractor.facts import Mark
from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class EmptyCatch(MethodRule, frozen=True):
    """The method has a catch block with no code in it. The program goes on as if the failed step had worked, and
    nothing records the failure.

    Check that it is safe to go on. If it is not, handle the exception or pass it on.
    """

    name = "empty-catch"
    title = "An exception is caught and ignored"
    priority = 30
    topics = ("exceptions",)

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        return cls().at_lines(method, method.lines_marked(Mark.EMPTY_CATCH))

    def message(self) -> str:
        return "an exception is caught and ignored, so check that it is safe to go on"

    reported = (
        Example(
            "java",
            """
            class Pool {
                void run(Runnable task) {
                    try { task.run(); }
                    catch (RuntimeException error) { } // reported
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            void run(void (*task)()) {
                try { task(); }
                catch (...) { } // reported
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
                    catch (RuntimeException error) { error.printStackTrace(); }
                }
            }
            """,
        ),
    )
