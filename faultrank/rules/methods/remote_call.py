from collections.abc import Iterator

from extractor.facts import Api
from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class RemoteCall(MethodRule, frozen=True):
    """The method calls another process or machine. Such a call can time out after it has had its effect, and a retry
    can then repeat that effect.

    Check what state a timeout or a retry leaves.
    """

    name = "remote-call"
    title = "The method makes a remote call"
    priority = 62
    topics = ("locks and I/O",)

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        return cls().at_lines(method, method.lines_calling(Api.REMOTE))

    def message(self) -> str:
        return "a remote call is made, so check what state a timeout or a retry leaves"

    reported = (
        Example(
            "java",
            """
            class Pool {
                void save(java.sql.Connection database) throws Exception {
                    database.commit(); // reported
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
                boolean isSaved(java.sql.Connection database) throws Exception {
                    return database.getAutoCommit();
                }
            }
            """,
        ),
    )
