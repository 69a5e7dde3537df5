"""Ordinary ways to lock and to stop threads. Only a line that ends in a comment with a rule's name is reported."""

import re

import pytest

import faultrank
from tests.support import write_tree

JAVA = """import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;
class Guarded {
  private final Lock lock = new ReentrantLock();
  private int count;
  public void add() { lock.lock(); try { count++; } finally { lock.unlock(); } }
  public int count() { lock.lock(); try { return count; } finally { lock.unlock(); } }
  public void reset() { try (Held held = new Held(lock)) { count = 0; } }
  @PostConstruct void seed() { count = 1; }
}
class Stock {
  private final Map<String, Integer> counts = new HashMap<>();
  public synchronized void add(String name) { bump(name, 1); }
  public synchronized void take(String name) { bump(name, -1); }
  public synchronized Integer count(String name) { return counts.get(name); }
  public void restock(String name) { bump(name, 10); }
  private void bump(String name, int by) { counts.merge(name, by, Integer::sum); } // unguarded-field
}
class Outer {
  private final List<String> names = new ArrayList<>();
  public synchronized void add(String name) { names.add(name); }
  public synchronized String first() { return names.get(0); }
  public Runnable cleaner() {
    return new Runnable() { public synchronized void run() { names.clear(); } }; // unguarded-field
  }
}
class Account {
  @GuardedBy("this") private long total;
  Account() { raise(); }
  @GuardedBy("this") private void raise() { total++; }
  @GuardedBy("this") void raiseTwice() { raise(); raise(); }
  public synchronized void add() { raise(); }
  public void forgets() { raise(); } // guarded-by-ignored
}
class OtherLocks {
  private final Semaphore permit = new Semaphore(1);
  private final StampedLock stamped = new StampedLock();
  @GuardedBy("permit") private int first;
  @GuardedBy("stamped") private int second;
  @GuardedBy("the UI thread") private int third;
  public void first() { permit.acquireUninterruptibly(); try { first++; } finally { permit.release(); } }
  public void second() { long stamp = stamped.writeLock(); try { second++; } finally { stamped.unlockWrite(stamp); } }
  public void third() { third++; }
}
class Bank {
  public void move(Account from, Account to) { synchronized (from) { synchronized (to) { to.add(); } } } // lock-order
  public void list(Account one, Stock stock) { synchronized (one) { synchronized (stock) { one.add(); } } }
}
class Ticker {
  private final ScheduledExecutorService lost = Executors.newScheduledThreadPool(1); // unreleased-field
  private final ScheduledExecutorService stopped = Executors.newScheduledThreadPool(1);
  public void start(Runnable task) {
    lost.scheduleAtFixedRate(task, 1, 1, TimeUnit.SECONDS);
    stopped.scheduleAtFixedRate(task, 1, 1, TimeUnit.SECONDS);
  }
  public void close() { stopped.shutdown(); }
}
class Worker {
  private final Thread thread = new Thread(this::work);
  private boolean isDone;
  private void work() { while (true) { synchronized (this) { if (isDone) return; } } }
  public synchronized void stop() throws Exception { isDone = true; thread.join(); } // blocking-wait-under-lock
}
"""

CPP = """#include <map>
#include <mutex>
#include <thread>
#define REQUIRES(lock)
#define ACQUIRE(lock)
class Counter {
  std::mutex mutex_;
  int count_ = 0;
  void zero() { count_ = 0; }
  void raise() REQUIRES(mutex_) { ++count_; }
 public:
  void add() { std::lock_guard<std::mutex> hold(mutex_); raise(); }
  int count() { std::lock_guard<std::mutex> hold(mutex_); return count_; }
  void forgets() { raise(); } // guarded-by-ignored
  void lock();
  void unlock();
  void throughItself() { std::lock_guard<Counter> hold(*this); raise(); }
  void begin() ACQUIRE(mutex_);
  void throughAnnotation() {
    begin();
    raise();
  }
  void reset() {
#ifdef THREADS
    std::lock_guard<std::mutex> hold(mutex_);
#endif
    count_ = 1;
    zero();
  }
};
class Poller {
  std::thread lost_, joined_;
 public:
  void start() {
    lost_ = std::thread([] {}); // started-not-stopped
    joined_ = std::thread([] {});
  }
  ~Poller() { joined_.join(); }
};
class Table {
  int* cells_ = new int[9];
 public:
  ~Table() {
#ifdef FREE_AT_EXIT
    delete[] cells_;
#endif
  }
};
class Names {
  std::mutex mutex_;
  std::map<int, int> all_;
 public:
  void add(int key) { std::lock_guard<std::mutex> hold(mutex_); all_[key] = 1; }
  int find(int key) { std::lock_guard<std::mutex> hold(mutex_); return all_.at(key); }
  void clear() { all_.clear(); } // unguarded-field
};
struct Account { std::mutex mutex; };
void move(Account& from, Account& to) {
  std::lock_guard<std::mutex> first(from.mutex);
  std::lock_guard<std::mutex> second(to.mutex); // lock-order
}
void prune(std::map<int, int>& all) {
  for (auto at = all.begin(); at != all.end(); ++at) if (!at->second) all.erase(at); // changed-while-iterated
  for (auto at = all.begin(); at != all.end(); ++at) if (!at->second) { all.erase(at); break; }
  for (auto at = all.begin(); at != all.end();) if (!at->second) at = all.erase(at); else ++at;
  for (int key = 0; key < 9; ++key) all.erase(key);
}
"""

SOURCES = {"Ordinary.java": JAVA, "ordinary.cpp": CPP}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return faultrank.hazards(write_tree(tmp_path_factory.mktemp("ordinary"), SOURCES), jobs=1)


@pytest.mark.parametrize("file", SOURCES)
def test_exactly_the_marked_lines_are_reported(found, file):
    lines, rows = SOURCES[file].splitlines(), found[found["file"] == file]
    marked = {(line, mark[1]) for line in lines if (mark := re.search(r"// ([a-z-]+)$", line))}
    assert {(lines[row.line - 1], row.rule) for row in rows.itertuples()} == marked


def test_a_message_names_the_caller_that_forgets_and_tells_two_objects_apart(found):
    messages = found.set_index("method")["message"]
    assert "`bump` is called without the lock at line 17" in messages["bump"]
    assert "under another object's `this`" in messages["run"]
