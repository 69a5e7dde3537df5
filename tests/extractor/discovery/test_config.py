import re

import pytest

from extractor.errors import SourceError
from tests.support import ROOT

EVERYTHING = """
all = true
exclude = ["old/"]
modules = "conf/modules.csv"
compile-commands = "conf/commands.json"
include_dirs = ["inc"]
defines = ["A=1"]

[libraries.java]
io = ["org.acme.Disk.*"]

[roles]
production = ["tests/engine/"]
generated = ["table.c"]
"""


@pytest.mark.parametrize("rev", [None, "HEAD"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_setting(project, rev, encoding):
    project.write("old/a.c", "table.c", "tests/engine/run.c", "tests/check.c", "conf/commands.json")
    project.write("conf/modules.csv", text="*,All").write("faultrank.toml", text=EVERYTHING.encode(encoding)).commit()
    with project.open(rev=rev) as tree:
        assert [(file.path, file.role, file.module) for file in tree.files] == [
            ("table.c", "generated", "All"),
            ("tests/check.c", "test", "All"),
            ("tests/engine/run.c", "production", "All"),
        ]
        assert tree.settings.libraries == {"java": {"io": ["org.acme.Disk.*"]}}
        assert tree.settings.compile_commands.read_text() == "class A {}\n"
        assert (tree.settings.include_dirs, tree.settings.defines) == ((tree.root / "inc",), ("A=1",))


def test_the_manuals_example(project):
    manual = (ROOT / "docs/reference/configuration.md").read_text(encoding="utf-8")
    project.write("a.c").write("faultrank.toml", text=re.search(r"```toml(.*?)```", manual, re.DOTALL)[1])
    assert project.tree().settings.libraries["cpp"] == {"lock": ["absl::Mutex::Lock"]}


def test_options_add_to_lists_and_replace_values(project):
    project.write("a/b/x.c", "a/b/y.c", "a/b/z.c")
    project.write("faultrank.toml", text='exclude = ["x.c"]\nmodules = 1\ndefines = ["A=1"]')
    tree = project.tree(exclude=("y.c",), modules="dir", defines=("A=2",))
    assert [(file.path, file.module) for file in tree.files] == [("a/b/z.c", "a/b")]
    assert tree.settings.defines == ("A=1", "A=2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exlude = []", "unknown key 'exlude'; did you mean exclude"),
        ("[zzz]", "unknown key 'zzz'; the keys are all, exclude"),
        ('exclude = "a"', "`exclude` must be a list of strings"),
        ('all = "yes"', "`all` must be true or false"),
        ("modules = true", "`modules` must be"),
        ("[roles]\ntests = []", "unknown key 'roles.tests'; did you mean test"),
        ("[libraries.rust]", "unknown key 'libraries.rust'"),
        ("[libraries.java]\nlocks = []", "unknown key 'libraries.java.locks'; did you mean lock"),
        ("[libraries.java]\nlock = [1]", "`libraries` must be tables of lists"),
        ("all = true\nexclude = [,]", "line 2"),
        ("exclude = " + "[" * 5000, "correct or remove"),
        ('modules = "../other/map"', "outside the source tree"),
        ('compile-commands = "/elsewhere.json"', "outside the source tree"),
        ('modules = "a\\u0000"', "NUL"),
        ('defines = ["A -include x"]', "must be NAME or NAME=VALUE"),
        ('defines = ["A=1\\n#include <x>"]', "must be NAME or NAME=VALUE"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_are_named(project, text, message):
    with pytest.raises(SourceError, match=f"^faultrank.toml: .*{message}"):
        project.write("a.c").write("faultrank.toml", text=text).tree()


def test_a_link_out_of_the_tree_is_not_read(project, other):
    (project.write("a.c").path / "faultrank.toml").symlink_to(other.write("private", text="key = 1").path / "private")
    with pytest.raises(SourceError, match="outside the source tree"):
        project.tree()
