"""Writes the summary of what was measured, and what could not be."""

from collections import Counter
from collections.abc import Iterator

from extractor.facts import Line, UseKind
from extractor.linking.system import System
from extractor.metrics.lines import count_lines
from extractor.names import counted

_FILES_NAMED = 10


def summarise(system: System, *, is_bound: bool) -> Iterator[str]:
    """Yields summary lines: the size of the tree, how its calls were bound, and the files that failed to parse."""
    lines = sum(count_lines(file.facts.lines or b"", Line.CODE) for file in system.files)
    failed = sum(file.facts.parse == "failed" for file in system.files)
    files = (f"{len(system.files) - failed:,} of " if failed else "") + counted(len(system.files), "file")
    yield f"Measured {files}, {counted(len(system.classes), 'class')} and {counted(lines, 'line')} of code."
    calls = _calls_by_target(system) if is_bound else Counter()
    if total := calls.total():
        shares = (calls[target] / total for target in ("system", "library", "unbound"))
        yield "Of {}, {:.1%} go to methods in this tree, {:.1%} to libraries; {:.1%} could not be resolved.".format(
            counted(total, "call"), *shares
        )
    for state, heading in (("failed", "Not measured"), ("partial", "Measured in part")):
        troubled = [file.facts for file in system.files if file.facts.parse == state]
        for facts in troubled[:_FILES_NAMED]:
            yield f"{heading}: {facts.path}: {facts.problem}"
        if rest := troubled[_FILES_NAMED:]:
            yield f"{heading}: {len(rest):,} more; the `problem` column of `metrics --level file` names them all."


def _calls_by_target(system: System) -> Counter[str]:
    free = {each.facts.member for file in system.files for each in file.functions if not each.facts.owner}
    inside = outside = unbound = 0
    call = UseKind.CALL
    for file in system.files:
        for use in [use for region in file.regions for use in region.code.uses if use.kind is call]:
            if not use.bound:
                unbound += len(use.lines)
            elif use.owner in file.known or (not use.owner and use.member in free):
                inside += len(use.lines)
            else:
                outside += len(use.lines)
    return Counter(system=inside, library=outside, unbound=unbound)
