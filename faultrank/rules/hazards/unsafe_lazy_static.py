from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.field_accesses import FieldAccesses, Use, field_accesses
from extractor.bodies.lazy_initialization import LazyInitialization, lazy_initializations
from extractor.bodies.library import library
from extractor.bodies.unit import Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class UnsafeLazyStatic(HazardRule, frozen=True):
    """A static field is tested and then set, with no lock. Two threads can each build their own object, or one can use
    the object while the other is still filling it.

    Initialize the field where it is declared, use a holder class or a function's own `static`, or take a lock. The rule
    leaves out immutable values and the result of another `getInstance`. Unless the field is a Java collection, it needs
    a sign of threads in the same files. In C++ that is a field that holds a thread.
    """

    name = "unsafe-lazy-static"
    title = "A static field is initialized lazily without a lock"
    confidence = 0.5

    field: str

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        accesses = field_accesses(unit)
        if unit.language == "cpp" and not _keeps_thread(unit):
            return
        for each in lazy_initializations(unit):
            is_getter = any(use.use is Use.RETURN and use.body is each.test.body for use in accesses.of[each.field])
            if (
                not each.field.is_static
                or accesses.is_setup(each.write.body)
                or (unit.language == "cpp" and not is_getter)
            ):
                continue
            held = accesses.held(each.test)
            if held.is_empty:
                is_unlocked = accesses.held(each.write).is_empty and accesses.can_run_unlocked(each.write.body)
            else:  # the lock of one object does not keep out threads that use another
                is_unlocked = all(isinstance(lock.root, str) and not lock.members for lock in held.locks)
            if is_unlocked and _builds_state(accesses, each):
                method = each.write.body.method
                stored = Place(method.file, each.write.node.line, "it is set")
                yield cls(each.field.name).at(method, each.test.node.line, [stored])

    def message(self) -> str:
        return f"the static `{self.field}` is tested and then set with no static lock, so two threads can both set it"

    def identity(self) -> str:
        return self.field

    reported = (
        Example(
            "java",
            """
            import java.util.*;
            class Names {
                private static Set<String> known;
                public static Set<String> known() {
                    if (known == null) known = new HashSet<>(); // reported
                    return known;
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            #include <thread>
            class Registry {
              static Registry* instance_;
              std::thread worker_;
              std::mutex mutex_;
              int count_ = 0;
             public:
              void add() { std::lock_guard<std::mutex> hold(mutex_); ++count_; }
              static Registry* instance() {
                if (instance_ == nullptr) instance_ = new Registry(); // reported
                return instance_;
              }
            };
            """,
        ),
    )
    safe = (
        Example(
            "cpp",
            """
            #include <mutex>
            class Log {
              static Log* instance_;
              std::mutex mutex_;
              int lines_ = 0;
             public:
              void add() { std::lock_guard<std::mutex> hold(mutex_); ++lines_; }
              static Log* fetch() {
                if (!instance_) instance_ = new Log();
                return instance_;
              }
            };
            """,
        ),
        Example(
            "java",
            """
            import java.util.*;
            class Settings {
                static class Store extends HashMap<String, String> {
                    private static final Store ONLY = new Store();
                    static Store getInstance() { return ONLY; }
                }
                private static Map<String, String> values;
                public static String get(String name) {
                    if (values == null) values = Store.getInstance();
                    return values.get(name);
                }
            }
            """,
        ),
        Example(
            "java",
            """
            import java.util.*;
            class Names {
                private static Set<String> known;
                public static synchronized Set<String> known() {
                    if (known == null) known = new HashSet<>();
                    return known;
                }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            class Registry {
              std::mutex mutex_;
              int count_ = 0;
             public:
              void add() { std::lock_guard<std::mutex> hold(mutex_); ++count_; }
              static Registry& instance() { static Registry only; return only; }
            };
            """,
        ),
    )


def _keeps_thread(unit: Unit) -> bool:
    """Returns whether a C++ field holds a thread. A mutex alone does not show that the first calls overlap."""
    lists = library("lock_use", unit.language)
    return any(lists.has_type("thread", part) for each in unit.fields for part in (each.type, *each.type.arguments))


def _expects_threads(accesses: FieldAccesses, lazy: LazyInitialization) -> bool:
    """Returns whether the new object is made for threads, or is the project's own in a unit with signs of them."""
    if accesses.lists.has_type("thread_safe", lazy.field.type):
        return True
    has_shared_fields = any(
        each.is_volatile or accesses.lists.has_type("thread_safe", each.type) for each in accesses.of
    )
    return lazy.field.type.is_in_tree and (accesses.has_locks or has_shared_fields)


def _builds_state(accesses: FieldAccesses, lazy: LazyInitialization) -> bool:
    """Returns whether a race would do harm: a new object is built, or a static collection is filled."""
    if accesses.lists.has_name("immutable", lazy.field.type.name):
        return False
    if isinstance(lazy.value, ast.Call) and accesses.lists.has_name("gives_singleton", lazy.value.name):
        return False  # both threads store the same object
    if accesses.lists.has_type("collection", lazy.field.type):
        return True
    if isinstance(lazy.value, ast.New) and _expects_threads(accesses, lazy):
        return True
    branch = set(lazy.branch)
    statics = (each for each in accesses.of if each.is_static and accesses.is_plain_collection(each))
    return any(use.node in branch and use.use is Use.CHANGE for each in statics for use in accesses.of[each])
