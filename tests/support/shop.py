"""A small Java project with a known history, for the tests of reasons and plans."""

from types import SimpleNamespace

from tests.support.repos import Repo

POOL = """package net;

class Pool {
    int size;

    int getSize() { return size; }

    int drain(int[][] queues) {
        int total = %d;
        for (int[] queue : queues) {
            for (int item : queue) {
                if (item > 0) {
                    if (item < 9) {
                        total += item;
                    }
                }
            }
        }
        return total;
    }

    void pause() throws Exception {
        synchronized (this) {
            size++;
            Thread.sleep(%d);
        }
    }

    void close(java.io.Reader reader) {
        try {
            reader.close();
        } catch (java.io.IOException ignored) {
        }
    }
}
"""


def plain(name):
    body = "        int a = n + 1;\n        int b = a * 2;\n        int c = b - n;\n        return c;\n"
    return f"class {name} {{\n    int of{name}(int n) {{\n{body}    }}\n}}\n"


def shop_project(folder):
    """`drain` is fixed on days 10, 600, 700 and 800, and `pause` is edited on day 900, the last."""
    repo = Repo(folder)
    files = {
        f"{folder}/{folder.title()}{at}.java": plain(f"{folder.title()}{at}")
        for folder in ("ui", "db")
        for at in range(4)
    }
    test = "package net;\nclass PoolTest { void run() { new Pool().getSize(); } }\n"
    repo.commit("Start", files | {"net/Pool.java": POOL % (0, 0), "test/net/PoolTest.java": test}, day=0)
    fixes = [
        repo.commit(f"Fix crash in drain {day}", {"net/Pool.java": POOL % (day, 0)}, day=day)
        for day in (10, 600, 700, 800)
    ]
    edit = repo.commit("Add a longer pause", {"net/Pool.java": POOL % (800, 5)}, day=900)
    return SimpleNamespace(path=repo.path, fixes=fixes, edit=edit)
