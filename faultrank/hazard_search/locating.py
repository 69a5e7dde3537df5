"""Joins a finding from a worker to the method or class that it is in, and weighs how risky that place is."""

from typing import NamedTuple

from msgspec.structs import replace

from extractor.entities import class_entity, method_entity
from extractor.identity import key_suffix
from extractor.linking.system import File
from faultrank.rules.rule import Finding

# A method or a file of this many statements counts as half as risky as the largest.
_LARGE_METHOD, _LARGE_FILE = 20, 200


class Located(NamedTuple):
    """A finding whose method or class has been looked up, and the weight by which it is sorted."""

    finding: Finding
    weight: float


def locate(finding: Finding, file: File) -> Located:
    """Looks up the measured method that a hazard is in, or else its class, and returns the finding with that entity.

    It also gives the finding a weight to sort by: its confidence times a factor from 1 to 2, which grows with the size
    of its method and its file. Size is the best sign of risk that needs no history.
    """
    given = finding.entity
    owner = (given.parent or given).stable_name
    if owner + key_suffix(given.file) in file.known:  # where Java was not bound, every key names its file
        owner += key_suffix(given.file)
    same = [each for each in file.functions if (each.facts.owner, each.facts.member) == (owner, given.stable_name)]
    if given.level == "method" and same:
        function = min(same, key=lambda each: abs(each.facts.line - given.line))
        entity, method_size = method_entity(function), function.code.statements
    else:
        entity, method_size = replace(class_entity(file.known.get(owner), file), file=given.file), 0
    file_size = sum(region.code.statements for region in file.regions)
    risk = (method_size / (method_size + _LARGE_METHOD) + file_size / (file_size + _LARGE_FILE)) / 2
    return Located(replace(finding, entity=entity), finding.confidence * (1 + risk))
