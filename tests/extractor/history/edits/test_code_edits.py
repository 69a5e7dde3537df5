import random

import pytest

from extractor.history.edits.code_edits import Span, code_edits
from extractor.history.edits.hunks import changed_lines
from extractor.lexing.code_lines import code_lines, unwrapped

EDITS = {
    "Product.java": ("x = a\n  * b;\n", "x = a\n  * c;\n", (1, 1)),
    "Space.java": ('f("a");\n', 'f("a ");\n', (1, 1)),
    "Block.java": ('s = """\nx\n// a\ny\n""";\n', 's = """\nx\n// b\ny\n""";\n', (1, 1)),
    "Off.java": ("a();\nb();\nc();\n", "a();\n/*\nb();\n*/\nc();\n", (1, 1)),
    "Old.java": ("/*\nx();\na();\ny();\n*/\nz();\n", "/*\nx();\nb();\ny();\n*/\nz();\n", (0, 0)),
    "Remark.java": ("f(); // a\n", "f(); // b\r\n", (0, 0)),
    "Wrapped.java": ("if (a) {\nf(b, c);\n}\n", "if (a)\n{\nf(b,\nc);\n}\n", (0, 0)),
    "Swapped.java": ("a();\nb();\nc();\nd();\n", "b();\nc();\nd();\na();\n", (1, 1)),
    "raw.cpp": ('s = R"(\nx\n a\ny\n)";\n', 's = R"(\nx\n  a\ny\n)";\n', (1, 1)),
}


def test_tokens_decide_which_lines_count(repo):
    for side in (0, 1):
        repo.commit("Change", {name: texts[side] for name, texts in EDITS.items()})
    history = repo.history()
    changes = history.commits[-1].changes
    assert {each.path: (each.added, each.deleted) for each in changes} == {name: e[2] for name, e in EDITS.items()}
    assert [bool(hunks) for hunks in changed_lines(history, changes)] == [each.changes_code for each in changes]


@pytest.mark.parametrize("language", ["java", "cpp"])
def test_reading_only_near_an_edit_agrees_with_reading_everything(language):
    pieces = ["a();", "b();", "* c", "/*", "*/", "/* d */", "// e", "// /*", 'f("/*");', 'g("*/");', "", "*/ h(); /*"]
    pieces += ["#define A \\", "i \\", "// j \\", 'R"(', ')"'] if language == "cpp" else ['"""']
    chance = random.Random(2)
    for _ in range(3000):
        old = chance.choices(pieces, [5, 5, *[1] * (len(pieces) - 2)], k=10)
        at = chance.randrange(10)
        new = [*old[:at], chance.choice(pieces), *old[at + 1 :]]
        before, after = (unwrapped(code_lines("\n".join(lines) + "\n", language)) for lines in (old, new))
        assert bool(code_edits(old, new, [Span(at, at + 1, at, at + 1)], language)) == (before != after), (old, new)
