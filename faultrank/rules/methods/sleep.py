from collections.abc import Iterator

from extractor.facts import Api
from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class Sleep(MethodRule, frozen=True):
    """The method sleeps for some time. Code often sleeps to let another thread or process finish, and on a slow or busy
    machine that time is not enough.

    Check what happens if the sleep is too short or is interrupted. If you can, wait for the event itself.
    """

    name = "sleep"
    title = "The method sleeps"
    priority = 40
    topics = ("timing",)

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        return cls().at_lines(method, method.lines_calling(Api.SLEEP))

    def message(self) -> str:
        return "the thread sleeps, so check what happens if the sleep is too short or is interrupted"

    reported = (
        Example(
            "java",
            """
            class Pool {
                void pause() throws Exception {
                    Thread.sleep(10); // reported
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
                long now() {
                    return System.nanoTime();
                }
            }
            """,
        ),
    )
