"""Writes docs/reference/rules.md from the catalogue of rules. Usage: python -m tools.generate.rule_reference"""

from itertools import groupby
from pathlib import Path

from faultrank.rules.catalogue import catalogue
from faultrank.rules.pages import rule_page

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "rules.md"

_INTRODUCTION = """\
# Rules

<!-- Written by `python -m tools.generate.rule_reference` from faultrank/rules/. Edit those files, not this page. -->

A rule points at code and says what to check there. Its findings are the rows of
[`hazards`](../guide/hazards.md). They are also in the `findings` column of
[`diff`](../guide/diff.md#findings), in the `check` column of a [plan](../guide/plan.md), and in
[SARIF](formats.md#sarif). `faultrank explain RULE` prints a rule's section of this page. In an example, `// reported`
marks the line of the finding.

A plan shows a method's hazards, and then other findings until there are two. It tries its own rules in the order below,
and skips one that would repeat the topic of an earlier one. A plan for Mandelbugs leaves out the rules on nesting
and recent changes.

| Rule | Command | What it reports |
|---|---|---|
"""


def reference_page() -> str:
    """Returns the manual's page of rules."""
    rules = sorted(catalogue().values(), key=lambda rule: rule.command)
    parts = [
        _INTRODUCTION,
        *(f"| [`{rule.name}`](#{rule.name}) | `{rule.command}` | {rule.title} |\n" for rule in rules),
    ]
    for command, own in groupby(rules, key=lambda rule: rule.command):
        parts += [f"\n## Rules of `{command}`\n", *(f"\n{rule_page(rule, '###')}" for rule in own)]
    return "".join(parts)


if __name__ == "__main__":
    PAGE.write_text(reference_page(), encoding="utf-8")
