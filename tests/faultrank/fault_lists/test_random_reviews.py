"""Whatever happens to a list and to its repository, no row is lost and no deleted row returns."""

import random

import pandas as pd
import pytest

from tests.support.commands import run


class Project:
    """Three files of two methods. A fix changes two methods, and a row is known by its fix and its method's number."""

    def __init__(self, repo, path, level, seed):
        self.repo, self.path, self.level, self.chance = repo, path, level, random.Random(seed)
        self.files = {number: f"C{number}.java" for number in range(3)}
        self.names = {number: f"m{number}" for number in range(6)}
        self.homes = {number: number // 2 for number in range(6)}
        self.values = dict.fromkeys(range(6), 0)
        self.count, self.expected, self.rejected = 0, set(), set()
        self.commit("Start")

    def commit(self, message, removed=()):
        def method(number):
            lines = [f"total += {number}{line} * count{number};" for line in range(4)]
            return [f"int {self.names[number]}() {{", *lines, f"return {self.values[number]};", "}"]

        def fields(file):
            return [f"long field{file}x{line} = {file}{line};" for line in range(30)]

        def methods(file):
            return [line for number, home in self.homes.items() if home == file for line in method(number)]

        texts = {
            path: "\n".join([f"class C{number} {{", *fields(number), *methods(number), "}\n"])
            for number, path in self.files.items()
        }
        self.repo.commit(message, dict.fromkeys(removed) | texts)

    def fix(self):
        self.count += 1
        for number in self.chance.sample(range(6), 2):
            self.values[number] = self.count
            self.expected.add((self.count, number if self.level == "method" else number // 2))
        self.commit(f"Fix crash {self.count}")

    def move_file(self):
        number = self.chance.randrange(3)
        old, self.files[number] = self.files[number], f"d{self.repo.day}/N{self.repo.day}x{number}.java"
        self.commit("Move a file", [old])

    def rename_method(self):
        number = self.chance.randrange(6)
        self.names[number] = f"n{self.repo.day}x{number}"
        self.commit("Rename a method")

    def move_method(self):
        number = self.chance.randrange(6)
        self.homes[number] = (self.homes[number] + self.chance.choice([1, 2])) % 3
        self.commit("Move a method")

    def merge_an_older_fix(self):
        day, self.repo.day = self.repo.day, self.chance.randrange(self.repo.day)
        self.repo.git("checkout", "-q", "-B", "side")
        self.fix()
        self.repo.day = day + 1
        self.repo.git("checkout", "-q", "main")
        self.repo.git("merge", "-q", "--no-ff", "--no-edit", "side")

    def rebase_and_prune(self):
        self.repo.day += 1
        self.repo.git("rebase", "-q", "--force-rebase", "--root")
        self.repo.git("branch", "-f", "side")
        self.repo.git("reflog", "expire", "--expire=all", "--all")
        self.repo.git("prune")

    def rerun_elsewhere(self):
        self.repo.git("checkout", "-q", "--detach", "HEAD~2")
        self.rerun()
        self.repo.git("checkout", "-q", "main")

    def rerun(self):
        run("faults", self.repo.path, "-o", self.path, "--jobs", 1, "--level", self.level)

    def read(self):
        rows = pd.read_csv(self.path, dtype=str, keep_default_na=False)
        numbers = [name.removesuffix(".java").removesuffix("()")[-1] for name in rows[self.level]]
        return rows, [(int(text.split()[-1]), int(n)) for text, n in zip(rows["summary"], numbers, strict=True)]

    def review(self):
        rows, keys = self.read()
        share = self.chance.choice([0.1, 0.3, 0.3, 1])
        for position, key in enumerate(keys):
            if self.chance.random() < share:
                rows = rows.drop(position)
                self.expected.remove(key)
            elif self.chance.random() < 0.3:
                rows.loc[position, "type"] = "NOC"
                self.rejected.add(key)
        rows.sample(frac=1, random_state=self.count).to_csv(self.path, index=False)


@pytest.mark.parametrize("seed", range(4))
def test_no_row_is_lost_and_none_returns(repo, tmp_path, seed):
    project = Project(repo, tmp_path / "faults.csv", ["file", "method"][seed % 2], seed)
    events = [project.move_file, project.rename_method, project.merge_an_older_fix, project.rebase_and_prune]
    if project.level == "method":  # a row of a file has no one place after a move: see test_moved_methods.py
        events += [project.move_method] * 2
    for _ in range(3):
        project.fix()
    project.rerun()
    for _ in range(3):
        project.review()
        for event in project.chance.sample([*events, project.rerun_elsewhere, project.fix], 4):
            event()
        project.rerun()
        rows, keys = project.read()
        assert sorted(keys) == sorted(project.expected)
        rejected = {key for key, kind in zip(keys, rows["type"], strict=True) if kind == "NOC"}
        assert rejected == project.rejected & project.expected
