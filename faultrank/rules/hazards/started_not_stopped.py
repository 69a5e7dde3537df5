"""The rule `started-not-stopped`."""

from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.access_paths import access_paths
from extractor.bodies.owned_fields import Mention, field_uses, is_managed_or_single, stopping_methods
from extractor.bodies.resources import is_listed, words
from extractor.bodies.unit import ClassDeclaration, FieldDeclaration, Method, Unit
from extractor.bodies.value_uses import Effect, uses_in
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding


class StartedNotStopped(HazardRule, frozen=True):
    """A class starts several services, and stops all of them but this one.

    The service keeps its threads and listeners after its owner has stopped, and a restart adds more. Stop it where the
    others are stopped. Threads are left out, as a flag often ends them. But a `std::thread` that is never joined or
    detached is reported, because its destructor ends the process.
    """

    name = "started-not-stopped"
    title = "A service is started and never stopped"
    confidence = 0.6

    service: str
    is_thread: bool = False

    reported = (
        Example(
            "java",
            """
            class Pool {
              interface Service { void start(); void stop(); }
              private Service cache, monitor;
              void start() {
                cache.start();
                monitor.start(); // reported
              }
              void stop() { cache.stop(); }
            }
            """,
        ),
        Example(
            "cpp",
            """
            struct Service { void Start(); void Stop(); };
            class Pool {
              Service *cache_, *monitor_;
              void Start() {
                cache_->Start();
                monitor_->Start(); // reported
              }
              void Stop() { cache_->Stop(); }
            };
            """,
        ),
    )
    safe = (
        Example(
            "java",
            """
            class Pool {
              interface Service { void start(); void stop(); }
              private Service cache, monitor;
              private ProcessBuilder command;
              void start() throws Exception { cache.start(); monitor.start(); command.start().waitFor(); }
              void stop() { cache.stop(); monitor.stop(); }
            }
            """,
        ),
        Example(
            "cpp",
            """
            struct Service { void Start(); void Stop(); ~Service(); };
            class Pool {
              Service *cache_, monitor_;
              void Start() { cache_->Start(); monitor_.Start(); }
              void Stop() { cache_->Stop(); }
            };
            """,
        ),
    )

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        for owner in unit.classes:
            for field, start in _unjoined_threads(owner, unit):
                yield cls(field.name, is_thread=True).at(start.method, start.node.line, confidence=0.85)
            starters = [each for each in owner.methods if is_listed("names.starts_owner_words", each.name)]
            if not owner.is_complete or not (started := _started(starters, unit)):
                continue
            stopped, handed_on = _fates(unit)
            if sibling := next((stopped[path] for path in started if path in stopped), None):
                # It may be stopped under another name, as `getServer()` is by `server.stop()`.
                aliases = {_last_word(path) for path in stopped if path not in started}
                for path, (method, call) in started.items():
                    is_settled = path in stopped or path in handed_on or _last_word(path) in aliases or "[]" in path
                    if not is_settled and _needs_stop(call, unit):
                        yield cls(path).at(method, call.line, [sibling])

    def message(self) -> str:
        if self.is_thread:
            return f"the thread `{self.service}` is never joined or detached, so destroying its owner ends the process"
        return f"`{self.service}` is started and never stopped, though the class stops the others that it starts"

    def identity(self) -> str:
        return self.service


def _unjoined_threads(owner: ClassDeclaration, unit: Unit) -> Iterator[tuple[FieldDeclaration, Mention]]:
    """Yields each private `std::thread` that is given a task and is not otherwise used, with where that happens."""
    for field in owner.fields if owner.is_complete and not owner.has_friends else ():
        if (field.type.name, field.type.storage, field.visibility) != ("std::thread", "value", "private"):
            continue
        mentions = field_uses(unit).mentions(field)
        users = [uses_in(unit).parents[each.node] for each in mentions]
        is_only_started = all(
            isinstance(user, ast.Assign) and isinstance(user.value, ast.New) and user.value.arguments for user in users
        )
        # With no destructor of its own, an object may be meant to last as long as the process.
        if mentions and is_only_started and stopping_methods(owner, unit) and not is_managed_or_single(owner, unit):
            yield field, mentions[0]


def _started(methods: list[Method], unit: Unit) -> dict[str, tuple[Method, ast.Call]]:
    started = {}
    for method in methods:
        for node in uses_in(unit).nodes.get(method, ()):
            if isinstance(node, ast.Call) and words(node.name) == "start":
                path = access_paths(unit).of(node.receiver)
                # A field of a base class that is missing has no root and no owner.
                is_inherited = (
                    unit.language == "java" and path and path.members and not (path.root or path.members[0].owner)
                )
                if path and path.members and (path.root == method.owner or is_inherited):
                    started[str(path)] = (method, node)
    return started


def _fates(unit: Unit) -> tuple[dict[str, Place], set[str]]:
    """Returns the objects that the unit stops, and those that other code may stop."""
    uses, stopped, handed_on = uses_in(unit), {}, set()
    for method, nodes in uses.nodes.items():
        is_stopper = is_listed("names.may_release_words", method.name)
        for node in nodes:
            if isinstance(node, ast.Field | ast.Call) and (path := access_paths(unit).of(node)):
                for _, use in uses.follow(node):
                    if use.effect is Effect.RELEASED:
                        stopped[str(path)] = Place(method.file, use.node.line, "another is stopped")
                    elif is_stopper or use.effect is Effect.KEPT:
                        handed_on.add(str(path))
    return stopped, handed_on


def _last_word(path: str) -> str:
    return words(path).rpartition(" ")[2]


def _needs_stop(start: ast.Call, unit: Unit) -> bool:
    """A flag may end a thread, and in C++ a member's destructor may stop it."""
    names = (start.owner.name, *start.owner.supertypes)
    if any(is_listed("names.stops_itself_words", name) for name in names):
        return False
    return unit.language == "java" or ast.type_of(start.receiver).storage == "pointer"
