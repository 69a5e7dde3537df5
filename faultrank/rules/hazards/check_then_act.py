from collections.abc import Container, Iterable, Iterator
from typing import Literal

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import AccessPath, local_assignments
from extractor.bodies.conditions import direct_tests_of, nodes_after, tests_of
from extractor.bodies.field_accesses import Access, FieldAccesses, Use, field_accesses, first_in_each_body, is_null
from extractor.bodies.held_locks import Body
from extractor.bodies.unit import FieldDeclaration, Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding

Act = Literal["put", "get", "dereference"]
_Race = tuple[Act, Access, Access]  # the check, and the access that relies on it

_CONSEQUENCES = {
    "put": "is checked for a key and then a new object is put under it, so two threads can each add their own",
    "get": "is checked for a key and then read, but another thread can remove the key in between",
    "dereference": "is tested for null and then read again, but another thread can set it to null in between",
}


class CheckThenAct(HazardRule, frozen=True):
    """A concurrent map, or a volatile field that other code sets to null under a lock, is checked and then used with
    no lock. Each step is safe, but another thread can act between the two.

    Use one atomic step, such as `computeIfAbsent` or `putIfAbsent`, or read the value once into a local variable.

    A `put` is reported only with a sign that several threads add keys: the new object is itself made for threads, or
    other code adds to the same map in one atomic step.
    """

    name = "check-then-act"
    title = "Shared state can change between a check and its use"
    confidence = 0.5

    field: str
    act: Act

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        if unit.language != "java":
            return
        accesses = field_accesses(unit)
        for declared in accesses.of:
            reported = set()
            for act, check, use in _races(accesses, declared):
                method = use.body.method
                if method not in reported and accesses.held(use).is_empty and accesses.can_run_unlocked(use.body):
                    reported.add(method)
                    checked = Place(method.file, check.node.line, "it is checked")
                    yield cls(declared.name, act).at(method, use.node.line, [checked])

    def message(self) -> str:
        return f"`{self.field}` {_CONSEQUENCES[self.act]}"

    def identity(self) -> str:
        return self.field

    reported = (
        Example(
            "java",
            """
            import java.util.*;
            import java.util.concurrent.*;
            class Groups {
                private final Map<String, Queue<String>> groups = new ConcurrentHashMap<>();
                public Queue<String> group(String name) {
                    Queue<String> group = groups.get(name);
                    if (group == null) {
                        group = new ConcurrentLinkedQueue<>();
                        groups.put(name, group); // reported
                    }
                    return group;
                }
            }
            """,
        ),
        Example(
            "java",
            """
            class Client {
                private volatile Thread reader;
                public synchronized void detach() { reader = null; }
                public String name() { return reader == null ? "" : reader.getName(); } // reported
            }
            """,
        ),
        Example(
            "java",
            """
            class Marker {
                private volatile Marker[] parents;
                public synchronized void detach() { parents = null; }
                public int count() { return parents == null ? 0 : parents.length; } // reported
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            import java.util.concurrent.*;
            class Addresses {
                private final ConcurrentMap<String, java.io.File> cache = new ConcurrentHashMap<>();
                public java.io.File file(String name) {
                    java.io.File file = cache.get(name);
                    if (file == null) { file = new java.io.File(name); cache.put(name, file); }
                    return file;
                }
            }
            """,
        ),
        Example(
            "java",
            """
            class Client {
                private volatile Thread reader;
                public synchronized void detach() { reader = null; }
                public String name() {
                    Thread current = reader;
                    return current == null ? "" : current.getName();
                }
            }
            """,
        ),
        Example(
            "java",
            """
            import java.util.*;
            import java.util.concurrent.*;
            import java.util.concurrent.atomic.*;
            class Routes {
                private final Map<String, AtomicLong> hints = new ConcurrentHashMap<>();
                private final Map<String, Thread> tasks = new ConcurrentHashMap<>();
                public void suggest(String name, long node) {
                    AtomicLong hint = hints.get(name);
                    if (hint == null) hints.put(name, new AtomicLong(node)); else hint.set(node);
                }
                public void assign(String name) {
                    if (!tasks.containsKey(name)) { Thread task = new Thread(); tasks.put(name, task); task.start(); }
                }
                public void wake(String name) { if (tasks.containsKey(name)) tasks.get(name).interrupt(); }
                public void destroy() { tasks.clear(); }
            }
            """,
        ),
        Example(
            "java",
            """
            class Report {
                private static final Object FILES = new Object();
                private volatile java.io.PrintWriter out;
                private String text;
                public synchronized void release() { text = null; }
                public int length() { return text == null ? 0 : text.length(); }
                public void end() { synchronized (FILES) { out = null; } }
                public void flush() { if (out != null) out.flush(); }
            }
            """,
        ),
    )


def _races(accesses: FieldAccesses, declared: FieldDeclaration) -> Iterator[_Race]:
    if accesses.is_concurrent_map(declared):
        yield from _on_map(accesses, accesses.shared(declared))
    elif declared.is_volatile:
        yield from _on_reference(accesses, declared)


def _calls(uses: Iterable[Access], *names: str) -> dict[ast.Call, Access]:
    return {
        each.user: each
        for each in uses
        if isinstance(each.user, ast.Call) and each.user.receiver is each.node and each.user.name in names
    }


def _on_map(accesses: FieldAccesses, uses: list[Access]) -> Iterator[_Race]:
    puts, gets, removals = _calls(uses, "put"), _calls(uses, "get"), _calls(uses, "remove", "clear")
    is_contended = bool(_calls(uses, "putIfAbsent", "computeIfAbsent", "compute", "merge"))
    removers = {
        each.body for each in removals.values() if not accesses.lists.has_name("teardown", each.body.method.name)
    }
    for call, check in _calls(first_in_each_body(uses), "get", "containsKey").items():
        body = check.body
        key = accesses.paths.of(call.arguments[0]) if call.arguments else None
        can_lose_key = any(each is not body for each in removers)
        for test in tests_of(accesses, body, call) if key else ():
            absent, present = (nodes_after(accesses, body, test, is_set) for is_set in (False, True))
            for put in _with_key(accesses, puts, absent, key):
                if _is_shared_state(accesses, body, put, absent, is_contended) and not _only_overwrites(present):
                    yield "put", check, puts[put]
            for get in _with_key(accesses, gets, present, key):
                if can_lose_key and _is_dereferenced(accesses.parent(body, get), get):
                    yield "get", check, gets[get]


def _with_key(
    accesses: FieldAccesses, calls: Container[ast.Call], branch: list[ast.Node], key: AccessPath | None
) -> list[ast.Call]:
    found = (node for node in branch if isinstance(node, ast.Call) and node in calls and node.arguments)
    return [call for call in found if accesses.paths.of(call.arguments[0]) == key]


def _is_shared_state(
    accesses: FieldAccesses, body: Body, put: ast.Call, branch: list[ast.Node], is_contended: bool
) -> bool:
    """Returns whether a `put` stores a new object that threads then fill or use, so that losing it does harm."""
    value, lists = put.arguments[-1], accesses.lists
    if isinstance(value, ast.New):
        return lists.has_type("thread_safe", value.type) or (is_contended and lists.has_type("collection", value.type))
    if not isinstance(value, ast.Local) or body.nodes.mentions[value.variable][-1] is value:
        return False
    given = (each for variable, each in local_assignments(branch) if variable is value.variable)
    types = [each.type for each in given if isinstance(each, ast.New)]
    if any(lists.has_type("thread_safe", each) for each in types):
        return True
    # In a cache, either thread's object will do.
    is_cache = "cache" in str(accesses.paths.of(put.receiver)).lower()
    return is_contended and any(lists.has_type("collection", each) or not is_cache for each in types)


def _only_overwrites(branch: list[ast.Node]) -> bool:
    """Returns whether a value that is already there is just overwritten, so that the last writer wins either way."""
    return {node.name for node in branch if isinstance(node, ast.Call)} - {"get"} == {"set"}


def _is_dereferenced(user: ast.Node, value: ast.Node) -> bool:
    is_copied = isinstance(user, ast.New) and user.type.name.startswith("java.util.")
    return (
        is_copied
        or isinstance(user, ast.ForEach)
        or (isinstance(user, ast.Operation) and user.operator in ("length", "[]") and user.operands[0] is value)
        or (isinstance(user, ast.Call | ast.Field) and user.receiver is value)
    )


def _on_reference(accesses: FieldAccesses, declared: FieldDeclaration) -> Iterator[_Race]:
    uses = accesses.shared(declared)
    clearings = [
        each
        for each in uses
        if each.use is Use.WRITE and isinstance(each.user, ast.Assign) and is_null(each.user.value)
    ]
    # Without a lock there, the field is mostly cleared once its object is no longer in use.
    # A static lock is there for static data, and says nothing of who shares one object.
    locks = (lock for each in clearings if not accesses.is_startup(each.body) for lock in accesses.held(each).surely)
    if not any(declared.is_static or lock.root is not None for lock in locks):
        return
    dereferences: dict[ast.Node, Access] = {each.node: each for each in uses if _is_dereferenced(each.user, each.node)}
    for check in first_in_each_body(uses):
        # A method that clears the field itself is usually the only one that may, such as `stop`.
        if all(each.body is not check.body for each in clearings) and not accesses.is_startup(check.body):
            for test in direct_tests_of(accesses, check.body, check.node):
                for node in nodes_after(accesses, check.body, test, is_set=True):
                    if node in dereferences and dereferences[node].holder == check.holder:
                        yield "dereference", check, dereferences[node]
