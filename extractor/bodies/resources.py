"""What a call or a construction does with a resource, from grammars/hazards/resources.toml."""

import re
from enum import Enum
from functools import cache, lru_cache

import grammars
from extractor.bodies import syntax as ast
from extractor.facts import Language

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


class Kind(Enum):
    """What a resource is, as far as the code shows."""

    HANDLE = "handle"  # a Java stream, socket or statement
    EXECUTOR = "executor"  # or a timer
    MEMORY = "memory"  # or anything else of the C library that a pointer holds
    DESCRIPTOR = "descriptor"
    OBJECT = "object"  # from C++'s `new`
    INFERRED = "inferred"  # no library says that it is a resource, but the code releases it
    IN_PLACE = "in place"  # likewise, and it is set up on the stack by a call such as `message.init()`


@lru_cache(maxsize=1 << 14)
def words(name: str) -> str:
    """Splits an identifier into lower-case words with spaces between them: `openFile` gives "open file"."""
    return " ".join(_WORD.findall(name)).lower()


@lru_cache(maxsize=1 << 16)
def is_listed(entry: str, name: str) -> bool:
    """Returns whether an entry of grammars/hazards/resources.toml, such as "java.wrappers", lists or matches a name.

    An entry that ends in `_words` is matched against the name's lower-case words.
    """
    return bool(_pattern(entry).fullmatch(words(name) if entry.endswith("_words") else name))


@cache
def _pattern(entry: str) -> re.Pattern[str]:
    table, key = entry.split(".")
    value = grammars.load("hazards/resources")[table][key]
    return re.compile(value if isinstance(value, str) else "|".join(map(re.escape, value)))


@lru_cache(maxsize=1 << 14)
def closing_name(name: str) -> str:
    """Returns the name of the opposite call, such as "decrement users" for "increment users", or "" if there is none.

    Both names are lower-case words separated by spaces.
    """
    for first, second in grammars.load("hazards/resources")["pairs"].items():
        if f" {first} " in f" {name} ":
            return f" {name} ".replace(f" {first} ", f" {second} ").strip()
    return ""


def simple_name(type_: ast.Type) -> str:
    """Returns the name of a type without its package, namespace or outer class."""
    return type_.name.rpartition(".")[2].rpartition("::")[2]


def is_subtype(type_: ast.Type, entry: str) -> bool:
    """Returns whether an entry of grammars/hazards/resources.toml lists a type or one of its supertypes."""
    return any(is_listed(entry, name) for name in (type_.name, *type_.supertypes))


def acquired_kind(node: ast.Node | None, language: Language) -> Kind | None:
    """Returns the kind of resource that an expression gets from a library, or None if it gets none."""
    if language == "java":
        return _acquired_in_java(node)
    if isinstance(node, ast.New):
        return Kind.OBJECT if node.is_on_heap and not is_subtype(node.type, "cpp.managed_types") else None
    if isinstance(node, ast.Call) and node.receiver is None and not node.owner.name:
        gives_pointer = node.type.storage == "pointer" or not node.type.name
        allocators = {1: "cpp.allocators_of_one", 2: "cpp.allocators_of_two"}.get(len(node.arguments))
        if allocators and gives_pointer and is_listed(allocators, node.name):
            # Where a size is expected, a pointer is a pool or the place for the result.
            return None if "dup" not in node.name and any(map(_may_be_pointer, node.arguments)) else Kind.MEMORY
    if isinstance(node, ast.Call) and not node.method and (node.receiver is None or node.name.startswith("Get")):
        if is_listed("cpp.memory", node.name):
            return Kind.MEMORY
        if not node.owner.name and is_listed("cpp.descriptors", f"{node.name}/{len(node.arguments)}"):
            return Kind.DESCRIPTOR
    return None


def _acquired_in_java(node: ast.Node | None) -> Kind | None:
    if isinstance(node, ast.New) and node.type.storage != "array":
        if is_subtype(node.type, "java.executors"):
            return None if _lets_process_end(node) else Kind.EXECUTOR
        if is_subtype(node.type, "java.resources"):
            return Kind.HANDLE
        if is_listed("java.file_openers", node.type.name) and node.arguments:
            return Kind.HANDLE if is_listed("java.file_names", ast.type_of(node.arguments[0]).name) else None
        if is_listed("java.scanners", node.type.name) and node.arguments:
            return Kind.HANDLE if is_listed("java.files", ast.type_of(node.arguments[0]).name) else None
    if isinstance(node, ast.Call) and not node.owner.is_in_tree:
        method = f"{simple_name(node.owner)}.{node.name}"
        if is_listed("java.executor_factories", method):
            return Kind.EXECUTOR
        if is_listed("java.resource_factories", method):
            return None if may_wrap(node) else Kind.HANDLE
    return None


def _lets_process_end(executor: ast.New) -> bool:
    """Returns whether it is a daemon timer, or a pool with no core threads, whose threads end when they are idle."""
    texts = [each.text if isinstance(each, ast.Constant) else "" for each in executor.arguments]
    return texts[-1:] == ["true"] if executor.type.name == "java.util.Timer" else texts[:1] == ["0"]


def may_join_parent(creation: ast.New | ast.Call) -> bool:
    """Returns whether a C++ constructor may be passed a pointer, perhaps to a parent that takes ownership."""
    return any(map(_may_be_pointer, creation.arguments))


def _may_be_pointer(value: ast.Expression) -> bool:
    if isinstance(value, ast.Operation) and value.operator == "?:":
        return any(map(_may_be_pointer, value.operands[1:]))
    if isinstance(value, ast.Operation) and len(value.operands) == 1:
        return value.operator == "&" or isinstance(value.operands[0], ast.This)
    return isinstance(value, ast.This) or ast.type_of(value).storage == "pointer"


def is_new_by_name(value: ast.Node) -> bool:
    """Returns whether it is a call whose name suggests a new object, as `create` and `clone` do."""
    return isinstance(value, ast.Call) and is_listed("names.creates_words", value.name)


def may_wrap(creation: ast.New | ast.Call) -> bool:
    """Returns whether a new Java object may only wrap a resource that is passed to it, as `BufferedReader` does."""
    given = [ast.type_of(each) for each in creation.arguments]
    if given and isinstance(creation, ast.New) and is_listed("java.wrappers", simple_name(creation.type)):
        return not is_listed("java.file_names", given[0].name)
    return any(is_subtype(each, "java.closeable") for each in given)


def ends_process(call: ast.Call) -> bool:
    """Returns whether a call is not meant to return, as `exit(1)`, `assert(false)` and `LOG(FATAL)` are not."""
    first = call.arguments[0] if call.arguments else None
    if is_listed("names.assertion_words", call.name):
        return isinstance(first, ast.Constant) and first.text in ("false", "0")
    is_fatal_log = isinstance(first, ast.Constant) and first.text == "FATAL"
    return call.receiver is None and (is_fatal_log or is_listed("names.ends_process_words", call.name))


def describe(node: ast.Node) -> str:
    """Returns a call or a construction as a message names it: `new Socket` or `open()`.

    Any other node gives "delete".
    """
    if isinstance(node, ast.New):
        return f"new {simple_name(node.type)}".strip()
    return f"{node.name}()" if isinstance(node, ast.Call) else "delete"
