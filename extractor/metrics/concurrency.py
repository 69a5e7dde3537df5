"""Carrozza et al.'s 17 metrics of concurrency, I/O and exceptions, and more for code written since."""

from extractor.facts import Api, Mark, Use, UseKind
from extractor.linking.system import Region
from extractor.metrics.metric import ABOVE_METHODS, Family, Needs, RollUp, at_function, at_use
from extractor.metrics.scope import Scope, cached_per_scope
from extractor.metrics.uses import (
    Site,
    Sites,
    count,
    evidence_for_each_target,
    evidence_for_each_use,
    first_of_each_target,
)
from extractor.metrics.wrappers import Wrapper, wrapped_calls_in
from extractor.places import Place

FAMILY = Family(
    "Concurrency, I/O and exceptions", "Carrozza, Cotroneo, Natella, Pietrantuono and Russo (2013), Table II"
)
_OURS = "faultrank's addition to Carrozza et al. (2013), Table II"


@cached_per_scope
def _marks(scope: Scope) -> list[Mark]:
    return [mark for region in scope.regions for mark, _ in region.code.marks]


@cached_per_scope
def _library_uses(scope: Scope) -> list[Site]:
    return [(region, use) for region in scope.regions for use in region.code.uses if use.api]


def _on_list(api: int) -> Sites:
    return lambda scope: [site for site in _library_uses(scope) if site[1].api & api]


def _constructs(
    name: str, label: str, definition: str, mark: Mark, flag: str = "", source: str = "", needs: Needs = Needs.SYNTAX
) -> None:
    def evidence(scope: Scope) -> list[Place]:
        what = mark.name.lower().replace("_", " ")
        marked = ((region, line) for region in scope.regions for each, line in region.code.marks if each is mark)
        return [Place(region.file.source.path, line, what) for region, line in marked]

    FAMILY.metric(name, label, definition, needs=needs, evidence=evidence, source=source, local=True)(
        lambda scope: _marks(scope).count(mark)
    )
    if flag:
        declare = FAMILY.metric(
            flag, f"has {label}", f"1 if `{name}` is not 0.", roll_up=RollUp.FLAG, evidence=evidence, local=True
        )
        declare(lambda scope: mark in _marks(scope))


def _library_calls(name: str, label: str, definition: str, api: int, source: str = "") -> None:
    sites = _on_list(api)
    declare = FAMILY.metric(
        name, label, definition, needs=Needs.LINKS, evidence=evidence_for_each_use(sites), source=source, local=True
    )
    declare(lambda scope: count(sites(scope)))


def _library_call_metrics(name: str, label: str, definition: str, api: int) -> None:
    sites = _on_list(api)
    _library_calls(name, label, definition, api)
    FAMILY.metric(
        f"AtLeastOne{name.removesuffix('s')}",
        f"has {label}",
        f"1 if `{name}` is not 0.",
        roll_up=RollUp.FLAG,
        needs=Needs.LINKS,
        evidence=evidence_for_each_use(sites),
        local=True,
    )(lambda scope: bool(sites(scope)))
    FAMILY.metric(
        f"Unique{name}",
        f"kinds of {label}",
        f"The distinct targets of `{name}`.",
        needs=Needs.LINKS,
        evidence=evidence_for_each_target(sites),
        local=True,
    )(lambda scope: len(first_of_each_target(sites(scope))))


def _imports(name: str, label: str, kind: str, package: str) -> None:
    def evidence(scope: Scope) -> list[Place]:
        imports = scope.file.facts.imports
        return [Place(scope.file.source.path, each.line, each.name) for each in imports if each.kind == kind]

    definition = (
        f"1 if the file imports from `{package}` or a subpackage, or in C++ directly includes a header of that kind."
    )
    FAMILY.metric(
        name,
        label,
        f"{definition} A class has its file's value.",
        levels=ABOVE_METHODS,
        roll_up=RollUp.FILE,
        evidence=evidence,
        local=True,
    )(lambda scope: bool(evidence(scope)))


_constructs(
    "CountTryBlocks",
    "try blocks",
    "`try` statements, with try-with-resources and function-try-blocks.",
    Mark.TRY,
    flag="AtLeastOneTryBlock",
)
_constructs("CountCatchBlocks", "catch blocks", "`catch` clauses.", Mark.CATCH)
_library_call_metrics(
    "StaticLibraryMethodCalls",
    "system calls",
    """Calls to methods of `System` and instance methods of `Runtime`. In C++, process, environment, signal and clock
    calls, such as `getenv`, `exit`, `fork` and a clock's `now`.""",
    Api.SYSTEM,
)
_library_call_metrics(
    "LibraryMethodCalls",
    "file and network calls",
    """Calls to methods, not constructors, declared in `java.io`, `java.net` and below, `System.out.println` among
    them. In C++, stdio, file and console streams, `std::filesystem`, and the files and sockets of POSIX, Win32,
    Asio and Qt.""",
    Api.IO,
)


def _thread_uses(scope: Scope) -> list[Site]:
    heads = [ancestor.regions[0] for ancestor in scope.subject.ancestors]
    inherited = [(head, use) for head in heads for use in head.code.uses if use.api and use.kind is UseKind.BASE]
    return [site for site in _library_uses(scope) + inherited if site[1].api & Api.THREAD]


@FAMILY.metric(
    "ClassThread", "is a thread", roll_up=RollUp.CLASS, needs=Needs.LINKS, evidence=evidence_for_each_use(_thread_uses)
)
def is_thread(scope: Scope) -> bool:
    """1 if the class descends from `Thread` or `Runnable`; in C++, if it holds, starts or derives from a thread."""
    return bool(_thread_uses(scope))


def _each_synchronized(scope: Scope) -> list[Place]:
    return [at_function(each, "synchronized") for each in scope.functions if each.facts.is_synchronized]


@FAMILY.metric(
    "CountSynchronizedMethods",
    "synchronized methods",
    needs=Needs.SYNTAX_AND_LINKS,
    evidence=_each_synchronized,
    local=True,
)
def synchronized_methods(scope: Scope) -> int:
    """`synchronized` methods. In C++, those whose first statement takes a scoped lock."""
    return len(_each_synchronized(scope))


_constructs(
    "CountSynchronizedBlocks",
    "synchronized blocks",
    """`synchronized` blocks. In C++, scoped locks: the standard's, Boost's, Qt's, and any class of the project that
    locks when it is built and unlocks when it is destroyed.""",
    Mark.SYNCHRONIZED_BLOCK,
    needs=Needs.SYNTAX_AND_LINKS,
)
_library_calls(
    "CountLockCalls",
    "lock calls",
    """Calls to methods declared in `Lock`, `Semaphore` or a subtype. In C++, explicit lock, unlock, try and semaphore
    calls. The target decides, not the spelling: an unrelated `lock()` is no lock call.""",
    Api.LOCK,
)
_library_calls(
    "CountWaitNotify",
    "waits and notifications",
    """Calls to the JDK's `wait`, `notify`, `notifyAll`, `await`, `signal` and `signalAll`. In C++, waits and
    notifications on condition variables.""",
    Api.WAIT,
)
_imports("ImportIO", "imports I/O", "io", "java.io")
_imports("ImportNet", "imports networking", "net", "java.net")
_imports("ImportConcurrent", "imports concurrency", "concurrent", "java.util.concurrent")
_library_calls(
    "CountNioCalls",
    "channel and file-system calls",
    """Calls to methods declared in `java.nio.file`, `java.nio.channels` and below, and those that connect, read,
    write or close a channel of Netty. In C++, calls to the names on the `nio` list.""",
    Api.NIO,
    _OURS,
)
_library_calls(
    "CountAsyncCalls",
    "asynchronous calls",
    """Calls on executors, futures and event loops: the JDK's, Netty's, Reactor's schedulers, `std::async`, Asio's
    `post`, and Qt's `singleShot`, `processEvents`, `QEventLoop::exec` and queued connections. Also each method that an
    annotation hands to another thread: `@Async`, `@Scheduled`, and the listeners of Kafka, RabbitMQ and JMS.""",
    Api.ASYNC,
    _OURS,
)
_library_calls(
    "CountRemoteCalls",
    "remote calls",
    """Calls that wait for a database, a web service or a broker: JDBC's statements, JPA, Spring's templates and
    clients, `java.net.http`, gRPC, libcurl, and Qt's SQL and network access.""",
    Api.REMOTE,
    _OURS,
)


def _task_uses(scope: Scope) -> list[Site]:
    return [site for site in _library_uses(scope) if site[1].api & Api.TASK]


@FAMILY.metric(
    "ClassTask",
    "is a listener or task",
    roll_up=RollUp.CLASS,
    needs=Needs.LINKS,
    evidence=evidence_for_each_use(_task_uses),
    source=_OURS,
    local=True,
)
def is_task(scope: Scope) -> bool:
    """The counterpart of `ClassThread` for Java's frameworks. 1 if an annotation hands one of the class's methods to
    another thread, or if it descends from a message listener, a Quartz job or a handler of Netty."""
    return bool(_task_uses(scope))


def _through_wrappers(scope: Scope) -> list[tuple[Region, Use, Wrapper]]:
    found = wrapped_calls_in(scope.system, scope.regions)
    own = set(scope.regions) if found else set()
    return [each for each in found if each[2].function not in own]


def _what_wrappers_reach(scope: Scope) -> list[Place]:
    return [
        row._replace(what=f"{row.what}, which reaches {'.'.join(filter(None, [reached.owner, reached.member]))}")
        for region, use, (_, reached) in _through_wrappers(scope)
        for row in at_use(scope, region, use)
    ]


@FAMILY.metric(
    "CountWrappedCalls",
    "calls to wrappers of threads or I/O",
    needs=Needs.LINKS,
    evidence=_what_wrappers_reach,
    source=_OURS,
)
def wrapped(scope: Scope) -> int:
    """Calls to the project's thin wrappers outside the row's own code. A wrapper has at most five statements, and
    calls a thread, executor, lock, file, socket or remote client, or one such wrapper. So is
    a method that an annotation hands to another thread, and an abstract one if at least half of its implementations
    are. Console output, streams in memory and calls on a repository or other stub make no wrapper."""
    return sum([len(use.lines) for _, use, _ in _through_wrappers(scope)])


_library_calls(
    "CountAtomicUses",
    "uses of atomics and volatile fields",
    "Calls on atomics, and reads and writes of volatile fields.",
    Api.ATOMIC,
    _OURS,
)
_library_calls("CountSleepCalls", "sleeps", "Calls that put the thread to sleep.", Api.SLEEP, _OURS)
_constructs(
    "CountEmptyCatchBlocks",
    "empty catch blocks",
    "`catch` clauses with no statement. A clause with only a comment counts as empty.",
    Mark.EMPTY_CATCH,
    source=_OURS,
)
