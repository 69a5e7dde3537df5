from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.field_accesses import Access, FieldAccesses, Use, field_accesses
from extractor.bodies.guards import Guard, inferred_guards
from extractor.bodies.unit import Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class ReferenceOutlivesLock(HazardRule, frozen=True):
    """A lock guards a collection, but a way into the collection is still in use after the lock is released. In C++ it
    is an iterator, a pointer or a reference, which dangles when another thread removes the element. In Java it is the
    collection itself or a view of it, which a method returns to callers that do not hold the lock.

    Copy what is needed while the lock is held.
    """

    name = "reference-outlives-lock"
    title = "A reference into a guarded collection is used after the lock is released"
    confidence = 0.55
    field: str
    lock: str
    variable: str = ""  # "" if the reference is returned

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        accesses = field_accesses(unit)
        for guard in inferred_guards(unit):
            if guard.content != "collection" or len(guard.locked) < len(guard.unlocked):
                continue
            escapes = _returns if unit.language == "java" else _late_uses
            reported = set()
            for access, node in escapes(accesses, guard):
                method = access.body.method
                if (
                    method.is_complete
                    and method.name not in reported
                    and (change := _change(unit, accesses, guard, access))
                ):
                    reported.add(method.name)
                    found = cls(
                        guard.field.name, str(guard.lock), node.variable.name if isinstance(node, ast.Local) else ""
                    )
                    changed = Place(change.body.method.file, change.node.line, "another thread can change it")
                    yield found.at(method, node.line, [changed])

    def message(self) -> str:
        if self.variable:
            return f"`{self.variable}` points into `{self.field}`, and is used here after `{self.lock}` is released"
        return f"a reference to the contents of `{self.field}` is returned, so callers use them without `{self.lock}`"

    def identity(self) -> str:
        return self.field

    reported = (
        Example(
            "java",
            """
            import java.util.*;
            class Members {
                private final Set<String> names = new HashSet<>();
                public synchronized void add(String name) { names.add(name); }
                public synchronized Set<String> names() { return names; } // reported
                public synchronized Set<String> view() { return Collections.unmodifiableSet(names); } // reported
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <map>
            #include <mutex>
            class Prices {
              std::mutex mutex_;
              std::map<int, int> prices_;
             public:
              void drop(int id) { std::lock_guard<std::mutex> hold(mutex_); prices_.erase(id); }
              int price(int id) {
                std::unique_lock<std::mutex> hold(mutex_);
                auto found = prices_.find(id);
                hold.unlock();
                return found->second; // reported
              }
              const int& at(int id) { std::lock_guard<std::mutex> hold(mutex_); return prices_[id]; } // reported
            };
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            import java.util.*;
            class Members {
                private final Set<String> names = new HashSet<>();
                public synchronized void add(String name) { names.add(name); }
                public synchronized Set<String> names() { return new HashSet<>(names); }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <map>
            #include <mutex>
            class Prices {
              std::mutex mutex_;
              std::map<int, int> prices_;
             public:
              void drop(int id) { std::lock_guard<std::mutex> hold(mutex_); prices_.erase(id); }
              int price(int id) {
                std::unique_lock<std::mutex> hold(mutex_);
                int price = prices_.find(id)->second;
                hold.unlock();
                return price;
              }
              struct Entry { int users; int size; };
              std::map<int, Entry> entries_;
              void trim(int id) { std::lock_guard<std::mutex> hold(mutex_); entries_.erase(id); }
              int use(int id) {
                std::unique_lock<std::mutex> hold(mutex_);
                Entry& entry = entries_[id];
                ++entry.users;
                hold.unlock();
                return entry.size;
              }
              std::map<int, int*> shared_;
              void forget(int id) { std::lock_guard<std::mutex> hold(mutex_); shared_.erase(id); }
              int& share(int id) { std::lock_guard<std::mutex> hold(mutex_); return *shared_[id]; }
            };
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            #include <set>
            class Names {
              std::mutex mutex_;
              std::set<int> ids_;
             public:
              void drop(int id) { std::lock_guard<std::mutex> hold(mutex_); ids_.erase(id); }
              bool add(int id) {
                std::pair<std::set<int>::iterator, bool> result;
                { std::lock_guard<std::mutex> hold(mutex_); result = ids_.insert(id); }
                return result.second;
              }
            };
            """,
        ),
    )


def _change(unit: Unit, accesses: FieldAccesses, guard: Guard, access: Access) -> Access | None:
    """Returns a change in another method that would break a reference into the collection."""
    any_change_breaks = unit.language == "java" or accesses.lists.has_name("contiguous", guard.field.type.name)
    for each in guard.locked:
        is_removal = isinstance(each.user, ast.Call) and accesses.lists.has_name("removes", each.user.name)
        if each.use is Use.CHANGE and each.body is not access.body and (any_change_breaks or is_removal):
            return each
    return None


def _returns(accesses: FieldAccesses, guard: Guard) -> Iterator[tuple[Access, ast.Node]]:
    # A getter that takes no lock often serves a collection that no longer changes. One that takes it expects changes.
    for access in accesses.shared(guard.field):
        is_public = access.body.method.visibility == "public" and not access.body.parent
        if is_public and _is_returned(accesses, access) and guard.lock in accesses.held(access).surely:
            yield access, access.node


def _is_returned(accesses: FieldAccesses, access: Access) -> bool:
    """Returns whether a Java collection is returned as it is, as an iterator, or in a wrapper that does not copy it."""
    user = access.user
    if isinstance(user, ast.Call) and (user.name == "iterator" or user.name.startswith("unmodifiable")):
        return isinstance(accesses.parent(access.body, user), ast.Return)
    return access.use is Use.RETURN


def _late_uses(accesses: FieldAccesses, guard: Guard) -> Iterator[tuple[Access, ast.Node]]:
    """Yields each `return` of what was pointed into the collection under the lock, and each use of it with no lock."""
    for body in dict.fromkeys(each.body for each in guard.locked):
        sources: dict[ast.Node, Access] = {each.node: each for each in guard.locked if each.body is body}
        pointers: dict[ast.Variable, Access] = {}
        storage = "value" if body.parent else body.method.result.storage
        for node in body.nodes:
            match node:
                case (
                    ast.Declare(variable=variable, value=value)
                    | ast.Assign(target=ast.Local(variable=variable), value=value, operator="=")
                ):
                    if source := _source(accesses, value, variable.type.storage == "reference", sources, pointers):
                        pointers[variable] = source
                    elif variable.type.storage != "reference":
                        pointers.pop(variable, None)
                case ast.Assign(target=ast.Field(receiver=ast.Local(variable=variable)), operator="++"):
                    pointers.pop(variable, None)  # a count of users keeps the element alive
                case ast.Return(value=ast.Expression() as value) if storage in ("reference", "pointer"):
                    source = _returned(accesses, value, storage == "reference", sources, pointers)
                    if source and guard.lock in accesses.locks.taken_at(body, source.node).surely:
                        yield source, node
                case ast.Local() if node.variable in pointers and accesses.locks.at(body, node).is_empty:
                    if not _is_only_tested(accesses.parent(body, node), pointers[node.variable]):
                        yield pointers[node.variable], node


def _is_only_tested(user: ast.Node, source: Access) -> bool:
    """Returns whether a use reads no element: it is a comparison, or asks whether an insertion took place."""
    if isinstance(user, ast.Field) and user.name == "second" and isinstance(source.user, ast.Call):
        return source.use is Use.CHANGE
    return isinstance(user, ast.Operation) and user.operator in ("==", "!=", "!")


def _returned(
    accesses: FieldAccesses,
    value: ast.Expression,
    is_reference: bool,
    sources: dict[ast.Node, Access],
    pointers: dict[ast.Variable, Access],
) -> Access | None:
    """Returns the access to the collection that a returned pointer or reference is to, or points into."""
    if is_reference and value in sources:
        return sources[value]
    is_address = isinstance(value, ast.Operation) and value.operator == "&"
    return _source(accesses, value, is_reference, sources, pointers) if is_reference or is_address else None


def _is_pointer(accesses: FieldAccesses, value: ast.Expression) -> bool:
    type_ = ast.type_of(value)
    if isinstance(value, ast.Operation) and value.operator == "[]":
        type_ = next(reversed(ast.type_of(value.operands[0]).arguments), type_)
    return type_.storage == "pointer" or accesses.lists.has_name("smart_pointer", type_.name)


def _source(
    accesses: FieldAccesses,
    value: ast.Expression | None,
    is_referred_to: bool,
    sources: dict[ast.Node, Access],
    pointers: dict[ast.Variable, Access],
) -> Access | None:
    """Returns the access to the collection that a value points into. A copy of an element points into nothing."""
    match value:
        case ast.Call(receiver=ast.Field() as receiver) if receiver in sources:
            is_element = is_referred_to and accesses.lists.has_name("gives_element", value.name)
            return sources[receiver] if is_element or accesses.lists.has_name("gives_iterator", value.name) else None
        case ast.Operation(operator="&", operands=[operand]):
            return _source(accesses, operand, True, sources, pointers)
        case ast.Operation(operator="[]", operands=[operand, _]) if is_referred_to:
            return sources.get(operand)
        case ast.Field(receiver=inner) | ast.Operation(operator="*", operands=[inner]) if is_referred_to and inner:
            # What an element points to is not in the collection.
            if not _is_pointer(accesses, inner) or isinstance(inner, ast.Local):
                return _source(accesses, inner, True, sources, pointers)
        case ast.Local() if is_referred_to:
            return pointers.get(value.variable)
    return None
