"""A repository with a list of its faults, which a test reviews as a person would."""

import pandas as pd

from tests.support.commands import run
from tests.support.repos import java


class Review:
    """Four fixes, on days 2 to 5 of 2020. The lists in fixtures/stored were written from this history."""

    def __init__(self, repo, path):
        self.repo, self.path = repo, path
        repo.commit("Start", {"A.java": java("A", [0])}, day=0)
        for number in range(1, 5):
            self.fix(number)

    def fix(self, number):
        self.repo.commit(f"Fix crash {number}", {"A.java": java("A", [number])})

    def rerun(self, *options):
        """Returns the numbers of the listed fixes."""
        self.notes = " ".join(run("faults", self.repo.path, "-o", self.path, "--jobs", 1, *options).stderr.split())
        return [int(summary[-1]) for summary in self.rows["summary"]]

    @property
    def rows(self):
        return pd.read_csv(self.path, dtype=str, keep_default_na=False)

    def save(self, rows):
        rows.to_csv(self.path, index=False)

    def delete(self, *positions):
        self.save(self.rows.drop(list(positions)))

    def reject(self, position):
        rows = self.rows
        rows.loc[position, "type"] = "NOC"
        self.save(rows)
