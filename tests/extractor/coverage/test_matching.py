"""Which file a report's record belongs to, and whether it was made from this revision."""

import subprocess
from base64 import b64encode
from hashlib import md5

import pytest

from extractor.coverage.matching import Coverage
from extractor.coverage.reports import read_coverage
from extractor.discovery.tree import Settings
from extractor.errors import SourceError
from extractor.running.run import Run
from extractor.snapshot import open_snapshot

CPP = "int f(int x) {\n  return x + 1;\n}\n"
JAVA = "package p;\nclass Config { int g() { return 1; } }\n"
MODULES = {
    f"{module}/{path}": text
    for module in ("client", "server")
    for path, text in {"src/util.cpp": CPP, "src/main/java/p/Config.java": JAVA}.items()
}


def cover(tmp_path, files, report, below="", in_git=False, place="../report", **settings):
    top = tmp_path / "shop"
    for path, text in {**files, place: report}.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_bytes(text.encode())
    if in_git:
        subprocess.run(["git", "init", "-q"], cwd=top, check=True)
        subprocess.run(["git", "add", "."], cwd=top, check=True)
    with open_snapshot(top / below, None, Settings(**settings), Run(jobs=1)) as snapshot:
        coverage = Coverage.of(read_coverage([top / place]), snapshot)
        return {path: any(coverage.lines(path).values()) for path in snapshot.paths if coverage.lines(path)}, coverage


def lcov(*records):
    return "".join(f"SF:{path}\nDA:2,{hits}\nend_of_record\n" for path, hits in records)


def jacoco(hits, *groups, package="p"):
    text = f'<package name="{package}"><sourcefile name="Config.java"><line nr="2" ci="{hits}"/></sourcefile></package>'
    for group in reversed(groups):
        text = f'<group name="{group}">{text}</group>'
    return text


def xml(*parts, name="all"):
    return f'<report name="{name}">{"".join(parts)}</report>'


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize(
    ("report", "path"),
    [
        (lcov(("/ci/shop/client/src/util.cpp", 1), ("/ci/shop/server/src/util.cpp", 0)), "src/util.cpp"),
        (lcov(("client/src/util.cpp", 1), ("server/src/util.cpp", 0)), "src/util.cpp"),
        (xml(jacoco(1, "client"), jacoco(0, "server")), "src/main/java/p/Config.java"),
    ],
)
def test_one_module_takes_its_own_part_of_a_whole_report(tmp_path, report, path, in_git):
    assert cover(tmp_path, MODULES, report, "server", in_git)[0] == {path: False}


@pytest.mark.parametrize("below", ["server", ""])
@pytest.mark.parametrize(
    "report",
    [
        lcov(("/ci/shop/client/src/util.cpp", 1)),
        xml(jacoco(1, "client")),
        xml(jacoco(1), name="client"),
        xml(jacoco(1)),
    ],
)
def test_a_namesake_that_is_not_measured_keeps_its_coverage(tmp_path, report, below):
    assert cover(tmp_path, MODULES, report, below, in_git=True, exclude=("client/",))[0] == {}


def test_a_deleted_file_leaves_nothing_to_its_namesake(tmp_path):
    files = {"client/other.cpp": CPP, "server/src/util.cpp": CPP}
    assert cover(tmp_path, files, lcov(("/ci/client/src/util.cpp", 1)))[0] == {}


def test_a_module_that_was_built_in_a_folder_of_another_name(tmp_path):
    files = MODULES | {"server/src/main.cpp": CPP, "src/util.cpp": CPP}
    found, _ = cover(tmp_path, files, lcov(("/app/src/util.cpp", 0), ("/app/src/main.cpp", 1)))
    assert found == {"server/src/util.cpp": False, "server/src/main.cpp": True}


def test_a_checkout_that_is_named_like_one_of_its_folders(tmp_path):
    found, _ = cover(tmp_path, {"a.cpp": CPP, "src/a.cpp": CPP}, lcov(("/ci/src/a.cpp", 1), ("/ci/src/src/a.cpp", 0)))
    assert found == {"a.cpp": True, "src/a.cpp": False}


def test_groups_in_groups(tmp_path):
    files = {f"{module}/domain/p/Config.java": JAVA for module in ("store", "depot")}
    found, _ = cover(tmp_path, files, xml(jacoco(1, "store", "domain"), jacoco(0, "depot", "domain")))
    assert found == {"store/domain/p/Config.java": True, "depot/domain/p/Config.java": False}


def test_a_java_file_is_found_by_the_package_that_it_declares(tmp_path):
    files = {"flat/Config.java": JAVA, "p/Config.java": JAVA.replace("package p", "package q.p")}
    assert cover(tmp_path, files, xml(jacoco(1)))[0] == {"flat/Config.java": True}


def test_many_files_of_one_name(tmp_path):
    files = {f"m{each}/p/Config.java": JAVA for each in range(12)}
    found, _ = cover(tmp_path, files, xml(*(jacoco(each % 2, f"m{each}") for each in range(12))))
    assert found == {f"m{each}/p/Config.java": bool(each % 2) for each in range(12)}


def test_a_report_that_does_not_say_what_ran_is_refused(tmp_path):
    with pytest.raises(SourceError, match="gcovr --lcov"):
        cover(tmp_path, {"Config.java": JAVA}, xml(jacoco(1).replace(' ci="1"', ' mb="1" cb="1"')))


def notes(tmp_path, text, lines, records=""):
    report = "".join(["SF:a.cpp\n", records, *(f"DA:{line},1\n" for line in lines), "end_of_record\n"])
    return " ".join(cover(tmp_path, {"a.cpp": text}, report)[1].notes)


ARMS = "#ifdef TLS\nint\nopen(int a)\n{ return 1; }\n#else\nint open(int a) { return 2; }\n#endif\n"
ASSIGNS = "struct S {\n  S& operator=(const S&) = default;\n  S& operator=(int) { return *this; }\n};\n"


@pytest.mark.parametrize(
    ("text", "lines", "records"),
    [
        ('const char* f() {\n  return R"(a\n\nb)";\n}\n', range(1, 6), ""),
        ("int f() {\n  int a = 1;\n\n  // Why.\n  return a;\n}\n", range(1, 7), ""),
        ("#define M \\\n  /* Why. */ \\\n  1 \\\n\nint f() { return M; }\n", range(1, 6), ""),
        ("auto f = [] {\n\n  return 1;\n};\n", range(1, 5), ""),
        (ARMS, [4], "FN:4,_Z4openi\n"),
        (ARMS, [6], "FN:6,_Z4openi\n"),
        (ASSIGNS, [2], "FN:2,S::operator=(S const&)\n"),
        (ASSIGNS, [1], "FN:1,S::operator=(S&&)\n"),
        ("#line 90\nint f() { return 1; }\n", [90], "FN:90,_Z1fv\n"),
    ],
)
def test_a_fresh_report_is_kept(tmp_path, text, lines, records):
    assert notes(tmp_path, text, lines, records) == ""


@pytest.mark.parametrize(
    ("text", "lines", "records", "sign"),
    [
        ("int f() {\n  // New.\n  return 1;\n}\n", [1, 2, 3], "", "line 2 is a comment"),
        ("int f() { return 1; }\n\nint g() { return 1; }\n", [1, 2, 3], "", "line 2 is blank"),
        (CPP + CPP.replace("f", "g"), [2, 5], "FNL:0,1,3\nFNA:0,1,g(int, int)\n", "g is not at line 1"),
        (CPP + CPP.replace("f", "g"), [2, 5], "FN:1,(anonymous namespace)::g(int)\n", "g is not at line 1"),
    ],
)
def test_a_stale_report_is_named(tmp_path, text, lines, records, sign):
    assert sign in notes(tmp_path, text, lines, records)


@pytest.mark.parametrize("end", ["", "\r"])
@pytest.mark.parametrize("spell", [bytes.hex, lambda digest: b64encode(digest).decode().rstrip("=")])
def test_checksums_show_an_edit_that_moves_no_line(tmp_path, spell, end):
    digests = (md5((line + end).encode(), usedforsecurity=False).digest() for line in CPP.splitlines())
    records = "".join(f"DA:{at},1,{spell(digest)}\n" for at, digest in enumerate(digests, 1))
    assert notes(tmp_path, CPP.replace("\n", end + "\n"), [], records) == ""
    assert "line 2 has changed" in notes(tmp_path, CPP.replace("+", "-"), [], records)


def test_checksums_of_another_kind_say_nothing(tmp_path):
    assert notes(tmp_path, CPP, [], "DA:2,1,12345\n") == ""
