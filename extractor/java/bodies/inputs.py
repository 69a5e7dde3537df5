"""Says what each unit is built from, and builds it."""

from dataclasses import dataclass, field
from functools import lru_cache

from msgspec import json

from extractor.bodies.unit import Unit
from extractor.discovery.text import RefusedFileError, decode, read_bytes
from extractor.discovery.tree import Tree
from extractor.facts import FileFacts, FileHeader, UseKind
from extractor.java.bind.class_table import ClassTable
from extractor.java.bind.libraries import Libraries
from extractor.java.bodies.annotations import NAMING_A_LOCK
from extractor.java.bodies.classes import build_classes
from extractor.java.bodies.tracing import TracedFile
from extractor.java.frontend import content_key, stem_of
from extractor.linking.system import System
from extractor.running.digests import digest
from extractor.running.run import Run


@dataclass(frozen=True)
class _Project:
    """What all inputs share. Copies that reach a worker compare equal, so it builds one class table."""

    key: bytes
    root: str
    headers: dict[str, FileHeader] = field(compare=False, repr=False)


@dataclass(frozen=True)
class UnitInput:
    """What a worker needs to parse one Java file for the hazard rules.

    All inputs share one project, so pickle them together and not one by one.
    """

    files: tuple[str]
    key: bytes  # covers all that the unit depends on
    is_parsed_in_full: bool
    project: _Project


def unit_inputs(tree: Tree, system: System, run: Run) -> list[UnitInput]:
    """Returns an input for each measured Java file that has code to run."""
    headers = system.java_headers
    declarations = digest(*[part for path, header in headers.items() for part in (path, header.encoded)])
    state = json.encode([(header.content_key, header.is_measured) for header in headers.values()])
    project = _Project(digest(declarations, state), str(tree.root), headers)
    inputs = []
    for file in system.files:
        facts, path = file.facts, file.source.path
        if path in headers and _has_code(facts):
            # The binding key follows the names in the code, and not those in an annotation's string.
            key = digest(path, headers[path].binding_key, declarations if _names_a_lock_in_text(facts) else b"")
            inputs.append(UnitInput((path,), key, facts.parse == "ok", project))
    return inputs


def build_unit(source: UnitInput) -> Unit:
    """Parses one Java file into the classes, fields and method bodies that the hazard rules look at.

    Raises RefusedFileError if the file has been edited since it was measured.
    """
    (path,), project = source.files, source.project
    content = read_bytes(f"{project.root}/{path}")
    if content_key(path, content) != project.headers[path].content_key:
        raise RefusedFileError("it was edited during the run")
    file = TracedFile(_class_table(project), path, decode(content), stem_of(path))
    return Unit("java", source.files, build_classes(file, source.is_parsed_in_full))


@lru_cache(maxsize=1)
def _class_table(project: _Project) -> ClassTable:
    headers = ((path, header.encoded, header.is_measured) for path, header in project.headers.items())
    return ClassTable(headers, Libraries({}))


def _has_code(facts: FileFacts) -> bool:
    """Returns whether a file has a method body, a field or an initializer. Most interfaces have none."""
    return any(each.has_body for each in facts.functions) or any(
        each.fields or each.code.statements or any(use.kind is UseKind.CALL for use in each.code.uses)
        for each in facts.classes
    )


def _names_a_lock_in_text(facts: FileFacts) -> bool:
    tokens = "\0".join([each.code.operands for part in (facts.classes, facts.functions) for each in part])
    return any(name in tokens for name in NAMING_A_LOCK)
