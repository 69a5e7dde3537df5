from collections.abc import Iterator, Sequence

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import local_assignments
from extractor.bodies.field_accesses import Access, FieldAccesses, field_accesses, first_in_each_body
from extractor.bodies.unit import Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding

_STORES = ("put", "putIfAbsent", "computeIfAbsent")
_LOOKUPS = ("get", "putIfAbsent", "computeIfAbsent")


class UnguardedMapValue(HazardRule, frozen=True):
    """A concurrent map holds plain collections, and one of them is changed with no lock. The map protects only its own
    entries. Two threads that use the same key can corrupt the collection, or break a loop over it.

    Store concurrent collections, or make the change inside `compute`.
    """

    name = "unguarded-map-value"
    title = "A plain collection in a concurrent map is changed without a lock"
    confidence = 0.65

    field: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        accesses = field_accesses(unit)
        for declared in filter(accesses.is_concurrent_map, accesses.of) if accesses.is_java else ():
            uses = list(first_in_each_body(accesses.of[declared]))
            stores = (each for each in uses if any(map(accesses.makes_plain_collection, _stored_values(each))))
            if store := next(stores, None):
                stored = Place(store.body.method.file, store.node.line, "a plain collection is stored")
                for lookup in uses:
                    if change := _unlocked_change(accesses, lookup):
                        yield cls(declared.name).at(lookup.body.method, change.line, [stored])
                        break

    def message(self) -> str:
        return f"`{self.field}` is a concurrent map, but the plain collection in it is changed here without a lock"

    def identity(self) -> str:
        return self.field

    reported = (
        Example(
            "java",
            """
            import java.util.*;
            import java.util.concurrent.*;
            class Rooms {
                private final Map<String, Set<String>> members = new ConcurrentHashMap<>();
                public void join(String room, String user) {
                    members.computeIfAbsent(room, key -> new HashSet<>()).add(user); // reported
                }
            }
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            import java.util.*;
            import java.util.concurrent.*;
            class Rooms {
                private final Map<String, Set<String>> members = new ConcurrentHashMap<>();
                public void join(String room, String user) {
                    Set<String> users = members.computeIfAbsent(room, key -> new HashSet<>());
                    synchronized (users) { users.add(user); }
                }
                public void create(String room, String owner) {
                    Set<String> users = members.get(room);
                    if (users == null) {
                        users = new HashSet<>();
                        users.add(owner);
                        members.putIfAbsent(room, users);
                    }
                }
            }
            """,
        ),
    )


def _call(access: Access, names: Sequence[str]) -> ast.Call | None:
    call = access.user
    is_on_map = isinstance(call, ast.Call) and call.receiver is access.node
    return call if isinstance(call, ast.Call) and is_on_map and call.name in names and call.arguments else None


def _stored_values(access: Access) -> list[ast.Node | None]:
    """Returns the expressions whose values an access may put into its map."""
    call = _call(access, _STORES)
    match call.arguments[-1] if call else None:
        case ast.Lambda(body=ast.Block(statements=[*_, last])):
            return [last.value if isinstance(last, ast.Return) else last]
        case ast.Local(variable=stored):
            return [value for variable, value in local_assignments(access.body.nodes) if variable is stored]
        case value:
            return [value]


def _unlocked_change(accesses: FieldAccesses, lookup: Access) -> ast.Call | None:
    """Returns a call with no lock that changes what a lookup found, unless that is a new value yet to be stored."""
    body, found = lookup.body, _call(lookup, _LOOKUPS)
    if not found or accesses.is_startup(body) or not accesses.can_run_unlocked(body):
        return None
    holders = [variable for variable, _ in local_assignments([accesses.parent(body, found)])]
    change = None
    for value in body.nodes.mentions.get(holders[0], ()) if holders else [found]:
        call = accesses.parent(body, value)
        if not isinstance(call, ast.Call):
            continue
        if call.receiver is not value and call.name in _STORES:
            change = None
        elif call.receiver is value and accesses.lists.has_name("changes", call.name):
            change = change or (call if accesses.locks.at(body, call).is_empty else None)
    return change
