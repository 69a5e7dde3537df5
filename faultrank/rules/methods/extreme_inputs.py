from collections.abc import Iterator

from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class ExtremeInputs(MethodRule, frozen=True):
    """The method reads its parameters. A plan shows this only if no other rule found anything.

    Try it with null, empty and extreme inputs, and see what happens when a call in it fails.
    """

    name = "extreme-inputs"
    title = "The method has inputs to try"
    priority = 98
    suits_mandelbugs = False
    is_fallback = True

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        if method.facts.parameters_read:
            yield Finding(cls(), method.entity)

    def message(self) -> str:
        return "try it with null, empty and extreme inputs, and with each of its calls failing"

    reported = (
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
    safe = (
        Example(
            "java",
            """
            class Pool {
                int id() {
                    return hashCode();
                }
            }
            """,
        ),
    )
