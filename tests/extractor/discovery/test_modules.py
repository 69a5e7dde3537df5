import pytest

from extractor.errors import SourceError

FILES = ["main.c", "net/http/client.c", "net/socket.c", "ui/window.c"]


def modules(project, scheme, **options):
    return [file.module for file in project.tree(modules=str(scheme), **options).files]


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [("", [".", "net/http", "net", "ui"]), ("dir", [".", "net/http", "net", "ui"]), (1, [".", "net", "net", "ui"])],
)
def test_folders(project, scheme, expected):
    assert modules(project.write(*FILES), scheme) == expected


@pytest.mark.parametrize("rev", [None, "HEAD"])
def test_build_projects(project, rev):
    project.write(*FILES, "web/pom.xml", "web/code/A.java", "worker/src/main/java/a/B.java")
    project.write("net/CMakeLists.txt", text="add_library(net socket.c)\n")
    project.write("net/http/CMakeLists.txt", text="# add_library(old)\ntarget_sources(net PRIVATE client.c)\n").commit()
    assert modules(project, "build", rev=rev) == [".", "net", "net", ".", "web", "worker"]


@pytest.mark.parametrize(
    "text",
    [
        b"net/http/**,HTTP\nnet/**,Network\n*.c,Rest\n",
        b"# Ours\n*.c Rest\n\nnet/   Network\nnet/http HTTP\n",
        b'\xef\xbb\xbfModule;Glob\r\nNetwork;net\\*\r\n"HTTP";net\\http\\*\r\nRest;*.c\r\n;\r\n',
        b"Our modules, 2nd draft\n\nOwner,Path,Component\n,net,Network\nweb,net/http,HTTP\n,*,Rest\n",
        "glob\tmodule\n./net\tNetwork\n./net/http\tHTTP\n**\tRest\n".encode("utf-16"),
    ],
)
def test_the_most_specific_glob_wins(project, other, text):
    other.write("map.csv", text=text)
    assert modules(project.write(*FILES), other.path / "map.csv") == ["Rest", "HTTP", "Network", "Rest"]


def test_files_that_the_map_misses_are_named(project, other):
    tree = project.write(*FILES).tree(modules=str(other.write("map", text="net,Network").path / "map"))
    assert [file.module for file in tree.files] == ["(unmapped)", "Network", "Network", "(unmapped)"]
    assert tree.notes == ["No glob of the module map matches: main.c, ui/window.c."]


@pytest.mark.parametrize(
    ("scheme", "text", "message"),
    [
        ("0", "", "1 or more"),
        ("biuld", "", "dir, build, a depth or a map file; biuld"),
        ("map", "net,Network\nui\n", "line 2: expected a glob and a module"),
        ("map", "", "maps nothing"),
    ],
)
def test_mistakes(project, monkeypatch, scheme, text, message):
    monkeypatch.chdir(project.write(*FILES).write("map", text=text).path)
    with pytest.raises(SourceError, match=message):
        modules(project, scheme)
