"""Writes the summary that `rank` and `plan` print without --verbose: what was measured, warnings, and the trust."""

from collections.abc import Iterable, Sequence

from extractor.names import counted
from faultrank.output.trust import short_trust
from faultrank.output.wording import outdated_model_notes
from faultrank.ranking.ranking import Ranking, TreeSummary

MOST_WORDS = 120
_POINTER = "Pass --verbose for details."


def short_summary(ranking: Ranking, warnings: Iterable[str] = (), results: Sequence[str] = ()) -> list[str]:
    """Returns a ranking's summary, cut to about MOST_WORDS words, with a command's own `warnings` and final `results`.

    Every note counts as a warning unless it is marked as a detail. If there is no room for them all, they are cut to
    their first sentences, and then the last ones are only counted.
    """
    notes, model = ranking.notes, ranking.model
    # The last notes on measuring are about what the user asked for, such as coverage, so they matter most.
    size, measuring = notes.measuring[:1], notes.measuring[:0:-1]
    described = (model.description or model.algorithm).partition(", since ")[0]
    name = "fitted to this repository" if ranking.choice.is_adapted else described
    ending = [f"Model: {name}.", *([f"Trust: {short_trust(ranking)}"] if ranking.tree else []), *results]
    missing = [*ranking.tree.gaps, *_parse_warnings(ranking.tree)] if ranking.tree else []
    ordered = [*warnings, *outdated_model_notes(ranking), *notes.labels, *missing, *notes.scores]
    whole = [note for note in dict.fromkeys([*ordered, *measuring]) if note not in notes.details]
    return [*size, *_fitted(whole, MOST_WORDS - _words([*size, *ending])), *ending]


def _fitted(warnings: list[str], room: int) -> list[str]:
    """Returns as much of the warnings as fits in `room` words, with a last line that says where the rest is."""
    shown = list(map(_first_sentence, warnings))
    if _words([*shown, _POINTER]) > room:
        while shown and _words([*shown, _more(1)]) > room:
            shown.pop()
        return [*shown, _more(len(warnings) - len(shown))] if warnings else []
    for position, warning in enumerate(warnings):
        if _words([*shown, _POINTER, warning]) - _words([shown[position]]) <= room:
            shown[position] = warning
    return [*shown, _POINTER]


def _more(count: int) -> str:
    return f"Pass --verbose for {counted(count, 'more warning')}."


def _parse_warnings(tree: TreeSummary) -> list[str]:
    """Returns a note for the files that failed to parse and one for those parsed in part. Each names one file."""
    notes = []
    for state, heading in (("failed", "Not measured"), ("partial", "Measured in part")):
        if files := [each for each in tree.not_fully_parsed if each.parse == state]:
            others = f", and {counted(len(files) - 1, 'more file')}" if files[1:] else ""
            notes.append(f"{heading}: {files[0].path} ({files[0].problem}){others}.")
    return notes


def _first_sentence(note: str) -> str:
    first, stop, _ = note.partition(". ")
    return first + stop.rstrip()


def _words(notes: Iterable[str]) -> int:
    return sum(len(note.split()) for note in notes)
