"""Finds the original report that a duplicate refers to."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from predictor.tables.sheets import fold
from predictor.trackers.report import Report, id_key
from predictor.trackers.suggest import may_be_a_bug
from predictor.trackers.vocabulary import Vocabulary, words_for_duplicate

_IN_ENGLISH = r"(?:dup(?:licate|e)?(?:s| of)|same as)\W+(?:bug |issue )?(?:[\w./-]*#)?((?:\w+-)?\d+)\b"
_KEY_OR_NUMBER = r"(?-i:(?<![A-Z])([A-Z][A-Z0-9_]+-\d+))|(?<![A-Za-z0-9])#(\d+)"


def is_link_column(name: str) -> bool:
    """Returns whether a column holds Jira's links to duplicates, such as "Outward issue link (Duplicate)"."""
    link_type = re.search(r"[(\uff08]([^()]+)[)\uff09]$", name)
    return bool(link_type and link_type[1].lower() in words_for_duplicate())


def original_in_relations(relations: Iterable[str], vocabulary: Vocabulary) -> str:
    """Returns the original report's number from a Redmine relation such as "Is duplicate of #12", or ""."""
    parts = (relation.rpartition("#") for relation in relations)
    return next((number for words, _, number in parts if fold(words) in vocabulary.links), "")


def originals_in_links(report_id: str, links: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Returns the reports that this one duplicates, from the name and the cell of each of Jira's link columns.

    The words for a link's direction are known only in English. In other languages, the older report is the original.
    """
    project, _, number = report_id.rpartition("-")
    originals = []
    for name, cell in links:
        for key in re.findall(r"\w+-\d+", cell):
            other_project, _, other_number = key.rpartition("-")
            is_older = other_project == project and number.isdecimal() and int(other_number) < int(number)
            if fold(name).startswith("outward") or (is_older and not fold(name).startswith("inward")):
                originals.append(key)
    return tuple(originals)


def original_in_text(text: str) -> str:
    """Returns the original report's id from text such as "Same as SHOP-12" or "Doublon de #12", or ""."""
    for pattern in _phrases():
        if match := pattern.search(text):
            return next(filter(None, match.groups()))
    return ""


def with_linked_originals(reports: Sequence[Report]) -> list[Report]:
    """Returns the reports with `duplicate_of` filled in for each duplicate whose tracker links show one original.

    For a report that is resolved as a duplicate, the direction of a link is ignored. A bug with another resolution
    becomes a duplicate only of a bug in the export, so that its fixes still count.
    """
    duplicates = {id_key(report.id) for report in reports if "duplicate" in report.marks}

    def completed(report: Report) -> Report:
        originals = {key for key in report.linked if id_key(key) not in duplicates} or set(report.linked)
        is_clear = len(originals) == 1 and not report.duplicate_of
        return replace(report, duplicate_of=originals.pop()) if is_clear else report

    by_id = {id_key(report.id): completed(report) for report in reports}
    for key, report in by_id.items():
        originals = [by_id[each] for each in map(id_key, report.linked_originals) if each in by_id and each != key]
        if not report.verdict and may_be_a_bug(report) and (bugs := [each for each in originals if _is_bug(each)]):
            marks = {**report.marks, "duplicate": f"duplicate of {bugs[0].id}"}
            by_id[key] = replace(report, marks=marks, duplicate_of=bugs[0].id)
    return list(by_id.values())


def _is_bug(report: Report) -> bool:
    return may_be_a_bug(report) and not report.unknown_type


@cache
def _phrases() -> list[re.Pattern[str]]:
    words = "|".join(map(re.escape, sorted(words_for_duplicate())))
    translated = rf"(?<![a-z])(?:{words})(?! by\b)[^\d\n.]{{0,12}}?(?:{_KEY_OR_NUMBER})"
    id_first = rf"(?:{_KEY_OR_NUMBER}) ?[^\x00-\x7f]? ?(?:重複|重复|중복)"  # as in Japanese, Chinese and Korean
    return [re.compile(pattern, re.IGNORECASE) for pattern in (_IN_ENGLISH, translated, id_first)]
