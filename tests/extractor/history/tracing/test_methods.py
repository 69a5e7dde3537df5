"""A method's history follows it through edits, renames and moves."""

import itertools
import random
from dataclasses import dataclass, field

import pytest

import faultrank
from extractor.history.entity_history import fault_shares
from extractor.snapshot.histories import locate_fixes, trace_histories
from extractor.snapshot.opening import open_revision, with_history
from faultrank.api.options import snapshot_of
from faultrank.labels.later_fixes import fixes_after
from faultrank.labels.sources import fault_log, open_source


def method(name, *statements):
    return f"    void {name}() {{\n" + "".join(f"        {each}\n" for each in statements) + "    }\n\n"


def java(name, *methods):
    return f"class {name} {{\n\n{''.join(methods)}}}\n"


def histories(repo, *metrics):
    rows = faultrank.metrics(repo.path, level="method", history=True, jobs=1).set_index("method")
    return {name: values.tolist() for name, values in rows[list(metrics)].iterrows()}


def fixed(repo, **options):
    rows = faultrank.faults(repo.path, level="method", jobs=1, **options)
    return sorted(zip(rows["summary"], rows["method"], strict=True))


OPEN = ("prepare(first);", "connect(second);", "announce(third);")
CLOSE = ("flushAll(buffers);", "release(handles);", "forget(everything);")


@dataclass
class Written:
    name: str
    statements: list[tuple[str, int]]  # each with the commit that wrote it
    named_in: int
    born: int
    commits: set[int] = field(default_factory=set)
    comment: str = ""

    def text(self):
        guarded = [
            f"if (ready) {{\n            {each}\n        }}" if "7" in each else each for each, _ in self.statements
        ]
        return self.comment + method(self.name, *guarded)


def is_fix(step):
    return step % 3 != 1


def evolve(repo, chance, steps):
    """Commits random edits and moves. Returns the methods at the end, and those at the start by name."""
    numbers, files = itertools.count(100), {"A": [], "B": [], "C": []}

    def statement(step):
        return f"perform{next(numbers)}(argument);", step

    def add(file, step):
        new = Written(f"method{next(numbers)}", [statement(step) for _ in range(chance.randint(4, 7))], step, step)
        file.insert(chance.randint(0, len(file)), new)

    for file in [*files.values()] * 4:
        add(file, 0)
    first = {each.name: each for file in files.values() for each in file}
    for step in range(steps):
        for file in chance.sample([each for each in files.values() if len(each) > 2], 2) if step else ():
            untouched = [each for each in file if step not in each.commits and each.born != step]
            subject = chance.choice(untouched)
            at, action = chance.randrange(len(subject.statements)), chance.randrange(9)
            if action < 4 or action == 8:
                subject.commits.add(step)
            if action == 0:
                subject.statements[at] = statement(step)
            elif action == 1:
                subject.statements.insert(at, statement(step))
            elif action == 2:
                subject.statements[at : at + 1] = [] if len(subject.statements) > 4 else [statement(step)]
            elif action in (3, 8):
                subject.name, subject.named_in = f"method{next(numbers)}", step
            elif action == 4:
                subject.comment = f"    /**\n     * Note {next(numbers)}.\n     */\n"
            elif action == 5:
                add(file, step)
            if action > 5 and len(untouched) > 2:
                file.remove(subject)
                name = chance.choice([*files, f"New{step}"])
                other = file if action == 6 else files.setdefault(name, [])
                other.insert(chance.randint(0, len(other)), subject)
        texts = {f"{name}.java": java(name, *(each.text() for each in file)) for name, file in files.items() if file}
        repo.commit(f"Fix crash {step}" if is_fix(step) else f"Add option {step}", texts)
    return [each for file in files.values() for each in file], first


@pytest.mark.parametrize("seed", [0, 1, 5])
def test_random_histories_are_traced_both_ways(repo, seed):
    methods, first = evolve(repo, random.Random(seed), steps=20)
    with snapshot_of(repo.path, {"jobs": 1}) as snapshot:
        snapshot = with_history(snapshot)
        history, faults = snapshot.history, fault_log(snapshot).real_faults
        step = {commit.id: number for number, commit in enumerate(history.log)}
        entities = snapshot.entities("method")
        traced = dict(
            zip((each.name for each in entities), trace_histories(snapshot, entities, "method", faults), strict=True)
        )
        with open_revision(snapshot, history.revisions[0]) as then:
            later = {
                entity.name: {step[fix.commit.id] for fix in own}
                for entity, own in fixes_after(then, snapshot, "method", faults).items()
            }
    for each in methods:
        own = traced[each.name]
        assert {step[edit.commit.id] for edit in own.edits} == {each.born, *each.commits}, each.name
        assert {step[fix.commit.id] for fix in own.fixes} == set(filter(is_fix, each.commits)), each.name
        assert own.created == history.log[each.born].time
        wrote = {step[edit.commit.id] for edit in own.edits if edit.measured_lines}
        assert wrote >= {each.named_in, *(written for _, written in each.statements)}, each.name
    expected = {name: set(filter(is_fix, each.commits)) for name, each in first.items()}
    assert later == {name: own for name, own in expected.items() if own}


def test_a_method_keeps_its_history_when_its_file_is_deleted(repo):
    repo.commit("Start", {"A.java": java("A", method("open", *OPEN)), "B.java": java("B", method("close", *CLOSE))})
    repo.commit("Fix a crash", {"A.java": java("A", method("open", *OPEN, "check();"))})
    repo.commit(
        "Merge A into B",
        {"A.java": None, "B.java": java("B", method("close", *CLOSE), method("start", *OPEN, "check();"))},
    )
    assert histories(repo, "Commits", "Fixes", "Age") == {"close": [1, 0, 2], "start": [3, 1, 2]}


def test_a_new_method_in_place_of_another_does_not_inherit_its_history(repo):
    repo.commit("Start", {"A.java": java("A", method("open", *OPEN))})
    repo.commit("Fix a crash", {"A.java": java("A", method("open", *OPEN, "check();"))})
    repo.commit("Replace", {"A.java": java("A", method("close", *CLOSE))})
    assert histories(repo, "Commits", "Fixes", "Age") == {"close": [1, 0, 0]}


def test_a_new_layout_changes_nothing(repo):
    repo.commit("Start", {"A.java": java("A", "void open() { first(); }\n")})
    repo.commit("Fix a crash", {"A.java": java("A", "void open() { second(); }\n")})
    repo.commit("Fix a mess", {"A.java": java("A", "void open()\n{\n second();\n}\n")})
    assert histories(repo, "Commits", "Fixes", "Age") == {"open": [2, 1, 2]}


def test_a_fix_counts_where_it_changed_code_that_was_there(repo):
    repo.commit("Start", {"A.java": java("A", method("open", *OPEN), method("close", *CLOSE))})
    reordered, remarked = method("open", *OPEN[::-1]), method("close", CLOSE[0] + " // all", "/* now */", *CLOSE[1:])
    repo.commit("Fix a race", {"A.java": java("A", reordered, method("helper", "assist(others);"), remarked)})
    assert fixed(repo) == [("Fix a race", "open")]


def test_a_method_inside_another_has_its_own_lines(repo):
    def text(inner):
        task = f"submit(new Runnable() {{\n public void run() {{\n first(step);\n {inner}\n }}\n }});"
        return {"A.java": java("A", method("open", *OPEN, task, "finish(all);"))}

    repo.commit("Start", text(""))
    repo.commit("Fix a crash", text("second(step);"))
    assert fixed(repo) == [("Fix a crash", "run")]


def test_free_functions_uncommitted_edits_and_other_line_ends(repo):
    def text(limit):
        return f"int low(int a) {{\n  return a - 1;\n}}\n\nint high(int a) {{\n  return a + {limit};\n}}\n"

    repo.commit("Start", {"a.cpp": text(1)})
    repo.commit("Fix an overflow", {"a.cpp": text(2)})
    (repo.path / "a.cpp").write_bytes(("int fresh() {\n  return 0;\n}\n\n" + text(2)).replace("\n", "\r\n").encode())
    rows = faultrank.faults(repo.path, level="method", jobs=1)
    assert rows[["class", "method", "line", "end_line"]].to_numpy().tolist() == [
        ["(free functions)", "high", "9", "11"]
    ]


def test_fixes_on_both_sides_of_a_merge_are_traced(repo):
    repo.commit("Start", {"A.java": java("A", method("open", *OPEN), method("close", *CLOSE))})
    repo.git("checkout", "-qb", "side")
    repo.commit("Fix a leak", {"A.java": java("A", method("open", *OPEN), method("close", *CLOSE, "free();"))})
    repo.git("checkout", "-q", "main")
    repo.commit(
        "Fix a crash", {"A.java": java("A", method("open", "one();", "two();", *OPEN), method("close", *CLOSE))}
    )
    repo.git("merge", "-q", "--no-edit", "side")
    assert fixed(repo) == [("Fix a crash", "open"), ("Fix a leak", "close")]


@pytest.fixture
def mended_twice(repo):
    repo.commit("Start", {"A.java": java("A", method("open", *OPEN), method("close", *CLOSE), method("idle", "x();"))})
    both = method("open", *OPEN, "check();"), method("close", *CLOSE, "check();"), method("idle", "x();")
    repo.commit("Fix a crash", {"A.java": java("A", *both)})
    return repo


def shares(repo, listed=None):
    with snapshot_of(repo.path, {"jobs": 1}) as snapshot:
        snapshot = with_history(snapshot)
        faults = fault_log(snapshot, open_source(None, listed)).real_faults
        return {entity.name: share for entity, share in fault_shares(locate_fixes(snapshot, "method", faults)).items()}


def test_a_fix_counts_once_in_all(mended_twice):
    assert shares(mended_twice) == {"open": 0.5, "close": 0.5}


def test_a_reviewed_list_has_the_last_word_on_methods(mended_twice):
    rows = faultrank.faults(mended_twice.path, level="method", jobs=1)
    assert shares(mended_twice, rows[rows["method"] == "close"]) == {"close": 1}
    assert shares(mended_twice, rows.replace({"method": {"close": "idle"}})) == {"open": 0.5, "idle": 0.5}


def test_only_methods_with_bodies_are_ranked_and_a_broken_file_is_one_row(tmp_path):
    (tmp_path / "A.java").write_text("interface A {\n void bare();\n default void full() {\n bare();\n }\n}\n")
    (tmp_path / "B.java").write_bytes(b"\0\1\2" * 50)
    rows = faultrank.rank(tmp_path, level="method", jobs=1).sort_values("file")
    assert list(rows["file"]) == ["A.java", "B.java"]
    assert rows.iloc[0][["method", "line", "end_line"]].tolist() == ["full", 3, 5]


def test_methods_of_one_shape_are_counted(tmp_path):
    getters = "int a() { return a; } int b() { return b; } int c() { return c + 1; }"
    (tmp_path / "A.java").write_text(f"class A {{ {getters} }}")
    (tmp_path / "B.java").write_text("class B { int d() { return d; } }")
    rows = faultrank.metrics(tmp_path, level="method", jobs=1)
    assert rows[["CountAlike", "CountAlikeInFile"]].to_numpy().tolist() == [[3, 2], [3, 2], [1, 1], [3, 1]]


def test_a_free_function_has_one_class_in_every_table(repo):
    start = repo.commit("Start", {"a.cpp": "int high(int a) {\n  return a + 1;\n}\n"})
    repo.commit("Fix an overflow", {"a.cpp": "int high(int a) {\n  return a + 2;\n}\n"})
    listed = faultrank.faults(repo.path, level="method", jobs=1)
    tables = [job(repo.path, level="method", jobs=1) for job in (faultrank.metrics, faultrank.rank)]
    tables += [listed, faultrank.plan(repo.path, jobs=1), faultrank.diff(repo.path, since=start, jobs=1)]
    assert [list(table["class"]) for table in tables] == [["(free functions)"]] * 5
    assert shares(repo, listed) == shares(repo, listed.assign(**{"class": ""})) == {"high": 1}
