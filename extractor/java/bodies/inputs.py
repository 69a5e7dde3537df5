"""Says what each unit is built from, and builds it."""

from dataclasses import dataclass, field
from functools import lru_cache

from extractor.bodies.unit import Unit
from extractor.discovery.text import Location, RefusedFileError, decode, read_bytes
from extractor.discovery.tree import Tree
from extractor.facts import FileFacts
from extractor.java.bind.class_table import ClassTable
from extractor.java.bind.libraries import Libraries
from extractor.java.bodies.annotations import NAMING_A_LOCK
from extractor.java.bodies.classes import build_classes
from extractor.java.bodies.tracing import TracedFile
from extractor.java.frontend import Headers, all_headers, class_table_of, content_key, stem_of
from extractor.java.invalidation import facts_mention_any
from extractor.java.run_record import RunRecord
from extractor.linking.system import System
from extractor.running.digests import digest
from extractor.running.run import Run


@dataclass(frozen=True)
class _Project:
    """What all inputs share. Copies that reach a worker compare equal, so it builds one class table."""

    key: bytes
    headers: Headers = field(compare=False, repr=False)


@dataclass(frozen=True)
class UnitInput:
    """What a worker needs to parse one Java file for the hazard rules.

    All inputs share one project, so pickle them together and not one by one.
    """

    files: tuple[str]
    location: Location
    key: bytes  # covers all that the unit depends on
    is_parsed_in_full: bool
    project: _Project


def unit_inputs(tree: Tree, system: System, run: Run) -> list[UnitInput]:
    """Returns what a worker needs to parse each measured Java file that has code to run, for the hazard rules.

    The names in `system` need not be resolved.
    """
    files = [file for file in system.files if file.source.language == "java"]
    parsed = [file.source for file in files if file.source.path in system.details["java"]]
    headers = all_headers(tree, parsed, run, system.details["java"])
    record = RunRecord("java units", headers, tree, run)
    project = _Project(record.key, headers)
    declarations = digest(*[part for path, header in headers.items() for part in (path, header.encoded)])
    inputs, states = [], {}
    for file in files:
        facts, path = file.facts, file.source.path
        if path in headers and _has_code(facts):
            # A unit is keyed by the state of all files at the last run that found a change within its reach.
            is_same = path in record.earlier and not facts_mention_any(facts, record.changed_names)
            states[path] = record.earlier[path] if is_same else record.key
            # That follows the names in the code, and not those in an annotation's string.
            key = digest(path, states[path], declarations if _names_a_lock_in_text(facts) else b"")
            inputs.append(UnitInput((path,), tree.location(path), key, facts.parse == "ok", project))
    record.save(states)
    return inputs


def build_unit(source: UnitInput) -> Unit:
    """Parses one Java file into the classes, fields and method bodies that the hazard rules look at.

    Raises RefusedFileError if the file has been edited since it was measured.
    """
    (path,), project = source.files, source.project
    content = read_bytes(source.location)
    if content_key(path, content) != project.headers[path].content_key:
        raise RefusedFileError("it was edited during the run")
    file = TracedFile(_class_table(project), path, decode(content), stem_of(path))
    return Unit("java", source.files, build_classes(file, source.is_parsed_in_full))


@lru_cache(maxsize=1)
def _class_table(project: _Project) -> ClassTable:
    return class_table_of(project.headers, Libraries({}))


def _has_code(facts: FileFacts) -> bool:
    """Returns whether a file has a method body, a field or an initializer. Most interfaces have none."""
    return any(each.has_body for each in facts.functions) or any(
        each.fields or each.code.statements for each in facts.classes
    )


def _names_a_lock_in_text(facts: FileFacts) -> bool:
    tokens = "\0".join([each.code.operands for part in (facts.classes, facts.functions) for each in part])
    return any(name in tokens for name in NAMING_A_LOCK)
