"""What a metric means, and what a class's value is made of."""

from difflib import get_close_matches
from typing import Unpack

import pandas as pd

from extractor.linking.system import Class, System
from extractor.metrics import CATALOGUE, Metric, Needs
from extractor.metrics.evidence import evidence_for
from extractor.metrics.metric import Evidence
from extractor.metrics.reference import reference_table
from extractor.metrics.scope import of_class
from extractor.names import simple_name
from faultrank.api.options import AnyPath, TreeOptions, snapshot_of
from faultrank.errors import InputError, input_errors


@input_errors()
def explain(
    metric: str | None = None,
    path: AnyPath | None = None,
    *,
    class_name: str | None = None,
    **options: Unpack[TreeOptions],
) -> pd.DataFrame:
    """The definition of `metric`, or of every metric.

    With `class_name`, the `file`, `line` and `what` of each thing that makes up that class's value in the tree at
    `path`; the value itself is in `attrs["value"]`.
    """
    reference = reference_table()
    if metric is None:
        if class_name:
            raise InputError("name the metric too, as in: faultrank explain CBO PATH --class NAME")
        return reference
    name = _spelled(metric, reference)
    if class_name is None:
        if path is not None:
            raise InputError("name the class with --class, or leave out PATH to read the definition")
        return reference[reference["metric"] == name].reset_index(drop=True)
    if CATALOGUE[name].needs_history or "class" not in CATALOGUE[name].levels:
        other = f": try Sum{name}" if f"Sum{name}" in CATALOGUE else "; leave out --class to read its definition"
        raise InputError(f"{name} is not a metric of a class's code{other}")
    with snapshot_of(path or ".", options) as snapshot:
        system = snapshot.system
    return _itemised(system, _find_class(system, class_name), CATALOGUE[name])


def _spelled(metric: str, reference: pd.DataFrame) -> str:
    """By its name, or by the label that a ranking's reasons give it."""
    known: dict[str, str] = {}
    for column in ("metric", "label"):
        for words, name in zip(reference[column], reference["metric"], strict=True):
            known.setdefault(words.lower(), name)
    if metric.lower() in known:
        return known[metric.lower()]
    similar = [words for words in known if metric.lower() in words.split()] or get_close_matches(metric.lower(), known)
    close = list(dict.fromkeys(known[words] for words in similar[:3]))
    hint = f"did you mean {' or '.join(close)}?" if close else "`faultrank explain` lists them"
    raise InputError(f"there is no metric {metric}: {hint}")


def _find_class(system: System, name: str) -> Class:
    """By its full name, by the end of it, or as FILE:NAME or FILE:LINE where two classes share a name."""

    def spellings(each: Class) -> tuple[str, ...]:
        path = each.file.source.path
        return each.facts.name, f"{path}:{each.facts.name}", f"{path}:{each.facts.line}"

    classes = system.classes
    found = [each for each in classes if name in spellings(each)]
    found = found or [each for each in classes if each.facts.name.endswith((f".{name}", f"::{name}"))]
    if len(found) == 1:
        return found[0]
    if found:
        choices = max(zip(*map(spellings, found), strict=True), key=lambda names: len(set(names)))
        raise InputError(f"{len(found)} classes are called {name}: pass one of {', '.join(choices[:5])}")
    last_parts = {simple_name(each.facts.name) for each in classes}
    close = get_close_matches(name, last_parts)
    hint = f"did you mean {' or '.join(close)}?" if close else "if it is test or generated code, add --all"
    raise InputError(f"no measured class is called {name}: {hint}")


def _itemised(system: System, subject: Class, metric: Metric) -> pd.DataFrame:
    scope = of_class(system, subject)
    if metric.needs is Needs.LINKS and not scope.is_linked:
        raise InputError(f"{subject.facts.name} is compiled only with other settings, so has no {metric.name}: try -D")
    value = metric.compute(scope)
    table = pd.DataFrame(evidence_for(metric, scope), columns=list(Evidence._fields))
    table.attrs = {
        "value": value,
        "title": f"{metric.name} of {subject.facts.name} is {value:.10g}",
        "notes": system.notes,
    }
    return table
