from collections.abc import Iterator

from extractor.bodies.access_paths import AccessPath
from extractor.bodies.field_accesses import Access, FieldAccesses, field_accesses, first_in_each_body
from extractor.bodies.guards import Guard, inferred_guards
from extractor.bodies.unit import Method, Unit
from extractor.places import Place
from faultrank.rules.examples import Example
from faultrank.rules.hazards.base import HazardRule
from faultrank.rules.hazards.race_confidence import race_confidence
from faultrank.rules.rule import Finding

_MOST_RELATED = 4
_CPP_CONFIDENCE = 0.7  # reviewers agreed about equally often with each form that is reported in C++
_MOST_EXCEPTIONS = 6  # if more methods than this take no lock, that is the design and not an oversight


class UnguardedField(HazardRule, frozen=True):
    """The field is changed under a lock, and most of its uses hold that lock, but this one does not. Another thread can
    change the field at the same moment. A collection may then be corrupted, and an update of a plain value may be lost.

    Take the lock here too. If the callers hold it, assert that, or say so with `@GuardedBy` or `REQUIRES`.

    The rule leaves out constructors, destructors and methods such as `init`, and fields that are volatile, atomic or
    concurrent. In C++ it also leaves out a class that borrows its mutex or lends it, as its callers mostly hold
    that. So it does with reads in a Swing class, and a method that has a twin such as `addWithLock`. It follows locks
    through the private helpers of a class. A method is reported once for each lock.

    In C++, a change is reported only if no other method changes the field without the lock. Changes in methods such as
    `close`, and assignments to a plain value, are left out.
    """

    name = "unguarded-field"
    title = "A field is used without the lock that guards it"

    field: str
    lock: str
    is_change: bool
    locked_uses: int
    other_uses: int
    held_instead: str = ""  # as the message words it

    @classmethod
    def match(cls, unit: Unit) -> Iterator[Finding]:
        accesses = field_accesses(unit)
        surest: dict[tuple[Method, AccessPath], tuple[float, Guard, Access]] = {}
        for guard in inferred_guards(unit):
            if guard.field.guarded_by or len({each.body for each in guard.unlocked}) > _MOST_EXCEPTIONS:
                continue
            for access in first_in_each_body((*guard.unlocked, *guard.otherwise_locked)):
                confidence = race_confidence(unit, accesses, guard, access)
                key = access.body.method, guard.lock
                if confidence > (surest[key][0] if key in surest else 0):
                    surest[key] = confidence, guard, access
        for confidence, guard, access in surest.values():
            other_uses = len(guard.locked) + len(guard.unlocked) + len(guard.otherwise_locked) - 1
            instead = str(next(iter(accesses.held(access).surely), ""))
            if instead == str(guard.lock):  # as with an inner class's `this`
                instead = f"another object's `{instead}`"
            elif instead:
                instead = f"`{instead}`"
            found = cls(
                guard.field.name, str(guard.lock), guard.changes(access), len(guard.locked), other_uses, instead
            )
            places = [*_unlocked_call(accesses, guard, access), *_evidence(guard)]
            stated = _CPP_CONFIDENCE if unit.language == "cpp" else confidence
            yield found.at(access.body.method, access.node.line, places, stated)

    def message(self) -> str:
        how = f"under {self.held_instead}" if self.held_instead else "without a lock"
        if self.other_uses == 1:
            others = "its other use holds"
        elif self.locked_uses == self.other_uses:
            others = f"its {self.other_uses} other uses hold"
        else:
            others = f"{self.locked_uses} of its {self.other_uses} other uses hold{'s' * (self.locked_uses == 1)}"
        return f"`{self.field}` is {'changed' if self.is_change else 'read'} here {how}, but {others} `{self.lock}`"

    def identity(self) -> str:
        return self.field

    reported = (
        Example(
            "java",
            """
            import java.util.*;
            class Stock {
                private final Map<String, Integer> counts = new HashMap<>();
                synchronized void put(String name) { counts.put(name, 1); }
                synchronized Integer get(String name) { return counts.get(name); }
                public void clear() { counts.clear(); } // reported
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            #include <vector>
            class Stack {
             public:
              void push(int n) { std::lock_guard<std::mutex> hold(mutex_); items_.push_back(n); }
              void pop() { std::lock_guard<std::mutex> hold(mutex_); items_.pop_back(); }
              int top() { std::lock_guard<std::mutex> hold(mutex_); return items_.back(); }
              void clear() { items_.clear(); } // reported
              bool empty() const { return items_.empty(); } // reported
             private:
              std::mutex mutex_;
              std::vector<int> items_;
            };
            """,
        ),
    )
    safe = (
        Example(
            "cpp",
            """
            #include <mutex>
            #include <vector>
            int Find(const std::vector<int>& ids, std::mutex* mutex);
            class Workers {
             public:
              void Add(int id) { std::lock_guard<std::mutex> hold(mutex_); ids_.push_back(id); }
              void Drop() { std::lock_guard<std::mutex> hold(mutex_); ids_.pop_back(); }
              int First() { std::lock_guard<std::mutex> hold(mutex_); return ids_.front(); }
              int Last() { std::lock_guard<std::mutex> hold(mutex_); return ids_.back(); }
              void Clear() { std::lock_guard<std::mutex> hold(mutex_); ids_.clear(); }
              void Register(int id) { ids_.push_back(id); }
              void Unregister() { ids_.pop_back(); }
             private:
              std::mutex mutex_;
              std::vector<int> ids_;
            };
            class Timers {
             public:
              void Add(int id) { std::lock_guard<std::mutex> hold(mutex_); ids_.push_back(id); }
              void Drop() { std::lock_guard<std::mutex> hold(mutex_); ids_.pop_back(); }
              void Stop() { ids_.clear(); }
             private:
              std::mutex mutex_;
              std::vector<int> ids_;
            };
            class Tables {
             public:
              void Add(int id) { std::lock_guard<std::mutex> hold(mutex_); ids_.push_back(id); }
              void Drop() { std::lock_guard<std::mutex> hold(mutex_); ids_.pop_back(); }
              int First() { std::lock_guard<std::mutex> hold(mutex_); return ids_.front(); }
              void Restore() { Fill(); }
             private:
              void Fill() { ids_.push_back(0); }
              std::mutex mutex_;
              std::vector<int> ids_;
            };
            class Peers {
             public:
              void Add(int id) { std::lock_guard<std::mutex> hold(mutex_); ids_.push_back(id); }
              void Drop() { std::lock_guard<std::mutex> hold(mutex_); ids_.pop_back(); }
              int Leader() { return ids_[0]; }
              int Second() { return ids_[1]; }
              int Third() { return ids_[2]; }
             private:
              std::mutex mutex_;
              std::vector<int> ids_;
            };
            class Parts {
             public:
              void Add(int id) { std::lock_guard<std::mutex> hold(mutex_); ids_.push_back(id); }
              void Drop() { std::lock_guard<std::mutex> hold(mutex_); ids_.pop_back(); }
              int Lookup() { return Find(ids_, &mutex_); }
             private:
              std::mutex mutex_;
              std::vector<int> ids_;
            };
            class Journal {
             public:
              void Add(int id) { std::lock_guard<std::mutex> hold(mutex_); ids_.push_back(id); }
              void Drop() { std::lock_guard<std::mutex> hold(mutex_); ids_.pop_back(); }
              int Sum() { std::lock_guard<std::mutex> hold(log_); int n = 0; for (int id : ids_) n += id; return n; }
             private:
              std::mutex log_;
              std::mutex mutex_;
              std::vector<int> ids_;
            };
            class Request {
             public:
              void Issue() { done_ = false; }
              void Finish() { std::lock_guard<std::mutex> hold(mutex_); done_ = true; }
              bool IsDone() { std::lock_guard<std::mutex> hold(mutex_); return done_; }
             private:
              std::mutex mutex_;
              bool done_;
            };
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            #include <vector>
            struct Pool { void push_back(int job); void interrupt(); };
            class Jobs {
             public:
              void add(int id) { std::lock_guard<std::mutex> hold(mutex_); pool_.push_back(id); ids_.push_back(id); }
              void wake() { pool_.interrupt(); }
              bool OwnsLock() const;
              int last() { return OwnsLock() ? ids_.back() : 0; }
             private:
              std::mutex mutex_;
              Pool pool_;
              std::vector<int> ids_;
            };
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            #include <vector>
            class Errors {
             public:
              explicit Errors(std::mutex* mutex) : mutex_(mutex) {}
              void add(int code) { std::lock_guard<std::mutex> hold(*mutex_); codes_.push_back(code); }
              int last() { return codes_.back(); }
             private:
              std::mutex* mutex_;
              std::vector<int> codes_;
            };
            class Queue {
             public:
              void push(int n) { std::lock_guard<std::mutex> hold(mutex_); items_.push_back(n); }
              void reset() { empty(items_); }
              auto Begin() { return items_.begin(); }
              auto End() { return items_.end(); }
             private:
              void empty(std::vector<int>& items) { std::lock_guard<std::mutex> hold(mutex_); items.clear(); }
              std::mutex mutex_;
              std::vector<int> items_;
            };
            """,
        ),
        Example(
            "java",
            """
            import java.util.*;
            class Hooks {
                private final List<Runnable> hooks = new ArrayList<>();
                private boolean sealed;
                public synchronized void add(Runnable hook) { if (!sealed) hooks.add(hook); }
                public void runAll() {
                    synchronized (this) { sealed = true; }
                    for (Runnable hook : hooks) hook.run();
                }
            }
            """,
        ),
        Example(
            "java",
            """
            class Dialect {
                private boolean isStrict;
                private String[] keywords;
                public synchronized void read(String url) {
                    isStrict = url.endsWith("strict");
                    keywords = isStrict ? url.split(",") : new String[0];
                }
                public boolean isStrict() { return isStrict; }
                public String[] keywords() { return keywords; }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            #include <vector>
            class Group {
             public:
              std::mutex& mutex() { return mutex_; }
              void add(int n) { std::lock_guard<std::mutex> hold(mutex_); items_.push_back(n); }
              void pop() { std::lock_guard<std::mutex> hold(mutex_); items_.pop_back(); }
              int first() { return items_.front(); }
             private:
              std::mutex mutex_;
              std::vector<int> items_;
            };
            """,
        ),
        Example(
            "java",
            """
            import java.util.*;
            class Stock {
                private final Map<String, Integer> counts = new HashMap<>();
                Stock() { counts.put("", 0); }
                synchronized void put(String name) { counts.put(name, 1); trim(); }
                synchronized void drop(List<String> names) { names.forEach(name -> counts.remove(name)); }
                private void trim() { counts.remove(""); }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <mutex>
            #include <vector>
            class Stack {
             public:
              ~Stack() { items_.clear(); }
              void push(int n) { std::lock_guard<std::mutex> hold(mutex_); items_.push_back(n); }
              void pop() { mutex_.lock(); drop(); mutex_.unlock(); }
             private:
              void drop() { items_.pop_back(); }
              std::mutex mutex_;
              std::vector<int> items_;
            };
            """,
        ),
        Example(
            "java",
            """
            import java.awt.event.*;
            import java.util.*;
            class Chart implements ActionListener {
                private final List<String> labels = new ArrayList<>();
                public synchronized void add(String label) { labels.add(label); }
                public synchronized void clear() { labels.clear(); }
                public void actionPerformed(ActionEvent event) { labels.forEach(System.out::println); }
            }
            """,
        ),
        Example(
            "cpp",
            """
            #include <memory>
            #include <mutex>
            #include <vector>
            class Users {
             public:
              void Add(int id) { ids_.push_back(id); }
              void AddWithLock(int id) { std::lock_guard<std::mutex> hold(mutex_); ids_.push_back(id); }
              void Drop() { std::lock_guard<std::mutex> hold(mutex_); ids_.pop_back(); }
              void Join() { std::lock_guard<std::mutex> hold(mutex_); if (!count_) count_.reset(new int); }
              std::shared_ptr<int> Count() { return count_; }
             private:
              std::mutex mutex_;
              std::vector<int> ids_;
              std::shared_ptr<int> count_;
            };
            class Log {
             public:
              void Lock() { mutex_.lock(); }
              void Unlock() { mutex_.unlock(); }
              void Put(int n) { std::lock_guard<std::mutex> hold(mutex_); lines_.push_back(n); }
              void Pop() { std::lock_guard<std::mutex> hold(mutex_); lines_.pop_back(); }
              void Truncate() { lines_.clear(); }
             private:
              std::mutex mutex_;
              std::vector<int> lines_;
            };
            class Disks {
             public:
              void Scan() { Insert(1); }
              int First() { std::lock_guard<std::mutex> hold(mutex_); return ids_.front(); }
              int Second() { return ids_[1]; }
              int Third() { return ids_[2]; }
              int Last() { return ids_.back(); }
             private:
              void Insert(int id) { std::lock_guard<std::mutex> hold(mutex_); ids_.push_back(id); }
              std::mutex mutex_;
              std::vector<int> ids_;
            };
            """,
        ),
    )


def _unlocked_call(accesses: FieldAccesses, guard: Guard, access: Access) -> Iterator[Place]:
    """Yields the first call of a private helper that lacks the lock, as that is where the lock belongs."""
    for caller, call in access.body.callers if access.body.method.visibility == "private" else ():
        if (
            accesses.locks.at(caller, call).is_empty
            and not accesses.is_startup(caller)
            and accesses.can_run_unlocked(caller, guard.lock)
        ):
            yield Place(caller.method.file, call.line, f"`{call.name}` is called without the lock")
            return


def _evidence(guard: Guard) -> list[Place]:
    places = (
        Place(
            each.body.method.file,
            each.node.line,
            f"it is {'changed' if guard.changes(each) else 'read'} under the lock",
        )
        for each in sorted(guard.locked, key=lambda each: not guard.changes(each))
    )
    return list(dict.fromkeys(places))[:_MOST_RELATED]
