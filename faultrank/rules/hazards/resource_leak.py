"""The rule `resource-leak`."""

from collections.abc import Iterator

from extractor.bodies import syntax as ast
from extractor.bodies.acquisitions import Evidence
from extractor.bodies.leak_paths import Leak, Way, find_leaks, variable_of
from extractor.bodies.resources import describe, is_listed
from extractor.bodies.unit import Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.rule import Finding

_WAYS: dict[Way, tuple[str, str]] = {  # the words for the message, and for the place
    "return": ("before a `return`", "the return"),
    "end": ("by the end of the method", "the end"),
    "throw": ("before a `throw`", "the throw"),
    "exception": ("if `{}` throws", "the call"),
    "overwritten": ("before it is overwritten", "the assignment"),
}
_CONFIDENCE = {
    Evidence.LIBRARY: 0.9,
    Evidence.FACTORY: 0.85,
    Evidence.RELEASED_HERE: 0.8,
    Evidence.RELEASED_BY_OTHERS: 0.7,
}
_EXCEPTION_FACTOR = 0.85  # such a leak is as sure, but it happens only after another failure
_STATEMENT_FACTOR = 0.8  # an SQL statement is lost only until its connection is closed


class ResourceLeak(HazardRule, frozen=True):
    """A method gets a file, a socket, an executor or memory, and on some path neither releases it nor hands it on.

    Each such call loses a little, so the program fails only after it has run for long, or after many errors. Use
    `try` with resources or `finally` in Java, and a smart pointer or a guard in C++.

    A value is a resource if a library says so, if the same method releases it on another path, or if the other callers
    in the file release it. Whatever is stored, returned or passed to unknown code counts as handed on. In Java, checked
    exceptions are followed. In C++, only a written `throw` is, and an insertion in a `try`.
    `main` and paths that end the process are left out.
    """

    name = "resource-leak"
    title = "A resource is not released on some path"
    confidence = 0.85

    variable: str
    source: str
    way: Way
    failing_call: str
    is_released_elsewhere: bool

    reported = (
        Example(
            "java",
            """
            import java.io.*;
            class Pool {
              int first(File file) throws IOException {
                InputStream in = new FileInputStream(file); // reported
                int first = in.read();
                in.close();
                return first;
              }
            }
            """,
        ),
        Example(
            "cpp",
            """
            struct Item { bool load(); };
            Item* make() {
              Item* item = new Item; // reported
              if (!item->load()) return nullptr;
              return item;
            }
            """,
        ),
    )
    safe = (
        Example(
            "cpp",
            """
            #include <map>
            #include <vector>
            struct Task { int id; };
            enum class Side { read, write };
            class Tasks {
              std::map<int, Task*> readers_, writers_;
              std::vector<Task*> slots_;
              void add(Side side, int id) {
                Task* task = new Task;
                switch (side) {
                  case Side::read: readers_.insert(std::make_pair(id, task)); break;
                  case Side::write: writers_.insert(std::make_pair(id, task)); break;
                }
              }
              void fill() { for (auto& slot : slots_) slot = new Task; }
            };
            """,
        ),
        Example(
            "cpp",
            """
            struct Key { int code; };
            void bind(QList<Key*>* lists, const QList<int>& buttons) {
              Key* key = new Key;
              for (int button : buttons) lists[button] << key;
            }
            """,
        ),
        Example(
            "java",
            """
            import java.io.*;
            class Pool {
              int first(File file) throws IOException {
                try (InputStream in = new FileInputStream(file)) { return in.read(); }
              }
            }
            """,
        ),
        Example(
            "cpp",
            """
            struct Item { bool load(); };
            Item* make() {
              Item* item = new Item;
              if (item->load()) return item;
              delete item;
              return nullptr;
            }
            """,
        ),
        Example(
            "java",
            """
            import java.io.*;
            class Pool {
              static class BufferOutputStream extends ByteArrayOutputStream { BufferOutputStream(int size) { } }
              void fill(int length, boolean isKnown) throws IOException {
                OutputStream out = null;
                try {
                  int size = Math.min(4096, length);
                  if (length == 0) return;
                  out = new BufferOutputStream(isKnown ? size : 512);
                } finally { if (out != null) out.close(); }
              }
            }
            """,
        ),
    )

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        for leak in find_leaks(unit):
            found, variable = leak.acquisition, variable_of(leak.acquisition)
            is_exception = leak.way == "exception"
            details = cls(
                variable.name if variable else "",
                describe(found.node),
                leak.way,
                describe(leak.at) if is_exception else "",
                bool(found.releases),
            )
            confidence = _CONFIDENCE[found.evidence] * (_EXCEPTION_FACTOR if is_exception else 1)
            if isinstance(found.node, ast.Call) and is_listed("java.closed_with_receiver", found.node.name):
                confidence *= _STATEMENT_FACTOR
            yield details.at(leak.method, found.node.line, _places(leak), confidence)

    def message(self) -> str:
        subject = f"`{self.variable}`, from `{self.source}`," if self.variable else f"the result of `{self.source}`"
        elsewhere = ", though it is released elsewhere" if self.is_released_elsewhere else ""
        return f"{subject} is not released {_WAYS[self.way][0].format(self.failing_call)}{elsewhere}"

    def identity(self) -> str:
        return self.variable or self.source


def _places(leak: Leak) -> list[Place]:
    file = leak.method.file
    lost = Place(file, getattr(leak.at, "last_line", leak.at.line), _WAYS[leak.way][1])
    lines = sorted({node.line for node in leak.acquisition.releases})
    return [lost, *(Place(file, line, "released") for line in lines[:3])]
