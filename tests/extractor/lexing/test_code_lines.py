import random

import pytest

from extractor.lexing.code_lines import code_lines, unwrapped


def code(text, language):
    return unwrapped(code_lines(text, language))


def test_each_line_keeps_its_place():
    text = '/* a\n b */ int  x = 1; // c\r\n\n  f( "a  // b" );\n'
    assert code_lines(text, "java") == code_lines(text, "cpp") == ["", "int x=1;", "", 'f("a  // b");']
    assert code_lines("", "java") == []


@pytest.mark.parametrize(
    ("language", "old", "new"),
    [
        ("java", "a\n * b;", "a\n * c;"),
        ("java", 'f("a");', 'f("a ");'),
        ("java", "f(' ');", "f('\t');"),
        ("java", 'f("http://a");', 'f("http://b");'),
        ("java", 'f(\'"\', "//a");', 'f(\'"\', "//b");'),
        ("java", "a + ++b", "a++ + b"),
        ("java", "int a;", "inta;"),
        ("java", 's = """\n  // a\n  """;', 's = """\n  // b\n  """;'),
        ("java", 's = """\n  a\n  """;', 's = """\n  a\n\n  """;'),
        ("java", 's = """\n  a\n  """;', 's = """\n   a\n  """;'),
        ("java", "f();\n", "/*\nf();\n*/\n"),
        ("cpp", "*p = 1;", "*p = 2;"),
        ("cpp", 'R"x(\n)" // a\n)x"', 'R"x(\n)" // b\n)x"'),
        ("cpp", 'u8R"(\n a\n)"', 'u8R"(\n  a\n)"'),
        ("cpp", "#define A (x)\n", "#define A(x)\n"),
        ("cpp", "#define A a \\\n b\n", "#define A a\n b\n"),
        ("cpp", "// a\nf();\n", "// a \\\nf();\n"),
    ],
)
def test_code_changed(language, old, new):
    assert code(old, language) != code(new, language)


@pytest.mark.parametrize(
    ("language", "old", "new"),
    [
        ("java", "f(); // a", "f(); /* b */"),
        ("java", "/*\n plain words\n*/ f();", "/*\n other words\n*/ f();"),
        ("java", "if (a) {\n return b;\n}", "if(a)\n{ return\n b; }"),
        ("java", 's = """\n  a\n  """;', 's = """\n      a  \n      """;'),
        ("java", "\ufeffint a;\r\n", "int a;"),
        ("java", "int/**/a;", "int a;"),
        ("cpp", "n = 1'000; // it's a", "n = 1'000; // it's b"),
        ("cpp", "vector<vector<int> > *v;", "vector<vector<int>>* v;"),
        ("cpp", "#define A a \\\n  b\nf();", "#  define A a b /* c\n d */\nf();"),
        ("cpp", "// a \\\n b\nf();", "// a \\\n c\nf();"),
    ],
)
def test_only_comments_or_layout_changed(language, old, new):
    assert code(old, language) == code(new, language)


@pytest.mark.parametrize("language", ["java", "cpp"])
def test_any_layout_of_the_same_tokens_is_the_same_code(language):
    tokens = ["int", "x1", "+", "++", "-", "*", "/", "(", ";", "0x1F", '"a // b"', '"/* \\" "', "'\"'", "' '", "&"]
    gaps = [" ", "\t ", "\n", "\r\n  ", " /* ' \n * \" */ ", ' // "\n']
    chance = random.Random(1)
    for _ in range(200):
        chosen = chance.choices(tokens, k=12)
        text = "".join(token + chance.choice(gaps) for token in chosen) + "\n"
        assert code(text, language) == code(" ".join(chosen), language)
        assert len(code_lines(text, language)) == text.count("\n")
