from collections.abc import Iterator

from extractor.facts import Api
from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class IOCall(MethodRule, frozen=True):
    """The method makes an I/O call, which can fail at any point. Output to the console does not count.

    Check that a failure leaves nothing open and nothing half written.
    """

    name = "io-call"
    title = "The method reads or writes a file or a socket"
    priority = 64
    topics = ("locks and I/O",)

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        return cls().at_lines(method, method.lines_calling(Api.IO | Api.NIO))

    def message(self) -> str:
        return "an I/O call is made, so check what a failure leaves open or half done"

    reported = (
        Example(
            "java",
            """
            class Pool {
                int next(java.io.FileInputStream file) throws Exception {
                    return file.read(); // reported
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
                void log(String text) {
                    System.out.println(text);
                }
            }
            """,
        ),
    )
