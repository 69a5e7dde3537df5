"""Lays out the first methods of a plan for the terminal. A file's path is given once, and so is a shared reason."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from faultrank.output.plan import PlanEntry, by_file, plan_entries
from faultrank.output.plan_summary import describe_parts, describe_size, headline
from faultrank.output.terminal import Line, styled_lines
from faultrank.planning.plan import Plan

_MOST_PARTS_SHOWN = 10
_COMMIT_WITH_SUBJECT = re.compile(r'\b([0-9a-f]{9}) ".*"')


def plan_lines(plan: Plan, folder: Path, count: int) -> list[Line]:
    """Returns the terminal lines for a plan's headline and its first `count` methods, grouped by file.

    Each file starts with `path:line:` under `folder`, which editors open.
    """
    rows = plan.rows
    lines = [Line(), *styled_lines(headline(plan), "bold")]
    parts = list(describe_parts(plan).items())[:_MOST_PARTS_SHOWN]
    lines += [Line(f"Part {part}: {size}") for part, size in parts]
    named: set[str] = set()
    for file, entries in by_file(plan_entries(plan.ranking, rows.head(count), plan.warns_of_no_tests)).items():
        planned = rows[rows["file"] == file]
        where = f"part {planned['part'].iloc[0]}" if plan.split else "the plan"
        heading = f"{folder / file}:{entries[0].line}: {describe_size(planned)} in {where}"
        lines += [Line(), Line(heading, "bold"), *_file_lines(entries, named)]
    if count < len(rows):
        shown = "This is the first" if count == 1 else f"These are the first {count:,}"
        rest = f"{shown} of {len(rows):,}. --top N shows more, and -o plan.md writes all."
        lines += [Line(), *styled_lines(rest)]
    return lines


def _file_lines(entries: list[PlanEntry], named: set[str]) -> Iterator[Line]:
    """Yields each method with its own phrases, and then each phrase that several of them share, with their ranks."""
    ranks: dict[tuple[str, str], tuple[int, ...]] = defaultdict(tuple)
    for entry in entries:
        for label, phrases in (("why", entry.reasons), ("check", entry.checks)):
            for phrase in dict.fromkeys(phrases):
                ranks[label, phrase] += (entry.rank,)
    groups: dict[tuple[int, ...], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (label, phrase), sharing in ranks.items():
        groups[sharing][label].append(phrase)
    for entry in entries:
        words = ", ".join([f"line {entry.line}", *entry.facts])
        yield from styled_lines(f"{entry.name} ({words})", "", " " * 5, f"{entry.rank:3}. ")
        yield from _phrase_lines(groups.pop((entry.rank,), {}), named)
    for sharing, labelled in groups.items():
        *others, last = map(str, sharing)
        yield from styled_lines(f"For {', '.join(others)} and {last}:", "", " " * 5)
        yield from _phrase_lines(labelled, named)


def _phrase_lines(labelled: dict[str, list[str]], named: set[str]) -> Iterator[Line]:
    """Yields the phrases under their labels. A commit's subject is given once, and `named` records those commits."""

    def shortened(commit: re.Match[str]) -> str:
        text = commit[1] if commit[0] in named else commit[0]
        named.add(commit[0])
        return text

    for label, phrases in labelled.items():
        text = "; ".join(_COMMIT_WITH_SUBJECT.sub(shortened, phrase) for phrase in phrases)
        yield from styled_lines(text, "dim", " " * 12, f"     {label + ':':7}")
