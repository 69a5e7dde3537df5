"""Writes a plan as a Markdown checklist, from pieces of finished text that the HTML page joins in the same way.

A plan is `opening`, the headline and a line feed, a section for each file, and `closing`, with a checksum. A section
is `file_heading`, the file's size and an empty line, and the `entry_text` of each method in line order. With --split,
the sections of each part follow its `part_heading`.
"""

from dataclasses import replace

import pandas as pd

from faultrank.output.markdown import code, escape_markdown, escape_message
from faultrank.output.plan import PlanEntry, by_file, plan_entries
from faultrank.output.plan_summary import describe_parts, describe_size, headline, plan_notes
from faultrank.output.terminal import printable
from faultrank.planning.method_ids import MethodIndex
from faultrank.planning.plan import Plan
from faultrank.planning.plan_file import TITLE, id_mark, version_mark, with_checksum, without_marks
from faultrank.planning.project import Project

RANK = "\x01"  # stands for a method's rank, which depends on the budget. Users' text cannot hold it after `printable`
_HOW_TO_USE = "Tick each method that you have read. `faultrank plan --reviewed` then leaves it out until it changes."


def as_checklist(plan: Plan) -> str:
    """Returns the plan as Markdown, with a box to tick for each method, and with --split a section for each part."""
    parts = [
        f"{part_heading(part, size)}{_file_sections(plan, plan.rows[plan.rows['part'] == part], 3)}"
        for part, size in describe_parts(plan).items()
    ]
    body = "".join(parts) or _file_sections(plan, plan.rows, 2)
    return with_checksum(f"{opening(plan.scope.project)}{as_text(headline(plan))}\n{body}{closing(plan)}")


def _file_sections(plan: Plan, rows: pd.DataFrame, depth: int) -> str:
    sections, sizes = [], {file: describe_size(own) for file, own in rows.groupby("file")}
    for file, entries in by_file(plan_entries(plan.ranking, rows, plan.warns_of_no_tests)).items():
        texts = (
            entry_text(entry, plan.scope.index).replace(RANK, f"{entry.rank:,}")
            for entry in sorted(entries, key=lambda each: each.line)
        )
        sections.append(f"{file_heading(file, depth)}{sizes[file]}.\n\n{''.join(texts)}")
    return "".join(sections)


def opening(project: Project) -> str:
    """Returns the start of a Markdown plan, up to its headline: the title, the commit, and how to use the plan."""
    source = ""
    if head := project.head:
        source = f"Made from {'' if project.is_commit else 'the working tree at '}commit {head.id[:9]} of {head.date}. "
    return f"{TITLE} for {as_text(project.name)}\n{version_mark(project.first_commit)}\n\n{source}{_HOW_TO_USE}\n\n"


def entry_text(entry: PlanEntry, index: MethodIndex) -> str:
    """Returns the Markdown for one planned method: its checkbox, its hidden id from `index`, its reasons and checks.

    The rank is left as the placeholder RANK, for the caller to replace.
    """
    place, facts = _shown(f"{entry.entity.file}:{entry.line}"), ", ".join([f"rank {RANK}", *entry.facts])
    saved = index.id_of(entry.entity)
    lines = [f"- [ ] {code(place)} {code(_shown(entry.name))} ({facts}){f' {id_mark(saved)}' if saved else ''}"]
    for label, phrases in (("Why", entry.reasons), ("Check", entry.checks)):
        lines += [f"  - {label}: {escape_message(_shown('; '.join(phrases)))}"] if phrases else []
    return "".join(f"{line}\n" for line in lines)


def part_heading(part: int | str, size: str) -> str:
    """Returns the Markdown heading of one person's part of a split plan, followed by the text `size`."""
    return f"\n## Part {part}\n\n{size}.\n"


def file_heading(file: str, depth: int = 2) -> str:
    """Returns the Markdown heading of a file's section in a plan, at level `depth`, with empty lines around it."""
    return f"\n{'#' * depth} {code(_shown(file))}\n\n"


def closing(plan: Plan) -> str:
    """Returns the last section of a Markdown plan, which lists the notes of the summary."""
    notes = plan_notes(replace(plan, split=None))  # how many parts there are is plain to see, and depends on the budget
    return "\n## The model, and what was measured\n\n" + "".join(f"- {as_text(note)}\n" for note in notes)


def as_text(words: str) -> str:
    """Escapes text for Markdown, so that it is shown literally. Control characters are escaped too."""
    return escape_markdown(_shown(words))


def _shown(words: str) -> str:
    return without_marks(printable(words))
