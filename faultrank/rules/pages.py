"""Writes a rule's page, which `faultrank explain RULE` prints and the manual holds."""

from collections.abc import Iterator
from difflib import ndiff

from faultrank.rules.examples import Example, source_of
from faultrank.rules.rule import Rule

_LANGUAGES = {"java": "Java", "cpp": "C++"}


def rule_page(rule: type[Rule], heading: str = "#") -> str:
    """Returns a rule's name, title, explanation and examples as Markdown."""
    parts = [
        f"{heading} {rule.name}",
        f"{rule.title}. `faultrank {rule.command}` reports it, with the severity `{rule.severity}`.",
        rule.explanation(),
    ]
    for label, examples in (("Reported", rule.reported), ("Not reported", rule.safe)):
        for example in examples:
            parts += _example(label, example)
    return "\n\n".join(parts) + "\n"


def _example(label: str, example: Example) -> Iterator[str]:
    yield f"{label}, in {_LANGUAGES[example.language]}. {example.given}".rstrip()
    code = source_of(example.code)
    if example.before:
        lines = ndiff(source_of(example.before).splitlines(keepends=True), code.splitlines(keepends=True))
        yield "```diff\n" + "".join(line.rstrip() + "\n" for line in lines if line[0] != "?") + "```"
    else:
        yield f"```{example.language}\n{code}```"
