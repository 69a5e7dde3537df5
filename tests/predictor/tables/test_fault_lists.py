"""Lists of faults, and how they join to rows."""

import pandas as pd
import pytest

from predictor.errors import DataError
from predictor.tables.fault_lists import read_fault_list
from predictor.tables.joining import join
from predictor.tables.table import read_table
from predictor.targets import target_named
from predictor.trackers.recognition import is_fault_list
from tests.support import FIXTURES

REVIEWED = FIXTURES / "stored/reviewed-faults.csv"
FILES = ["src/core/Pool.java", "src/core/Util.java", "src/net/Server.java", "src/net/Util.java"]
MODULES = ["src/core", "src/core", "src/net", "src/net"]


def table(**names):
    return read_table(pd.DataFrame(names).assign(SLOC=1))


@pytest.fixture
def joined(tmp_path):
    def run(content, rows=None, target="any"):
        path = tmp_path / "faults.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return join(read_fault_list(path, target_named(target)), rows or table(module=MODULES, file=FILES))

    return run


@pytest.mark.parametrize(
    "content",
    [
        "file,faults\nsrc/core/Pool.java,2\nsrc/net/Util.java,1\n",
        "src/core/Pool.java,2\nsrc/net/Util.java,1\n",
        "2\tsrc/core/Pool.java\n1\tsrc/net/Util.java\n",
        "src/core/Pool.java\nsrc/net/Util.java\nsrc/core/Pool.java\n",
        "Datei;Fehler\nsrc\\core\\Pool.java;2,0\nsrc\\net\\Util.java;1,0\n",
        "Bugs per file,\n\nPATH,Bug Count\nC:\\work\\shop\\src\\core\\Pool.java,2\n./src/net/Util.java,1\nTotal,3\n",
        "file\tcount\r\nPool.java\t2\r\nNET/util.java\t1\r\n".encode("utf-16"),
        "file,faults\nsrc/core/Pool.java,1\nsrc/core/Pool.java,1\nsrc/net/Util.java,1\nsrc/net/Server.java,0\n",
        "class,faults\ncore.Pool,1\ncore.Pool$Entry,1\nnet::Util,1\n",
    ],
)
def test_typed_variants(joined, content):
    assert list(joined(content).counts) == [2, 0, 0, 1]


def test_a_first_row_of_yes_or_no_is_no_header(joined):
    assert list(joined("core.Pool,yes\nnet.Server,no\nnet.Util,yes\n").counts) == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("target", "by_file", "by_module"), [("any", [2, 1, 2, 0], [2, 2]), ("mandelbug", [1, 1, 1, 0], [1, 1])]
)
def test_a_reviewed_list_counts_each_id_once_by_its_type(target, by_file, by_module):
    faults = read_fault_list(REVIEWED, target_named(target))
    assert list(join(faults, table(file=FILES)).counts) == by_file
    assert list(join(faults, table(module=["src/core", "src/net"])).counts) == by_module


BY_CLASS = "id,file,class\n1,a/Util.cc,Impl\n1,a/Util.cc,(free functions)\n2,a/Util.cc,(free functions)\n3,b/Io.cc,Io\n"


def test_a_list_of_classes_joins_files_and_modules_by_its_files(joined):
    assert list(joined(BY_CLASS, table(file=["a/Util.cc", "b/Io.cc", "b/Impl.cc"])).counts) == [2, 1, 0]
    assert list(joined(BY_CLASS, table(module=["a", "b", "c"])).counts) == [2, 1, 0]


def test_a_file_tells_classes_of_one_name_apart(joined):
    rows = table(file=["a/Util.cc", "b/Io.cc"] * 2, **{"class": ["Impl", "Impl", *["(free functions)"] * 2]})
    assert list(joined(BY_CLASS, rows).counts) == [1, 0, 2, 0]


def test_two_checkouts_join(joined):
    rows = table(file=[f"/home/ann/shop/{file}" for file in FILES])
    assert list(joined("D:\\ci\\src\\core\\Pool.java,2\nD:\\ci\\src\\net\\Util.java,1\n", rows).counts) == [2, 0, 0, 1]


def test_a_list_from_before_the_folders_moved_joins(joined):
    rows = table(file=["server/main/org/Pool.java", "server/main/org/Id.java", "client/main/org/net/Util.java"])
    assert list(joined("src/java/org/Pool.java,2\nsrc/java/org/net/Util.java,1\n", rows).counts) == [2, 0, 1]


def test_a_test_file_does_not_pass_for_its_namesake(joined):
    assert list(joined("src/core/Pool.java,1\ntest/net/Util.java,1\n").counts) == [1, 0, 0, 0]
    below_src = table(file=[f"net/{name}.java" for name in "ABCDE"])
    listing = "".join(f"src/net/{name}.java,1\n" for name in "ABCD") + "test/net/E.java,1\n"
    assert list(joined(listing, below_src).counts) == [1, 1, 1, 1, 0]


def test_the_summary_counts_what_did_not_join(joined):
    result = joined("Pool.java,1\nUtil.java,1\nsrc/Gone.java,4\n")
    assert list(result.counts.fillna(-1)) == [1, -1, 0, -1]  # either Util.java may be the faulty one
    assert "1 matched nothing (src/Gone.java); 1 could mean several rows" in result.notes[-1]


def test_a_class_that_two_files_declare_is_not_taken_for_both(joined):
    rows = table(**{"file": ["a/P.java", "b/P.java", "a/Q.java", "a/R.java"], "class": ["x.P", "x.P", "x.Q", "x.R"]})
    result = joined("class,faults\nx.P,1\nx.Q,2\n", rows)
    assert list(result.counts.fillna(-1)) == [-1, -1, 2, 0]
    assert "1 could mean several rows" in result.notes[-1]
    with pytest.raises(DataError, match="could each mean several classes"):
        joined("class,faults\nx.P,1\n", rows)


def test_a_file_belongs_to_its_innermost_module(joined):
    rows = table(module=[".", "net", "net/tls"])
    assert list(joined("Main.java,1\nnet/x/A.java,2\nnet/tls/B.java,4\nui/C.java,8\n", rows).counts) == [1, 2, 4]
    rows = table(module=["c/src", "java/net"])
    assert list(joined("java/net/A.java,1\nsrc/old/B.java,2\n", rows).counts) == [0, 1]


def test_a_files_faults_go_to_its_outermost_classes(joined):
    classes = {"file": ["a/P.java", "a/P.java", "a/Q.java", "db/log.h"], "class": ["a.P", "a.P$1", "a.Q", "db::Log"]}
    counts = joined("a/P.java,2\ndb/log.cc,1\n", table(**classes)).counts
    assert counts.dropna().to_dict() == {0: 2, 2: 0, 3: 1}


def test_files_join_to_another_tools_class_names(joined):
    rows = table(name=["org.shop.Pool", "org.shop.Server"])
    assert list(joined("src/main/java/org/shop/Server.java,3\n", rows).counts) == [0, 3]


@pytest.mark.parametrize(
    ("content", "target", "message"),
    [
        ("lib/Other.java,1\n", "any", "no fault in .* matches any of the files .* 'lib/Other.java'"),
        ("core,3\nnet,1\n", "any", "by module, but .* has files"),
        ("file,faults\nPool.java,-1\n", "any", "line 2: '-1' under faults is not a count"),
        ("id,file,type\n1,Pool.java,NMA\n", "any", "line 2: 'NMA' under type is not a fault type"),
        ("id,file,type\n1,Pool.java,BOH\n", "mandelbug", "lists no Mandelbugs"),
        ("file,faults\nPool.java,1\n", "mandelbug", "does not say which faults are Mandelbugs"),
        ("who,what,when\nx1,z1,1\n", "any", "cannot tell where the faults"),
    ],
)
def test_messages_name_the_cause(joined, content, target, message):
    with pytest.raises(DataError, match=message):
        joined(content, target=target)


@pytest.mark.parametrize("name", ["n/a", "-", "?", "None", "TBD"])
def test_rows_with_a_placeholder_for_an_id_are_separate_faults(tmp_path, name):
    (tmp_path / "list.csv").write_text(f"id,commit,file\n{name},{name},A.java\n{name},{name},A.java\n")
    rows = read_fault_list(tmp_path / "list.csv").rows
    assert [(row.key, row.id, row.commit) for row in rows] == [(2, "", ""), (3, "", "")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.csv", "id,file\n<<<<<<< HEAD\n1,A.java\n=======\n1,B.java\n>>>>>>> other\n"),
        ("list.csv", "A.java,1\n>>>>>>> 1a2b3c4 (Count B, too)\nB.java,2\n"),
        ("list.json", '[\n<<<<<<< HEAD\n{"file": "A.java"}\n=======\n>>>>>>> other\n]'),
    ],
)
def test_a_list_with_a_merge_conflict_is_refused_and_still_protected(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(DataError, match="line 2: the file has a merge conflict"):
        read_fault_list(tmp_path / name)
    assert is_fault_list(tmp_path / name)
