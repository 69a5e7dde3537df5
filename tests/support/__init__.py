"""Helpers that several test files share."""

import re
import sys
from pathlib import Path, PurePosixPath

import pytest
from msgspec import msgpack

from extractor.discovery.tree import SourceFile
from extractor.java.bind.class_table import ClassTable
from extractor.java.bind.interpreter import bind
from extractor.java.bind.libraries import Libraries
from extractor.java.lower import lower
from extractor.java.operations import Body
from extractor.linking.linker import link
from extractor.metrics import table

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures"

needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs FIFOs, a shell or a terminal of POSIX")
_REFUSED_IN_NAMES = {"win32": r'[<>:"|?*\\\x00-\x1f\udc80-\udcff]', "darwin": r"[\udc80-\udcff]"}


def java_system(sources):
    """Link Java sources, given as one text or by path, in this process: quicker than through workers."""
    sources = {"A.java": sources} if isinstance(sources, str) else sources
    lowered = {path: lower(text, PurePosixPath(path).stem) for path, text in sources.items()}
    class_table = ClassTable(
        [(path, msgpack.encode(header), True) for path, (header, _) in lowered.items()], Libraries({})
    )
    measured = []
    for path, (_, body) in lowered.items():
        facts = bind(class_table, path, msgpack.decode(msgpack.encode(body), type=Body))
        facts.path = path
        measured.append((SourceFile(path, "java", "production", str(PurePosixPath(path).parent)), facts))
    return link(measured)


def java_rows(sources, level="class"):
    """Each row as a dict, by the name of its class, method, file or module."""
    return {row[level]: row for row in table(java_system(sources), level).to_dict("records")}


def java_sources(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in sorted(folder.rglob("*.java"))}


def skip_refused_names(names):
    refused = _REFUSED_IN_NAMES.get(sys.platform)
    if refused and any(isinstance(name, str) and re.search(refused, name) for name in names):
        pytest.skip("this system refuses such a file name")


def write_tree(folder, files):
    skip_refused_names(files)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder
