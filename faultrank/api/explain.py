"""`faultrank.explain`: defines a metric or a rule, or lists the lines or commits that make up a value."""

from difflib import get_close_matches
from typing import Unpack

import pandas as pd

from extractor.levels import Level
from extractor.metrics import CATALOGUE, Metric
from extractor.metrics.reference import reference_table
from extractor.snapshot.opening import with_history
from faultrank.api.options import AnyPath, TreeOptions, snapshot_of
from faultrank.errors import InputError, input_errors
from faultrank.labels.sources import fault_log
from faultrank.reasons.breakdown import commits_counted_in, find_member, full_name, lines_counted_in
from faultrank.rules.catalogue import catalogue
from faultrank.rules.pages import rule_page
from faultrank.rules.rule import Rule


@input_errors()
def explain(
    metric: str | None = None,
    path: AnyPath | None = None,
    *,
    class_name: str | None = None,
    method: str | None = None,
    file: str | None = None,
    **options: Unpack[TreeOptions],
) -> pd.DataFrame:
    """Returns the definition of `metric`, or of every metric. Given a rule's name, it returns that rule's description.

    With `class_name`, `method` or `file`, it returns what makes up that value in the tree at `path`: the `file`, `line`
    and `what` of each piece of code, or each `commit` for a history metric. The value itself is in `attrs["value"]`.
    """
    reference = reference_table()
    choices: dict[Level, str | None] = {"class": class_name, "method": method, "file": file}
    subjects = [(level, name) for level, name in choices.items() if name]
    if len(subjects) > 1:
        raise InputError("give only one of --class, --method and --file")
    if metric is None:
        if subjects:
            raise InputError("name the metric too, as in: faultrank explain CBO PATH --class NAME")
        return reference
    if rule := catalogue().get(metric.lower()):
        if subjects or path is not None:
            raise InputError(f"{rule.name} is a rule, not a metric: give its name alone to read about it")
        return _describe_rule(rule)
    chosen = CATALOGUE[_catalogue_name(metric, reference)]
    if not subjects:
        if path is not None:
            raise InputError(
                "PATH was given with nothing to explain in it: name the class with --class, or give --method "
                "or --file; leave out PATH to read the definition"
            )
        return reference[reference["metric"] == chosen.name].reset_index(drop=True)
    ((level, name),) = subjects
    _check_level(chosen, level)
    with snapshot_of(path or ".", options) as snapshot:
        snapshot = with_history(snapshot) if chosen.needs_history else snapshot
        member = find_member(snapshot, level, name)
        notes = [*snapshot.system.notes, *snapshot.history_notes]
        if chosen.needs_history:
            log = fault_log(snapshot)
            found = commits_counted_in(snapshot, log, member.entity, chosen)
            notes += log.unconfirmed_notes if chosen.events == "fixes" else []
        else:
            found = lines_counted_in(snapshot, member, chosen)
    title = f"{chosen.name} of {full_name(member.entity)} is {found.value:.10g}"
    found.items.attrs = {"value": found.value, "title": title, "notes": notes}
    return found.items


def _describe_rule(rule: type[Rule]) -> pd.DataFrame:
    """Returns one row on the rule. Its whole page, with the examples, is in `attrs["page"]` as Markdown."""
    row = {"rule": rule.name, "title": rule.title, "command": rule.command, "severity": rule.severity}
    table = pd.DataFrame([row | {"explanation": rule.explanation()}])
    table.attrs["page"] = rule_page(rule)
    return table


def _check_level(metric: Metric, level: Level) -> None:
    if level not in metric.levels:
        summed = f"Sum{metric.name}"
        other = f": try {summed}" if summed in CATALOGUE else f"; leave out --{level} to read its definition"
        raise InputError(f"{metric.name} is not a metric of a {level}'s code{other}")
    if level == "file" and not metric.needs_history:
        raise InputError(
            f"the lines behind {metric.name} are listed for a class or method, not for a file: give --class or --method"
        )


def _catalogue_name(metric: str, reference: pd.DataFrame) -> str:
    """Returns the catalogue's name for a metric, given its name or the label that a ranking's reasons use."""
    known: dict[str, str] = {}
    for column in ("metric", "label"):
        for words, name in zip(reference[column], reference["metric"], strict=True):
            known.setdefault(words.lower(), name)
    if metric.lower() in known:
        return known[metric.lower()]
    known |= {name: name for name in catalogue()}
    similar = [words for words in known if metric.lower() in words.split()] or get_close_matches(metric.lower(), known)
    close = list(dict.fromkeys(known[words] for words in similar[:3]))
    hint = f"did you mean {' or '.join(close)}?" if close else "`faultrank explain` lists the metrics and the rules"
    raise InputError(f"there is no metric or rule {metric}: {hint}")
