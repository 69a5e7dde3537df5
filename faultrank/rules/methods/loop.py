from collections.abc import Iterator

from extractor.facts import Step
from faultrank.rules.examples import Example
from faultrank.rules.methods.base import Method, MethodRule
from faultrank.rules.rule import Finding


class Loop(MethodRule, frozen=True):
    """Faults in loops are most often at their limits.

    Try the loop with no items and with one, and check that it handles the last item.
    """

    name = "loop"
    title = "The method has a loop"
    priority = 92
    topics = ("paths",)
    suits_mandelbugs = False

    @classmethod
    def match(cls, method: Method) -> Iterator[Finding]:
        if Step.LOOP in method.facts.flow or Step.DO_LOOP in method.facts.flow:
            yield Finding(cls(), method.entity)

    def message(self) -> str:
        return "try its loop with no items and with one, and check the last item"

    reported = (
        Example(
            "java",
            """
            class Pool {
                void clear(int[] counts) {
                    for (int i = 0; i < counts.length; i++) counts[i] = 0;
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
                void clear(int[] counts) {
                    counts[0] = 0;
                }
            }
            """,
        ),
    )
