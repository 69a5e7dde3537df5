import os
import random
from pathlib import Path

import pytest

from extractor.discovery.text import MAX_FILE_BYTES, RefusedFileError, decode, read_bytes
from tests.support import FIXTURES, needs_posix

DEMO = FIXTURES / "demo/src/main/java/com/example/relay/Main.java"
COMMENTS = ["", "// Größe – “5 €”\n", "// encoding: latin-1, café\n", "/" + "*" * 99 + "©*/\n", "//\x0c\x00 é\n"]  # noqa: RUF001


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_every_way_of_saving_gives_the_same_text(encoding, line_end):
    for code in ["", "class A {}\n", DEMO.read_text()]:
        for comment in COMMENTS:
            for text in (comment + code, code + comment):
                assert decode(text.replace("\n", line_end).encode(encoding)) == text


@pytest.mark.parametrize(("comment", "encoding"), [("日本語のコメント", "shift_jis"), ("Комментарий", "cp1251")])
def test_code_beside_comments_in_another_encoding_stays_whole(comment, encoding):
    assert decode(f"// {comment}\nint a;\n".encode(encoding)).split("\n")[1:] == ["int a;", ""]


@pytest.mark.parametrize(
    "code", ["// {0}\nif (a) b();", 'f("{0}");', 'f("{0}", "{0}");', 'f("{0}", "a");', "f('{0}');"]
)
@pytest.mark.parametrize(("letter", "encoding"), [("能", "cp932"), ("ソ", "cp932"), ("功", "big5"), ("淺", "gbk")])
def test_the_second_byte_of_a_character_is_no_backslash(code, letter, encoding):
    assert letter.encode(encoding).endswith(b"\\")
    text = decode(code.format(letter).encode(encoding))
    assert text.encode("ascii", "replace") == code.format("?").encode()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("code", ['f("\\"café\\"");', 'f("café\\n"); // "', "// C:\\café\\menu\n"])
def test_a_backslash_after_a_western_letter_stays(code, encoding):
    assert decode(code.encode(encoding)) == code


def test_a_bom_before_bytes_that_are_not_utf8():
    assert decode(b"\xef\xbb\xbfint a; // caf\xe9") == "int a; // café"


@pytest.mark.parametrize("data", [bytes(500), random.Random(1).randbytes(500), b"\x7fELF\2\1\1" + bytes(9) + b"\3\0>"])
def test_binary_files_are_refused(data):
    with pytest.raises(RefusedFileError, match="not a text file"):
        decode(data)


def oversized(path):
    path.touch()
    os.truncate(path, MAX_FILE_BYTES + 1)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        pytest.param(lambda path: os.mkfifo(path), "not a regular file", marks=needs_posix),
        (Path.mkdir, "not a regular file"),
        (oversized, "larger than the limit of 16 MiB"),
        (lambda path: path.symlink_to("nowhere"), "cannot be read: (No such file|The system cannot find)"),
        pytest.param(lambda path: path.symlink_to(path), "cannot be read: Too many levels", marks=needs_posix),
    ],
)
def test_files_that_cannot_be_measured_say_why(tmp_path, make, reason):
    make(tmp_path / "A.java")
    with pytest.raises(RefusedFileError, match=reason):
        read_bytes(tmp_path / "A.java")
