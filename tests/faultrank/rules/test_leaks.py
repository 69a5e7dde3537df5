"""Ordinary ways to own a resource. Only a line that ends in a comment with a rule's name is to be reported."""

import re

import pytest

from extractor.bodies.building import unit_sources
from extractor.discovery.tree import Settings
from extractor.running.run import Run
from extractor.snapshot import open_snapshot
from faultrank.rules.catalogue import rules_of_kind
from faultrank.rules.hazards.base import HazardRule
from tests.support import write_tree

LOCALS_JAVA = """import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;
import javax.sql.DataSource;
class Locals {
  private final List<Closeable> open = new ArrayList<>();
  String wrapped(File file) throws IOException {
    try (BufferedReader in = new BufferedReader(new FileReader(file))) { return in.readLine(); }
  }
  String wrappedAndLost(File file) throws IOException {
    return new BufferedReader(new FileReader(file)).readLine(); // resource-leak
  }
  int declaredBefore(File file) throws IOException {
    InputStream in = new FileInputStream(file);
    try (in) { return in.read(); }
  }
  int closedInFinally(File file) throws IOException {
    InputStream in = null;
    try { in = new FileInputStream(file); return in.read(); } finally { if (in != null) in.close(); }
  }
  void remembered(File file) throws IOException { open.add(new FileInputStream(file)); }
  Stream<String> returnedStream(Path path) throws IOException { return Files.lines(path).map(String::trim); }
  Stream<String> returnedSorted(Path path) throws IOException { return Files.lines(path).sorted().skip(1); }
  long counted(Path path) throws IOException {
    return Files.lines(path).filter(String::isEmpty).count(); // resource-leak
  }
  List<Path> listed(Path path) throws IOException {
    try (Stream<Path> all = Files.walk(path).filter(Files::isRegularFile)) { return all.collect(Collectors.toList()); }
  }
  void closedThroughStage(Path path) throws IOException {
    Stream<String> lines = Files.lines(path).map(String::trim);
    try { lines.forEach(System.out::println); } finally { lines.close(); }
  }
  void appended(File file) throws IOException { new PrintWriter(file).append("a").close(); }
  String scanned(File file) throws IOException {
    Scanner in = new Scanner(file); // resource-leak
    return in.nextLine();
  }
  String typed() { return new Scanner(System.in).nextLine(); }
  String parsed(String text) { return new Scanner(text).next(); }
  Properties loaded(File file) throws IOException {
    Properties all = new Properties();
    all.load(new FileInputStream(file)); // resource-leak
    return all;
  }
  void served(ServerSocket server, Executor pool) throws IOException {
    while (true) { Socket client = server.accept(); pool.execute(() -> handle(client)); }
  }
  void handle(Socket client) { }
  ExecutorService notYetWorking(File file) throws IOException {
    ExecutorService pool = Executors.newFixedThreadPool(2);
    Files.size(file.toPath());
    return pool;
  }
  void periodic(Runnable task) {
    ScheduledExecutorService timer = Executors.newScheduledThreadPool(1);
    timer.scheduleAtFixedRate(task, 1, 1, TimeUnit.SECONDS);
  }
  static void forceDelete(File file) { }
  void replaced(String name) { File file = new File(name); if (file.exists()) forceDelete(file); }
  Socket connected(SocketAddress address) throws IOException {
    Socket socket = new Socket();
    socket.connect(address);
    return socket;
  }
  boolean queried(DataSource source) throws SQLException {
    try (Connection connection = source.getConnection()) { return connection.createStatement().execute("a"); }
  }
  boolean queriedAndLost(DataSource source) throws SQLException {
    Connection connection = source.getConnection(); // resource-leak
    return connection.createStatement().execute("a");
  }
  void pooled(Runnable task) throws InterruptedException {
    ExecutorService pool = Executors.newFixedThreadPool(2);
    pool.execute(task);
    Thread.sleep(1);
    pool.shutdown();
  }
  void pooledAndLost(Runnable task) {
    ExecutorService pool = Executors.newFixedThreadPool(2); // resource-leak
    pool.execute(task);
  }
  void stoppedByHook(Runnable task) {
    ExecutorService pool = Executors.newFixedThreadPool(2);
    Runtime.getRuntime().addShutdownHook(new Thread(pool::shutdown));
    pool.execute(task);
  }
  void closedBySubclassHook(File file) throws IOException { finish(new FileInputStream(file)); }
  void finish(InputStream in) throws IOException { in.close(); }
  void locked(File file) throws IOException {
    try (java.nio.channels.FileChannel channel = new RandomAccessFile(file, "rw").getChannel()) { channel.size(); }
  }
  boolean exists(String name) { return getClass().getResourceAsStream(name) != null; } // resource-leak
  void probed(int port) throws IOException { new ServerSocket(port).close(); }
  void redirected(File file) throws IOException { System.setOut(new PrintStream(file)); }
  void lombok(File file) throws IOException { @lombok.Cleanup InputStream in = new FileInputStream(file); in.read(); }
  void byCloser(Closer closer, File file) throws IOException {
    InputStream in = closer.register(new FileInputStream(file));
    in.read();
  }
  void chosen(File file) throws IOException {
    PrintStream out = file == null ? System.out : new PrintStream(file);
    out.println();
    if (file != null) out.close();
  }
  Callable<InputStream> supplied(File file) { return () -> new FileInputStream(file); }
  Callable<Socket> referred(ServerSocket server) { return server::accept; }
  void deleted(Client client, boolean wanted) { Table table = client.openTable(); if (wanted) table.newDelete(); }
  void watched(TimerTask task) { new Timer(true).schedule(task, 1, 1); }
  void skipped(List<File> files) throws IOException {
    for (File file : files) {
      InputStream in = new FileInputStream(file); // resource-leak
      if (file.isHidden()) continue;
      in.close();
    }
  }
}
"""

OWNERS_JAVA = """import java.util.concurrent.*;
import javax.annotation.PreDestroy;
import org.springframework.context.annotation.Bean;
class Owners {
  @Bean ExecutorService workers() { return Executors.newFixedThreadPool(2); }
  static class Managed {
    private final ExecutorService pool = Executors.newFixedThreadPool(2);
    void stop() { }
    @PreDestroy void end() { pool.shutdownNow(); }
  }
  static class Injected implements AutoCloseable {
    private final ExecutorService pool;
    Injected(ExecutorService pool) { this.pool = pool; }
    public void close() { }
  }
  static class ByReference implements AutoCloseable {
    private final ExecutorService pool = Executors.newFixedThreadPool(2);
    public void close() { java.util.Optional.of(pool).ifPresent(ExecutorService::shutdown); }
  }
  static class Cancels implements AutoCloseable {
    private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(1); // unreleased-field
    private Future<?> task;
    void start(Runnable work) { task = timer.schedule(work, 1, TimeUnit.SECONDS); }
    public void close() { task.cancel(true); }
  }
  static class Lends implements AutoCloseable {
    private final ExecutorService pool = Executors.newFixedThreadPool(2); // unreleased-field
    CompletableFuture<Void> run(Runnable work) { return CompletableFuture.runAsync(work, pool); }
    public void close() { }
  }
  static class Several implements AutoCloseable {
    private final Injected[] parts = new Injected[2];
    public void close() { parts[0].close(); }
  }
  static class Counts {
    private final java.util.concurrent.atomic.AtomicInteger active = new java.util.concurrent.atomic.AtomicInteger();
    void run(Runnable work) {
      active.incrementAndGet(); // unbalanced-pair
      if (work == null) return;
      work.run();
      active.decrementAndGet();
    }
    void runOrUndo(Runnable work) {
      active.incrementAndGet();
      if (work == null) { active.decrementAndGet(); return; }
      work.run();
      active.decrementAndGet();
    }
  }
}
"""

LOCALS_CPP = """#include <cstdio>
#include <memory>
#include <string>
#include <vector>
#include <QWidget>
struct Item { bool load(); void setParent(Item*); int size; };
struct Node { explicit Node(Node* parent); void show(); Node* next; int size; };
struct Stream;
struct Queue;
Stream* adopt_descriptor(int fd);
bool greet(Stream*);
void take(Item*);
void fill(Item**);
char* xstrdup(const char*);
void* pool_malloc(void* pool, int size);
std::unique_ptr<Item> wrapped() { Item* raw = new Item; std::unique_ptr<Item> item(raw); item->load(); return item; }
std::shared_ptr<Item> shared() { auto* raw = new Item; return std::shared_ptr<Item>(raw); }
void emplaced(std::vector<std::unique_ptr<Item>>& all) { all.emplace_back(new Item); }
void reset(std::unique_ptr<Item>& item) { item.reset(new Item); }
void handed() { Item* item = new Item; take(item); }
void given(Item** out) { Item* item = new Item; *out = item; }
void chained(Item** out) { Item* item; *out = item = new Item; }
void swapped() { Item* item = new Item; fill(&item); }
void linked(Node* head) { Node* node = new Node(nullptr); head->next = node; }
void withParent(QWidget* parent) { QLabel* label = new QLabel(parent); label->show(); }
struct Panel : QWidget { explicit Panel(QWidget*); int size; };
void ownWidget(QWidget* parent) { Panel* panel = new Panel(parent); panel->size = 1; }
void ownTree(Node* parent) { Node* node = new Node(parent); node->size = 1; }
struct Dialog : QDialog { void done() { QDialog::accept(); } bool load(int mode) { return open(mode); } };
void selfOwned() { new Item; }
void bound(Queue& queue) { Item* item = new Item; queue.post(std::bind(&take, item)); }
void threaded() { Item* item = new Item; std::thread worker(take, item); worker.detach(); }
void captured(Queue& queue) { Item* item = new Item; queue.post([item] { delete item; }); }
void capturedAs(Queue& queue) { Item* item = new Item; queue.post([own = item] { delete own; }); }
void streamed(Queue& queue) { Item* item = new Item; queue << item; }
void streamedDirectly(Queue& queue) { queue << new Item; }
void appended(Queue& queue) { Item* item = new Item; queue += item; }
void asNumber(long* out) { Item* item = new Item; long handle = (long)item; *out = handle; }
void braced() { std::unique_ptr<Item> item{new Item}; }
void inScopedPointer() { QScopedPointer<Item> item(new Item); }
void inArray(Item** all) { for (int i = 0; i < 2; i++) all[i] = new Item; }
void asked(bool wanted) { Item* item = wanted ? new Item : nullptr; if (item) item->load(); delete item; }
void grown() { char* text = (char*)malloc(8); text = (char*)realloc(text, 16); free(text); }
void redirected(const char* name) { int fd = open(name, 0); dup2(fd, 1); if (fd != 1) close(fd); }
void redirectedHigh(const char* name) { int fd = open(name, 0); dup2(fd, 1); if (fd > 2) close(fd); }
void onStackOrHeap(int size) {
  char small[8];
  char* text = size > 8 ? new char[size] : small;
  if (text != small) delete[] text;
}
int listening(Address* address) {
  int fd = socket(2, 1, 0); // resource-leak
  if (fd == -1 || bind(fd, address, 8) < 0) return -1;
  return fd;
}
Item* create() { return new Item; }
void registered(Queue& queue) { queue.factory = create; }
Item& single() { static Item* item = new Item; return *item; }
int sized() { Item* item = new Item; return item->size; } // resource-leak
int guarded(const char* name) {
  FILE* file = fopen(name, "r");
  if (!file) return -1;
  std::unique_ptr<FILE, int (*)(FILE*)> guard(file, fclose);
  return fgetc(file);
}
int deferred(const char* name) {
  FILE* file = fopen(name, "r");
  auto end = finally([&] { fclose(file); });
  if (fgetc(file) < 0) return -1;
  return 0;
}
int jumped(const char* name) {
  int result = -1;
  char* text = (char*)malloc(8);
  FILE* file = fopen(name, "r");
  if (!file) goto done;
  result = fread(text, 1, 8, file);
  fclose(file);
done:
  free(text);
  return result;
}
int second(const char* name) {
  char* text = (char*)malloc(8); // resource-leak
  FILE* file = fopen(name, "r");
  if (!file) return -1;
  fclose(file);
  free(text);
  return 0;
}
int adopted(const char* name) {
  int fd = open(name, 0);
  if (fd < 0) return -1;
  Stream* stream = adopt_descriptor(fd);
  if (!stream) { close(fd); return -1; }
  if (!greet(stream)) return -1;
  return 0;
}
std::string copied(const char* name) { char* text = xstrdup(name); return std::string(text); } // resource-leak
std::string converted(const char* name) { char* text = strdup(name); return text; } // resource-leak
void pooled(void* pool) { char* text = (char*)pool_malloc(pool, 8); text[0] = 0; }
bool stored(std::vector<Item*>& all) {
  Item* item = new Item; // resource-leak
  try { all.push_back(item); } catch (...) { return false; }
  return true;
}
Stream* open_stream(int* status);
void close_stream(Stream*);
int toldByStatus() {
  int status = 0;
  Stream* stream = open_stream(&status);
  if (FAILED(status)) return -1;
  close_stream(stream);
  return 0;
}
bool toldByFlag(const char* name) {
  FILE* file = fopen(name, "r");
  bool ok = file != nullptr;
  if (ok) fclose(file);
  return ok;
}
void sliced(char** rows, int count) {
  char* row = (char*)calloc(count, 8);
  for (int i = 0; i < count; i++, row += 8) rows[i] = row;
}
Node* listed(int count) {
  Node *head = nullptr, *tail = nullptr;
  while (count--) {
    Node* node = (Node*)calloc(1, 16);
    if (tail) { tail->next = node; tail = node; } else tail = head = node;
  }
  return head;
}
void chosenParent(Node* a, Node* b) { Node* node = new Node(a ? a : b); node->size = 1; }
struct Text { bool Create(); bool Open(); void Close(); int Size(); ~Text(); };
struct Message { bool init(); void close(); int size(); };
int notClosed() {
  Message message;
  message.init(); // resource-leak
  if (message.size() > 8) { message.close(); return 1; }
  return 0;
}
int closedByDestructor() {
  Text text;
  text.Create();
  if (text.Open()) { if (text.Size()) return 1; text.Close(); }
  return 0;
}
int list_take(Queue*, void*);
Queue* list_new();
void list_free(Queue*);
int appendedOrFreed(Queue* list) {
  char* text = strdup("a");
  if (list_take(list, text) < 0) { free(text); goto fail; }
  if (list_take(list, nullptr) < 0) goto fail;
  return 0;
fail:
  return -1;
}
int appendedInTurn(Queue* list) {
  char* text = strdup("a");
  if (list_take(list, text) < 0) goto free_text;
  if (!greet(nullptr)) return -1;
  text = strdup("b");
  if (list_take(list, text) < 0) goto free_text;
  return 0;
free_text:
  free(text);
  return -1;
}
int wrongLabel(Queue** out, Item* item) {
  Queue* list = list_new(); // resource-leak
  if (list_take(list, item) < 0) goto free_list;
  if (!item->load()) goto fail;
  *out = list;
  return 0;
free_list:
  list_free(list);
fail:
  return -1;
}
void ownedByFlag(int size) {
  char* text = nullptr;
  Boolean owned = False;
  if (size) { text = new char[size]; owned = True; }
  if (owned) delete[] text;
}
void inserted(Link* last, Link** tail) { Link* link = new Link; link->addAfter(last); if (*tail == last) *tail = link; }
Node* createChild(Node& parent) { return new Node(&parent); }
void dropped(Node& parent) { (void)createChild(parent); }
int inFreeSlot(Item** slots, int count) {
  Item* item = new Item;
  int i;
  for (i = 0; i < count; i++) if (!slots[i]) { slots[i] = item; break; }
  if (i == count) { delete item; return -1; }
  return 0;
}
int exported(Queue* plugin) {
  char* context = (char*)malloc(8);
  plugin_set_context(plugin, context);
  if (configure(plugin, context) < 0) return -1;
  if (start(plugin) < 0) { free(context); context = nullptr; }
  return 0;
}
int takenOut(char** out) {
  Buffer buffer;
  buffer_init(&buffer);
  if (buffer_write(&buffer, "a") < 0) { buffer_destroy(&buffer); return -1; }
  *out = buffer.data;
  return 0;
}
void allocatedInPlace(Queue* queue) { params_malloc(&queue->params); }
void replacedIfPresent(Mesh* mesh) {
  float* normals = nullptr;
  if (mesh->hasNormals()) normals = new float[3];
  if (mesh->normals) { delete[] mesh->normals; mesh->normals = normals; }
}
struct Scene { explicit Scene(int id); ~Scene(); int size; };
void selfRegistered(int id) { Scene* scene = new Scene(id); scene->size = 1; }
"""

OWNERS_CPP = """#include <map>
#include <memory>
#include <vector>
#include <QObject>
struct Item { void run(); };
class Smart { std::unique_ptr<Item> item_; public: Smart() : item_(new Item) {} ~Smart() {} };
class Window : public QObject { QTimer* timer_; public: Window() { timer_ = new QTimer(this); } ~Window() {} };
class Borrows { Item* item_; public: explicit Borrows(Item* item) : item_(item) {} ~Borrows() {} };
class Forgets { Item* item_; public: Forgets() : item_(new Item) {} ~Forgets() {} }; // unreleased-field
class Observes { std::vector<Item*> items_; public: void add(Item* item) { items_.push_back(item); } };
class Lazy {
  Item* item_ = nullptr;
 public:
  ~Lazy() { delete item_; }
  void init() { item_ = new Item; }
  void use() { if (!item_) item_ = new Item; item_->run(); }
  void choose(bool wanted) {
    if (wanted) { item_ = new Item; } // overwritten-field
    else { delete item_; item_ = nullptr; }
  }
};
class TwoPhases {
  Item* item_ = nullptr;
 public:
  ~TwoPhases() {}
  void init() { item_ = new Item; }
  void removed() { delete item_; }
};
class Recycles {
  std::vector<Item*> all_, idle_;
 public:
  ~Recycles() { for (Item* item : all_) delete item; }
  void shrink() { Item* item = idle_.back(); idle_.pop_back(); all_.pop_back(); delete item; }
};
class Single {
  Item* item_;
  Single() : item_(new Item) {}
 public:
  ~Single() {}
  static Single& get() { static Single single; return single; }
};
class Form : public ui::Window { ui::Input* name_; public: Form() { name_ = new ui::Input(0, 0); } ~Form() {} };
class Parent : public Tree {
  Item* child_;
 public:
  ~Parent() {}
  bool replace(int size) { delete child_; child_ = new Item; addChild(child_); return true; }
};
struct Bucket { std::vector<Item*> items; };
void shrink(Bucket* bucket) { Item* item = bucket->items.back(); bucket->items.pop_back(); delete item; }
struct Details { Item* item; ~Details() {} };
class Facade {
  Details* details_;
 public:
  Facade() : details_(new Details) { details_->item = new Item; }
  ~Facade() { delete details_->item; delete details_; }
};
class Starter {
  std::thread* thread_;
  int result_;
 public:
  ~Starter() {}
  void start() { thread_ = new std::thread([] {}); }
  int result() { thread_->join(); delete thread_; return result_; }
};
class Nested {
  int depth_ = 0;
 public:
  bool visit(Item* item) {
    depth_++; // unbalanced-pair
    if (!item) return false;
    item->run();
    depth_--;
    return true;
  }
};
"""

SOURCES = {"Locals.java": LOCALS_JAVA, "Owners.java": OWNERS_JAVA, "locals.cpp": LOCALS_CPP, "owners.cpp": OWNERS_CPP}
SOURCES["names.c"] = "struct cell { int size; };\nint size_of(struct cell* new) { return new == 0 ? 0 : new->size; }"


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    path = tmp_path_factory.mktemp("leaks")
    write_tree(path, SOURCES)
    with open_snapshot(path, None, Settings(all=True), Run(jobs=1)) as snapshot:
        units = [source.build() for source in unit_sources(snapshot.tree, snapshot.system, snapshot.run)]
    return [finding for unit in units for rule in rules_of_kind(HazardRule) for finding in rule.match(unit)]


@pytest.mark.parametrize("file", SOURCES)
def test_exactly_the_marked_lines_are_reported(found, file):
    lines = SOURCES[file].splitlines()
    marked = {(line, mark[1]) for line in lines if (mark := re.search(r"// ([a-z-]+)$", line))}
    assert {(lines[each.line - 1], each.rule.name) for each in found if each.entity.file == file} == marked
