"""Says how well a method is tested. report/static/levels.js has the same words for the page."""

import math

from extractor.names import counted
from faultrank.output.plan_summary import percent


def describe_tests(tests: int, coverage: float | None, warns_of_no_tests: bool, is_in_class: bool) -> list[str]:
    """Returns a phrase on a method's coverage if that is known, or else on the test files that name its class.

    `tests` counts those files. With no coverage and no tests, the list is empty unless `warns_of_no_tests`.
    """
    if coverage is not None and not math.isnan(coverage):
        return [f"{percent(coverage)} covered" if coverage else "UNTESTED: no line covered"]
    subject = "its top-level class" if is_in_class else "it"
    if tests:
        return [f"{counted(tests, 'test file')} name{'s' * (tests == 1)} {subject}"]
    return [f"NO TEST names {subject}"] if warns_of_no_tests else []
