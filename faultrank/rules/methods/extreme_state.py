from collections.abc import Iterator

from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class ExtremeState(MethodRule, frozen=True):
    """The method reads no parameter, so what it does depends on fields or global variables. A plan shows this only if
    no other rule found anything.

    Try it when that state is empty, not yet set, or at its limits.
    """

    name = "extreme-state"
    title = "The method depends only on state"
    priority = 99
    suits_mandelbugs = False
    is_fallback = True

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        if not method.facts.parameters_read:
            yield Finding(cls(), method.entity)

    def message(self) -> str:
        return "try it when the state that it reads is empty, not yet set, or at its limits"

    reported = (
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
