import random

import pytest

from extractor.lexing.comments import strip_comments_and_literals

BOTH = ["// a ' \" /*\n", "/* a // \" \n ' **/", "/*/ a */", r'"a // \" /*"', r'"a\\"', "'\"'", r"'\''"]
NOT_CODE = {
    "java": [*BOTH, '"""\n a " // \\""" \n"""', "// a \\\n"],
    "cpp": [*BOTH, "// a \\\n a\n", "// a \\\\\n a\n", "// a \\\r\n a\n", '"a \\\n a"'],
}


@pytest.mark.parametrize("language", ["java", "cpp"])
def test_only_code_remains_and_it_stays_on_its_line(language):
    chance = random.Random(1)
    for _ in range(100):
        pieces = chance.choices(NOT_CODE[language], k=8)
        stripped = strip_comments_and_literals(" x ".join(pieces), language)
        expected = " x ".join("\n" * piece.count("\n") for piece in pieces)
        assert [line.split() for line in stripped.split("\n")] == [line.split() for line in expected.split("\n")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('R"x(a )" // \n)x" y', ["R", "y"]),
        ('u8R"(")" y', ["u8R", "y"]),
        ('PRIuPTR"(" y ")"', ["PRIuPTR", "y"]),
        ("1'000 y 2'000", ["1", "000", "y", "2", "000"]),
        ("u8'a' y case'b'", ["u8", "y", "case"]),
        ("y /* never closed\n a", ["y"]),
    ],
)
def test_cpp_raw_strings_digit_separators_and_unclosed_comments(text, words):
    assert strip_comments_and_literals(text, "cpp").split() == words
