"""Small repositories with a known history."""

import os
import random
import subprocess

from extractor.history.commits import DAY
from extractor.history.log.reading import read_history
from extractor.running.run import Run
from tests.support import skip_refused_names

START = 1_577_880_000  # noon on 2020-01-01


def java(name, values):
    """A class with a method for each value. The lines differ between classes, so git sees no false rename."""
    methods = "".join(f"    int {name.lower()}{i}() {{ return {value}; }}\n" for i, value in enumerate(values))
    return f"class {name} {{\n{methods}}}\n"


class Repo:
    def __init__(self, path, *init_options):
        self.path = path
        self.day = 0
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main", *init_options)

    def git(self, *arguments, author="one"):
        when = f"{START + round(self.day * DAY)} +0000"
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            environment |= {f"GIT_{role}_NAME": author, f"GIT_{role}_EMAIL": f"{author}@example.com"}
            environment[f"GIT_{role}_DATE"] = when
        command = ["git", "-c", "protocol.file.allow=always", "-c", "maintenance.auto=false", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.path, env=environment, check=True, capture_output=True)
        return done.stdout.decode().strip()

    def commit(self, message, files, day=None, author="one"):
        """`files` maps a path to its text or bytes, or to None to delete it."""
        skip_refused_names(files)
        self.day = self.day + 1 if day is None else day
        for name, text in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink() if text is None else file.write_bytes(text if isinstance(text, bytes) else text.encode())
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, author=author)
        return self.git("rev-parse", "HEAD")

    def history(self):
        return read_history(self.path, None, Run(jobs=1))


def troubled_project(path):
    """Three years of 40 files. The 12 in core/ get all the fixes, though the others are larger."""
    repo, chance = Repo(path), random.Random(1)
    sizes = {f"core/Core{i}.java": 5 + i % 4 for i in range(12)} | {f"ui/Ui{i}.java": 8 + i % 9 for i in range(28)}

    def version(file, number):
        return java(file.partition("/")[2].removesuffix(".java"), [number] + [0] * sizes[file])

    repo.commit("Import", {file: version(file, 0) for file in sizes}, day=0)
    for number in range(1, 37):
        mended = [f"core/Core{(3 * number + i) % 12}.java" for i in range(3)]
        repo.commit(f"Fix crash {number}", {file: version(file, number) for file in mended}, day=30 * number)
        if number % 3 == 0:
            other = f"ui/Ui{chance.randrange(28)}.java"
            repo.commit(f"Add option {number}", {other: version(other, number)}, day=30 * number + 1)
    return repo
