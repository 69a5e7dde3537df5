"""Finding a file's language, and guessing its role (production, test, generated or vendored) from its path and text."""

import re
from functools import cache, lru_cache
from itertools import pairwise

import grammars
from extractor.discovery import mybatis
from extractor.discovery.patterns import name_pattern
from extractor.discovery.tree import Role
from extractor.facts import Language
from extractor.lexing.comments import COMMENT_OR_LITERAL

_MARKED_ROLES: tuple[Role, ...] = ("vendored", "generated", "test")  # a library's own tests are vendored
_PACKAGE = re.compile(r"package\s+([\w.]+)\s*;")
# Each choice starts with a fixed character, which is much quicker to search for than the start of a line.
_MARK_OR_BRACE = (
    r"#(?<![^\n]#)line[^\n]*|@(?<![^\n]@)(?:[\w.]+\.)?(?:Grpc)?Generated\b"
    r"|\(\s*(?:\w+\s*=\s*)?\{|,\s*\w+\s*=\s*\{|\{"  # the array in an annotation is not a body
)
_HEAD_TOKEN = {
    language: re.compile(f"{lexer.pattern}|{_MARK_OR_BRACE}") for language, lexer in COMMENT_OR_LITERAL.items()
}
_GUARD = re.compile(r"#\s*(?:if|pragma\s+once)")
_IMPORT = re.compile(r'^[ \t]*(?:import\s+(?:static\s+)?|#\s*include\s*["<])([^\s;">]+)', re.MULTILINE)


def language_of(path: str) -> Language | None:
    """Returns the language of a file from its suffix, or None if it is not a source file."""
    stem, dot, suffix = path.rpartition("/")[2].rpartition(".")
    if not stem or stem.startswith("._"):  # macOS leaves a binary ._Name.java beside each file that it copies
        return None
    return _languages().get(dot + suffix.lower())


def role_of(path: str, head: str = "") -> Role:
    """Guesses whether a file is production, test, generated or vendored code.

    It uses the path below the tree's root and, if given, the start of the text.
    """
    return _role_of(path, head) if head else _role_by_path(path)


@lru_cache(maxsize=2**16)  # a log names each path many times
def _role_by_path(path: str) -> Role:
    return _role_of(path, "")


def _role_of(path: str, head: str) -> Role:
    *parts, name = path.split("/")
    stem = name.rpartition(".")[0]
    is_java = language_of(path) == "java"
    split = _package_start(parts, head) if is_java else _namespace_start(parts)
    folders, package = tuple(parts[:split]), parts[split:]

    found = set(_folder_roles(folders))
    if not is_java:
        found |= {role for role in _MARKED_ROLES if name_pattern(role, "cpp_files").match(stem)}
        found |= _folder_roles(tuple(parts)) & {"vendored", "generated"}
    # Searching the text takes most of the time of finding the source, so it is done only where it can decide.
    if "vendored" not in found and (
        _says_generated(head, "java" if is_java else "cpp") or (is_java and mybatis.is_generated(head))
    ):
        found.add("generated")
    if not found and _is_test(stem, folders, package, head):
        found.add("test")
    return next((role for role in _MARKED_ROLES if role in found), "production")


def _is_test(stem: str, folders: tuple[str, ...], package: list[str], head: str) -> bool:
    if _imports(head, "harnesses"):
        return True
    is_likely = name_pattern("test", "likely_files").match(stem) and not _has_main(folders)
    return bool(is_likely) and (not {"test", "tests"}.isdisjoint(package) or _imports(head, "frameworks"))


@cache
def _languages() -> dict[str, Language]:
    suffixes = grammars.load("files")["suffixes"]
    return {suffix: language for language in suffixes for suffix in suffixes[language]}


def _package_start(folders: list[str], head: str) -> int:
    """Returns how many of a Java file's folders come before its package. A package's name says nothing of the role."""
    if declared := _PACKAGE.search(head):
        package = declared[1].split(".")
        # A top-level package such as `test` or `tests.io` does mark its files as tests.
        if folders[-len(package) :] == package and package[0] not in ("test", "tests"):
            return len(folders) - len(package)
    roots = grammars.load("files")["layout"]["package_roots"]
    for index, folder in enumerate(folders):
        if "src" in folders[index:-1] or index + 1 == len(folders):
            continue
        if folder in roots:
            return index
        if folder == "java" and index and folders[index + 1] not in ("test", "tests"):
            return index + 1
    return len(folders)


def _namespace_start(folders: list[str]) -> int:
    """Returns how many folders come before `include`. Those below it are like a package, as in include/boost/test."""
    return folders.index("include") if "include" in folders else len(folders)


def _imports(head: str, list_name: str) -> bool:
    names = tuple(name for name in grammars.load("files")["test"][list_name] if name in head)
    # Production code includes a test framework too: under an #if, or in a header that befriends its tests.
    return bool(names) and any(name.startswith(names) for name in _IMPORT.findall(_GUARD.split(head)[0]))


def _has_main(folders: tuple[str, ...]) -> bool:
    return ("src", "main") in pairwise(folders)


@lru_cache(maxsize=4096)
def _folder_roles(folders: tuple[str, ...]) -> frozenset[Role]:
    found: set[Role] = set()
    for index, folder in enumerate(folders):
        if folders[index : index + 3] == ("src", "main", "java"):
            break
        lists = ["folders"]
        if not _has_main(folders[index:]):
            lists += ["plain_folders"] if index else ["plain_folders", "top_folders"]
        found |= {role for role in _MARKED_ROLES for name in lists if name_pattern(role, name, True).match(folder)}
        is_source_set = index and folders[index - 1] == "src" and folders[index + 1 : index + 2] == ("java",)
        if is_source_set and name_pattern("test", "source_sets").match(folder):
            found.add("test")
    return frozenset(found)


def _says_generated(head: str, language: Language) -> bool:
    """Returns whether a comment or annotation before the first body says that the file is generated.

    Strings do not count, because a generator's own source holds the same words in them.
    """
    for match in _HEAD_TOKEN[language].finditer(head):
        text = match[0]
        if text == "{":
            break
        if text[0] == "@":
            return True
        lines = text.split("\n") if text[0] in "/#" and _hints_at_generator(text) else []
        if any(map(_generator_mark().match, filter(_hints_at_generator, lines))):
            return True
    return False


def _hints_at_generator(text: str) -> bool:
    return any(map(text.lower().__contains__, grammars.load("files")["headers"]["hints"]))


@cache
def _generator_mark() -> re.Pattern[str]:
    marks, scaffolds = ("|".join(grammars.load("files")["headers"][name]) for name in ("generated", "scaffolds"))
    return re.compile(rf"(?!.*(?:{scaffolds}))[ \t/*!#=|-]*+(?:{marks})", re.IGNORECASE)
