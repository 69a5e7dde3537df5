"""Builds the parts of a SARIF 2.1.0 log for any rule and any finding."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import quote

from extractor.discovery.git import GitError, git
from faultrank.output.findings import describe_finding
from faultrank.output.terminal import printable
from faultrank.rules.rule import Finding, Rule

Json = dict[str, Any]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ROOT = "%SRCROOT%"
_FINGERPRINT = "ruleAndEntity/v1"  # raise the version whenever the same finding would get another fingerprint


def sarif_log(rules: Sequence[type[Rule]], results: list[Json], notes: list[str], **contents: Any) -> str:
    """Returns the text of a SARIF file with one run. `contents` are more properties of that run."""
    positions = {rule.name: position for position, rule in enumerate(rules)}
    notifications = [{"level": "note", "message": _message(note)} for note in notes]
    run = {
        "tool": {"driver": {"name": "faultrank", "version": version("faultrank"), "rules": list(map(_rule, rules))}},
        "originalUriBaseIds": {_ROOT: {"description": {"text": "The top of the repository."}}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",  # required, though no result has a column
        "results": [result | {"ruleIndex": positions[result["ruleId"]]} for result in results],
        **contents,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1, allow_nan=False) + "\n"


def sarif_result(finding: Finding, fingerprint: str, subject: str, location: Json, prefix: str) -> Json:
    """Returns a finding as a SARIF result, whose message starts with the words of `subject`.

    `prefix` is the path from the top of the repository to the tree.
    """
    result = {
        "ruleId": finding.rule.name,
        "level": finding.rule.severity,
        "message": _message(f"{subject} {describe_finding(finding)}."),
        "locations": [location],
        "partialFingerprints": {_FINGERPRINT: fingerprint},
    }
    related = [
        {"id": number, **line_location(prefix, place.file, place.line), "message": _message(place.what)}
        for number, place in enumerate(finding.related, 1)
    ]
    return result | ({"relatedLocations": related} if related else {})


def line_location(prefix: str, file: str, line: int) -> Json:
    """Returns the SARIF location of one line of a file. `prefix` is the tree's path in its repository."""
    return {"physicalLocation": {"artifactLocation": file_location(prefix, file), "region": {"startLine": line}}}


def file_location(prefix: str, file: str) -> Json:
    """Returns the SARIF location of a file. `prefix` is the path from the top of the repository to the tree."""
    # A table from another tool may have absolute paths.
    if PureWindowsPath(file).is_absolute() and not prefix:
        return {"uri": PureWindowsPath(file).as_uri()}
    uri = quote(os.fsencode(prefix + file))
    return {"uri": f"file://{uri}"} if uri.startswith("/") else {"uri": uri, "uriBaseId": _ROOT}


def path_prefix(folder: Path) -> str:
    """Returns the path to the folder from the top of its repository, or from the current folder if it is in none.

    It ends in "/", or is "" for the top itself or for a folder outside both.
    """
    with suppress(GitError):
        return os.fsdecode(git(folder, "rev-parse", "--show-prefix")).removesuffix("\n")
    here = Path.cwd()
    return "".join(f"{part}/" for part in folder.relative_to(here).parts) if folder.is_relative_to(here) else ""


def _rule(rule: type[Rule]) -> Json:
    paragraphs = [" ".join(paragraph.split()) for paragraph in rule.explanation().split("\n\n")]
    explanation = "\n\n".join(paragraphs)
    return {
        "id": rule.name,
        "name": rule.name.title().replace("-", ""),
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": paragraphs[0]},
        "help": {"text": explanation, "markdown": explanation},
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": ["maintainability"]},
    }


def _message(text: str) -> Json:
    """Returns a SARIF message. Brackets are escaped as they would make a link, and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)))}
