"""One small project in Java and C++, with fixes, hazards and a coverage report, whose page many tests share."""

from pathlib import Path
from typing import NamedTuple

from tests.support.commands import run
from tests.support.repos import Repo

TREE = "src/org/acme/server/DataTree.java"
TREE_SOURCE = """package org.acme.server;
public class DataTree {
    public int processTxn(int n) { return n + %d; }
    public int processTxnHeader(int n) {
        for (int i = 0; i < n; i++) {
            if (i > %d && n > 2) { n -= processTxn(i); }
        }
        return n;
    }
}
"""
OTHERS = {
    "src/org/acme/Client.java": """package org.acme;
public class Client {
    static class SendThread {
        int run() { return 1; }
    }
}
""",
    # Each method leaves its stream open.
    "src/org/acme/Réader.java": "package org.acme;\nimport java.io.*;\npublic class Réader {\n"
    + "".join(
        f"    public int read{at}(File f) throws IOException {{ InputStream in = new FileInputStream(f);"
        f" return in.read() + {at}; }}\n"
        for at in range(7)
    )
    + "}\n",
    "src/org/acme/Many.java": "package org.acme;\npublic class Many {\n"
    + "".join(f"    int get{at}() {{ return {at}; }}\n" for at in range(130))
    + "}\n",
    "native/socket_base.cpp": """namespace zmq {
struct socket_base_t { int send(int n); int send_all(int n); };
int socket_base_t::send(int n) { return n; }
int socket_base_t::send_all(int n) {
    while (n > 0) { if (n % 2) { n -= send(1); } else { n /= 2; } }
    return n;
}
}
""",
}
LCOV = f"SF:{TREE}\nDA:3,1\nDA:5,0\nDA:6,0\nDA:8,0\nend_of_record\n"


class Service(NamedTuple):
    path: Path
    options: list
    report: Path


def service_project(folder):
    repo = Repo(folder / "service")
    repo.commit("Import", {**OTHERS, TREE: TREE_SOURCE % (0, 0)})
    for at in range(1, 13):
        repo.commit(f"Fix crash {at}", {TREE: TREE_SOURCE % (min(at, 1), at)})
    (folder / "lcov.info").write_text(LCOV)
    options = ["--coverage", folder / "lcov.info"]
    run("rank", repo.path, *options, "--report", folder / "report.html")
    return Service(repo.path, options, folder / "report.html")
