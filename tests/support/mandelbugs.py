"""A small repository with its tracker, whose Mandelbugs and other bugs lie in different modules."""

import csv
from datetime import date, timedelta
from typing import NamedTuple

from tests.support.repos import Repo, java

FIRST_DAY = date(2020, 1, 1)
MONTHS = 30


class Bug(NamedTuple):
    key: str
    summary: str
    component: str
    day: date


class Project(NamedTuple):
    repo: Repo
    bugs: list[Bug]

    def export(self, file, until=date.max, prefix="MQ", component=None):
        """With another `prefix`, no commit names the reports."""
        with file.open("w", newline="") as stream:
            writer = csv.writer(stream)
            writer.writerow(["Issue key", "Issue Type", "Resolution", "Summary", "Component/s", "Created"])
            for bug in (bug for bug in self.bugs if bug.day <= until):
                place = bug.component if component is None else component
                writer.writerow([bug.key.replace("MQ", prefix), "Bug", "Fixed", bug.summary, place, bug.day])
        return file


def broker(path):
    """Each month a deadlock is fixed in three files of net/, and a rounding error in three larger ones of ui/."""
    repo, bugs = Repo(path), []
    sizes = {"net": 4, "ui": 9, "util": 6}

    def version(module, index, number):
        name = f"{module.title()}{index}"
        text = java(name, [number] + [0] * (sizes[module] + index % 3))
        return f"{module}/{name}.java", text.replace("    int", "    synchronized int") if module == "net" else text

    repo.commit("Import", dict(version(module, index, 0) for module in sizes for index in range(12)), day=0)
    for month in range(1, MONTHS + 1):
        for module, summary in (("net", "Deadlock between two consumers"), ("ui", "Totals are rounded down")):
            bug = Bug(f"MQ-{len(bugs) + 1}", summary, module, FIRST_DAY + timedelta(30 * month))
            files = dict(version(module, (3 * month + step) % 12, month) for step in range(3))
            repo.commit(f"{bug.key}: fix {summary.lower()}", files, day=30 * month)
            bugs.append(bug)
    return Project(repo, bugs)
