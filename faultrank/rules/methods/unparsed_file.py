from collections.abc import Iterator

from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class UnparsedFile(MethodRule, frozen=True):
    """faultrank could not find the methods of this file, so the plan has one row for all of it.

    Read the whole file. The column `problem` of `faultrank metrics` says why it could not be parsed.
    """

    name = "unparsed-file"
    title = "The file could not be parsed"
    priority = 0

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        if not method.is_parsed:
            yield Finding(cls(), method.entity)

    def message(self) -> str:
        return "read the whole file, because it could not be parsed and its methods are unknown"

    reported = (Example("java", "<<< this is not Java >>>"),)
    safe = (
        Example(
            "java",
            """
            class Pool {
                int half(int size) {
                    return size / 2;
                }
            }
            """,
        ),
    )
