"""A summary of a revision for comparing it with another. It can be cached, so the revision is measured only once."""

from collections.abc import Collection

from msgspec import Struct

from extractor.discovery.text import Location, RefusedFileError, read_bytes
from extractor.discovery.tree import SourceFile, Tree
from extractor.entities import Entity, class_entity, members
from extractor.facts import Api, Code, Line, Mark, ParseState
from extractor.linking.system import Class, File, Function, System
from extractor.metrics import flow
from extractor.metrics.wrappers import apis_called
from extractor.running.digests import digest


class Method(Struct, array_like=True, gc=False):
    """The name, position, complexity and locks of one method, as needed to compare revisions."""

    row: int  # its position among the methods to rank, of the files that were outlined
    owner: int  # an index into `Outline.owners`
    name: str
    member: str  # the name with the parameter types
    line: int
    span: tuple[int, int]
    complexity: int  # cyclomatic
    lock_lines: list[int]  # where it takes or releases a lock
    in_anonymous_class: bool
    stable_name: str
    digest: str


class Outline(Struct, array_like=True, gc=False):
    """A summary of one file for comparing revisions: its classes and methods, without their code."""

    source: SourceFile
    lines: int  # the number of lines of code
    parse: ParseState
    problem: str  # why `parse` is not "ok"
    classes: list[Entity]  # the named classes that it defines
    owners: list[Entity] = []  # the classes of its methods; in C++ they may be in other files
    methods: list[Method] = []
    rows: list[int] = []  # the row of each method, or the file's single row if it did not parse

    def entity(self, method: Method) -> Entity:
        """Returns the Entity that identifies one of this file's methods."""
        path, module, owner = self.source.path, self.source.module, self.owners[method.owner]
        return Entity(
            "method", path, method.name, method.line, method.span, owner, method.stable_name, method.digest, module
        )


class Inventory(Struct):
    """The digest and outline of each source file of a commit, with which a later tree can be compared."""

    commit: str
    digests: dict[str, bytes]  # of every source file, measured or not
    outlines: dict[str, Outline]  # of those that were measured


def source_digests(tree: Tree) -> dict[str, bytes]:
    """Returns a digest of the content of each source file, measured or not. CRLF and LF give the same digest.

    A file that cannot be read has an empty digest.
    """
    return {file.path: _digest(tree.location(file.path)) for file in (*tree.files, *tree.left_out)}


def _digest(file: Location) -> bytes:
    try:
        data = read_bytes(file)
    except RefusedFileError:
        return b""
    return digest(data.replace(b"\r\n", b"\n") if b"\r" in data else data)  # the test is much quicker


def outlines_of(system: System, paths: Collection[str] | None = None) -> dict[str, Outline]:
    """Returns a summary of the classes and methods of each of these files, by path.

    With no `paths`, it returns those of all files.
    """
    files = [file for file in system.files if paths is None or file.source.path in paths]
    outlines = {file.source.path: _outline(file) for file in files}
    owners: dict[tuple[File, Class | None], int] = {}
    for row, (entity, file, code) in enumerate(members(System(files, []), "method", ranked=True)):
        outline = outlines[entity.file]
        outline.rows.append(row)
        if not isinstance(code, Function):
            continue
        owner = owners.setdefault((file, code.owner), len(outline.owners))
        if owner == len(outline.owners):
            outline.owners.append(class_entity(code.owner, file))
        facts, lock_lines = code.facts, _lock_lines(code.code)
        if facts.is_synchronized and file.source.language == "java":  # in C++ its scoped lock is listed already
            lock_lines.append(facts.line)
        is_anonymous = bool(code.owner and code.owner.facts.is_anonymous)
        complexity = flow.cyclomatic(facts.flow)
        outline.methods.append(
            Method(
                row,
                owner,
                facts.name,
                facts.member,
                facts.line,
                entity.span,
                complexity,
                lock_lines,
                is_anonymous,
                facts.stable_name,
                facts.digest,
            )
        )
    return outlines


def unparsed_outline(source: SourceFile, problem: str) -> Outline:
    """Returns the outline of a file whose classes and methods are not known."""
    return Outline(source, 0, "failed", problem, [])


def _outline(file: File) -> Outline:
    lines = sum(bits & Line.CODE for bits in file.facts.lines or b"")
    classes = [class_entity(each, file) for each in file.classes if not each.facts.is_anonymous]
    return Outline(file.source, lines, file.facts.parse, file.facts.problem, classes)


def _lock_lines(code: Code) -> list[int]:
    blocks = [line for mark, line in code.marks if mark is Mark.SYNCHRONIZED_BLOCK]
    return blocks + [line for use in code.uses if apis_called(use) & Api.LOCK for line in use.lines]
