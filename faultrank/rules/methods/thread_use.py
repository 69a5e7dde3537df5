from collections.abc import Iterator

from extractor.facts import Api
from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class ThreadUse(MethodRule, frozen=True):
    """The method starts or controls a thread, or gives work to an executor or a future. Shared data can then be used by
    two threads at once, and an exception in the other thread does not reach the caller.

    Check what the threads share, and how a failure is reported.
    """

    name = "thread-use"
    title = "The method works with other threads"
    priority = 42
    topics = ("timing",)

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        return cls().at_lines(method, method.lines_calling(Api.THREAD | Api.ASYNC))

    def message(self) -> str:
        return "other threads are used, so check what they share and how a failure is reported"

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
        ),
    )
    safe = (
        Example(
            "java",
            """
            class Pool {
                void run(Runnable task) {
                    task.run();
                }
            }
            """,
        ),
    )
