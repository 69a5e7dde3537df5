import os
import subprocess

import pytest

from extractor.discovery.opening import open_tree
from extractor.discovery.tree import Settings
from tests.support import write_tree


class Project:
    """A folder to write files into, commit and open."""

    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)

    def write(self, *names, text="class A {}\n"):
        write_tree(self.path, dict.fromkeys(names, text))
        return self

    def git(self, *arguments, stdin=""):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *identity, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.path, env=environment, input=stdin.encode(), check=True, capture_output=True
        )
        return done.stdout.decode().strip()

    def commit(self):
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")
        return self.git("rev-parse", "HEAD")

    def open(self, below="", rev=None, **settings):
        return open_tree(self.path / below, rev, Settings(**settings))

    def tree(self, below="", rev=None, **settings):
        with self.open(below, rev, **settings) as tree:
            return tree

    def paths(self, below="", rev=None, **settings):
        return [file.path for file in self.tree(below, rev, **settings).files]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def other(tmp_path):
    return Project(tmp_path / "other")
