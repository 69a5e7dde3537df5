"""Writes a plan as a Markdown checklist, from pieces of finished text that the HTML page joins in the same way.

A plan is `opening`, the headline and a line feed, a `file_section` for each file, and `closing`, with a checksum.
"""

from collections.abc import Iterable

from faultrank.output.markdown import code, escape_markdown
from faultrank.output.terminal import printable
from faultrank.planning.method_ids import MethodId
from faultrank.planning.plan_file import TITLE, id_mark, version_mark
from faultrank.planning.project import Project

RANK = "\x01"  # stands for a method's rank, which depends on the budget. Users' text cannot hold it after `printable`
_HOW_TO_USE = "Tick each method that you have read. `faultrank plan --reviewed` then leaves it out until it changes."


def opening(project: Project) -> str:
    """Returns the text before the headline: the title, the commit, and how to use the plan."""
    source = ""
    if head := project.head:
        source = f"Made from {'' if project.is_commit else 'the working tree at '}commit {head.id[:9]} of {head.date}. "
    return f"{TITLE} for {_text(project.name)}\n{version_mark(project.first_commit)}\n\n{source}{_HOW_TO_USE}\n\n"


def method_entry(place: str, name: str, facts: Iterable[str], why: str, check: str, method: MethodId | None) -> str:
    """Returns a method's box and the lines under it, with RANK where its rank goes.

    `place` is `file:line`. `facts` are phrases on its size and its tests.
    """
    box = f"- [ ] {code(printable(place))} {code(printable(name))} ({', '.join([f'rank {RANK}', *facts])})"
    below = [f"  - {label}: {_text(words)}" for label, words in (("Why", why), ("Check", check)) if words]
    return "".join(f"{line}\n" for line in [f"{box} {id_mark(method)}" if method else box, *below])


def file_heading(file: str, depth: int = 2) -> str:
    """Returns the heading of a file's section, with the empty lines around it."""
    return f"\n{'#' * depth} {code(printable(file))}\n\n"


def file_section(heading: str, totals: str, entries: Iterable[tuple[str, int]]) -> str:
    """Returns a file's section. `totals` is such as "2 methods, 31 lines", and each entry comes with its rank."""
    return f"{heading}{totals}.\n\n" + "".join(entry.replace(RANK, f"{rank:,}") for entry, rank in entries)


def closing(notes: Iterable[str]) -> str:
    """Returns the last section, which has the whole summary."""
    return "\n## The model, and what was measured\n\n" + "".join(f"- {_text(note)}\n" for note in notes)


def _text(words: str) -> str:
    return escape_markdown(printable(words))
