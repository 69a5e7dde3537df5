"""Opening a folder, a file or a commit as a Tree of source files to measure."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import gettempdir

import grammars
from extractor.discovery import mybatis
from extractor.discovery.commit_copy import CommitCopy, is_bare, resolve_commit
from extractor.discovery.config import merge_config_file
from extractor.discovery.listing import Listing, clashing_names, find_sources, list_folder
from extractor.discovery.modules import UNMAPPED_MODULE, module_namer
from extractor.discovery.overrides import RoleOverrides
from extractor.discovery.patterns import user_globs
from extractor.discovery.reading import read_head
from extractor.discovery.roles import language_of, role_of
from extractor.discovery.scratch import scratch_folder
from extractor.discovery.tree import Settings, SourceFile, Tree
from extractor.errors import NoSourceError, SourceError
from extractor.names import first_few

_NAMES_IN_A_NOTE = 3
_REASONS = {"test": "test or example"}


@contextmanager
def open_tree(path: Path, rev: str | None, settings: Settings, *, reads_tests: bool = True) -> Iterator[Tree]:
    """Finds the source files at `path`, a folder or one file, and yields them as a Tree.

    If `rev` is given, they are read from a temporary copy of that commit, which is deleted after the block. A bare
    repository is read at HEAD. Raises a SourceError if the path or the commit cannot be used.

    Without `reads_tests`, the copy may lack the tests that are left out, which are often half of the files.
    """
    folder, single = _locate(path)
    if rev is None and is_bare(folder):
        rev = "HEAD"
    if rev is None:
        tree = Tree(folder, folder, None, [], [], merge_config_file(folder, settings), [])
        yield _select(tree, _list_siblings(folder) if single else list_folder(folder), single, str(path))
        return
    commit, label = resolve_commit(folder, rev), f"{path} at {rev}"
    with ExitStack() as stack:
        try:
            copy = CommitCopy(folder, commit, Path(stack.enter_context(scratch_folder())).resolve(), stack)
            listing, settings = _copy_commit(copy, settings, reads_tests or settings.all)
            unselected = Tree(folder, copy.root, commit, [], [], settings, [], held=copy.held)
            tree = _select(unselected, listing, single, label)
            if copy.skipped - {file.path for file in tree.left_out if file.role == "test"}:  # the tree says otherwise
                copy.copy_files(copy.skipped)
                tree = _select(unselected, listing, single, label)
        except OSError as error:
            raise SourceError(
                f"cannot copy {rev} to {gettempdir()}: {error.strerror}; free some space or set TMPDIR"
            ) from error
        yield tree


def _locate(path: Path) -> tuple[Path, str | None]:
    """Returns the real folder, and the file's name if `path` is a single file."""
    try:
        real = Path(os.path.realpath(path, strict=True))
        if real.is_dir():
            os.scandir(real).close()
            return real, None
    except FileNotFoundError as error:
        raise SourceError(f"{path} does not exist; pass a folder of Java or C++ source") from error
    except OSError as error:
        raise SourceError(f"{path} cannot be read: {error.strerror}") from error
    if not language_of(real.name):
        raise SourceError(f"{path} is not a Java, C++ or C source file; pass one, or a folder")
    return real.parent, real.name


def _list_siblings(folder: Path) -> Listing:
    """Lists only the files directly in the folder, which is all that measuring a single file needs."""
    return Listing({file.name for file in folder.iterdir() if not file.is_symlink() and not file.is_dir()})


def _copy_commit(copy: CommitCopy, given: Settings, with_tests: bool) -> tuple[Listing, Settings]:
    listing, root = copy.copy_source(with_java_tests=with_tests), copy.root
    settings = merge_config_file(
        root, replace(given, include_dirs=tuple(map(copy.folder_at_commit, given.include_dirs)))
    )
    for file in (Path(settings.modules), settings.compile_commands):
        if file and file.is_relative_to(root):
            copy.copy_files([file.relative_to(root).as_posix()])
    commands = settings.compile_commands
    if commands and commands.is_relative_to(root) and not commands.exists():  # a build's output is in no commit
        settings = replace(settings, compile_commands=None)
    return listing, settings


def _select(tree: Tree, listing: Listing, single: str | None, label: str) -> Tree:
    settings = tree.settings
    paths, outward = find_sources(tree.root, listing)
    clashing = clashing_names(tree.root, paths)
    paths = [path for path in paths if path not in clashing]
    overrides = RoleOverrides(tree.root, listing, settings.roles)
    module_of = module_namer(settings.modules, tree.root, listing.files)
    excluded = user_globs(settings.exclude)
    files: list[SourceFile] = []
    left_out: list[SourceFile] = []
    reasons: Counter[str] = Counter()
    guesses = {path: role_of(path, read_head(tree.location(path))) for path in paths}
    records = mybatis.record_class_paths(path for path in paths if guesses[path] == "generated")
    for path in paths:
        role = overrides.role(path, "generated" if path in records else guesses[path])
        file = SourceFile(path, language_of(path) or "cpp", role, module_of(path))
        if single:
            (files if path == single else left_out).append(file)
        elif (is_excluded := excluded.match_file(path)) or not (settings.all or role == "production"):
            left_out.append(file)
            reasons["excluded" if is_excluded else _REASONS.get(role, role)] += 1
        else:
            files.append(file)

    gaps = () if single else tuple(_gaps(listing, outward, sorted(clashing)))
    notes = [] if single else [*gaps, *_other_languages(listing.files, excluded.match_file)]
    if not (files or settings.may_be_empty):
        raise NoSourceError("; ".join([_nothing_to_measure(label, reasons), *notes]).replace(".;", ";").rstrip("."))
    if reasons:
        remedy = (
            "" if set(reasons) == {"excluded"} else " Pass --all to measure test, generated and vendored files too."
        )
        notes.insert(0, f"Left out {len(left_out):,} of {len(paths):,} source files: {_tally(reasons)}.{remedy}")
    idle = [glob for glob in settings.exclude if not any(user_globs([glob.lstrip("!")]).match_files(paths))]
    notes += _note_listing("No source file matches the exclusion", [] if single else idle)
    notes += _note_listing("No glob of the module map matches", [f.path for f in files if f.module == UNMAPPED_MODULE])
    return replace(tree, files=files, left_out=left_out, notes=notes, gaps=gaps)


def _gaps(listing: Listing, outward: list[str], clashing: list[str]) -> list[str]:
    """Returns a note for each kind of place that may hold source but could not be read."""
    submodules = [path for path in listing.absent if path.endswith("/")]
    return [
        *_note_listing("Symbolic links that lead out of the tree were not followed", outward),
        *_note_listing("Left out, because this file system treats their names as the same file", clashing),
        *_note_listing("Folders that cannot be read", sorted(listing.unreadable)),
        *_note_listing(
            "Source files that this sparse checkout lacks (pass --rev HEAD to include them)", listing.sparse
        ),
        *_note_listing("Submodules that are not checked out with this commit", submodules),
        *_note_listing("Files that this partial clone lacks", [path for path in listing.absent if language_of(path)]),
    ]


def _other_languages(paths: Iterable[str], is_excluded: Callable[[str], bool]) -> list[str]:
    listed = grammars.load("files")["other_languages"]
    names = {suffix: name for name, suffixes in listed.items() for suffix in suffixes}
    languages = ((names.get(path[path.rfind(".") :].lower()), path) for path in paths)
    found = Counter(sorted(name for name, path in languages if name and not is_excluded(path)))
    return [f"Source files of other languages, which are not measured: {_tally(found)}."] if found else []


def _nothing_to_measure(label: str, reasons: Counter[str]) -> str:
    if not reasons:
        return f"{label} holds no Java, C++ or C source files that are not ignored; pass a folder that does"
    remedy = (
        "remove some of the exclusions"
        if set(reasons) == {"excluded"}
        else "pass --all to measure test, generated and vendored files too"
    )
    return f"{label} holds no production source to measure, only {_tally(reasons)}; {remedy}"


def _tally(reasons: Counter[str]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())


def _note_listing(subject: str, names: Sequence[str]) -> list[str]:
    """Returns a list of one note that shows the first few names, or an empty list if there are no names."""
    shown = [name if name.isprintable() else repr(name) for name in names]
    return [f"{subject}: {first_few(shown, _NAMES_IN_A_NOTE)}."] if names else []
