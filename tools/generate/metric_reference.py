"""Writes docs/reference/metrics.md from the catalogue. Usage: python -m tools.generate.metric_reference"""

from pathlib import Path

from extractor.metrics.metric import RollUp
from extractor.metrics.reference import reference_table

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "metrics.md"

_INTRODUCTION = """\
# Metrics

<!-- Written by `python -m tools.generate.metric_reference` from extractor/metrics/. Edit those, not this page. -->

`faultrank explain METRIC` prints one of these definitions. With a PATH and `--class`, `--method` or `--file`, it lists
the lines or commits behind a value. [Languages](languages.md) gives each language's rules, and
[Agreement](../evidence/agreement.md) compares the values with other tools'.

## Rows

| `--level` | A row for each |
|---|---|
| `class` | Class, interface, enum, record, annotation type, struct and union. Nested, local and anonymous classes \
have rows of their own, and their members are not the outer class's. |
| `method` | Written method, constructor, destructor and operator, and free function with a body. A lambda belongs \
to the method around it. A free function's `class` is `(free functions)`. |
| `file` | Source file, also one with no class. |
| `module` | Directory, or what [`--modules`](configuration.md#modules) says. `Files`, `Classes` and `SLOC` are \
totals. `--aggregate sum` or `max` replaces the other columns' means. A file's free functions count as one more \
class. |

A table starts with `language`, `module`, `file`, `class`, `method`, `line` and `end_line`, as far as its level has
them. Then come `role`, and `parse`, which is `ok`, `partial` or `failed`; the last column, `problem`, says why. A
failed file has a row at every level. A value that could not be measured is empty, never 0.

A *measured* class is one in the files that the run measures. A *call* is a written invocation, `new` or method
reference, and its target is the declaration that static types select. A written type *names* every class in it:
through pointers, references, arrays, aliases and type arguments.

## Roll-up

| Roll-up | Meaning |
|---|---|
"""


def reference_page() -> str:
    """Returns the manual's page of metrics."""
    parts = [_INTRODUCTION, *(f"| {each.name.lower()} | {each.value} |\n" for each in RollUp)]
    short = {each.value: each.name.lower() for each in RollUp}
    for family, rows in reference_table().groupby("family", sort=False):
        usual = rows["source"].iloc[0]
        own_roll_ups = "".join(f" {text}" for text in rows["roll-up"].unique() if text not in short)
        parts.append(f"\n## {family}\n\nSource: {usual}.{own_roll_ups}\n\n")
        parts.append("| Column | Definition | Levels | Roll-up |\n|---|---|---|---|\n")
        for row in rows.to_dict("records"):
            definition = row["definition"] + ("" if row["source"] == usual else f" Source: {row['source']}.")
            levels = "all" if row["levels"].count(",") == 3 else row["levels"]
            parts.append(
                f"| `{row['metric']}` | {definition} | {levels} | {short.get(row['roll-up'], 'see above')} |\n"
            )
    return "".join(parts)


if __name__ == "__main__":
    PAGE.write_text(reference_page(), encoding="utf-8")
