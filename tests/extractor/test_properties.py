"""Seeded random harm to the fixtures."""

import random
import re
import shutil

import pytest
from pandas.testing import assert_frame_equal

import faultrank
from tests.support import FIXTURES

SUFFIXES = {"java": {".java"}, "cpp": {".cpp", ".cc", ".h", ".hpp"}}


def sources(root, language):
    return sorted(file for file in root.rglob("*") if file.suffix in SUFFIXES[language])


def spliced(data, donor, chance):
    start, end = sorted(chance.randrange(len(data) + 1) for _ in range(2))
    at = chance.randrange(len(donor) + 1)
    filling = chance.choice([b"", donor[at : at + 200], chance.randbytes(3), data[start:end] * 2])
    return data[:start] + filling + chance.choice([data[end:], data[start:], b""])


@pytest.mark.parametrize("language", SUFFIXES)
def test_cutting_and_splicing_lose_no_row(tmp_path, language):
    chance = random.Random(language)
    originals = sources(FIXTURES / "cases", language) + sources(FIXTURES / "demo", language)
    names = []
    for number, file in enumerate(chance.choices(originals, k=200 if language == "java" else 40)):
        names.append(f"{number}{file.name}")
        (tmp_path / names[-1]).write_bytes(spliced(file.read_bytes(), chance.choice(originals).read_bytes(), chance))
    table = faultrank.metrics(tmp_path, level="file", all=True)
    assert sorted(table["file"]) == sorted(names)
    assert not [problem for problem in table["problem"] if re.search("fault in faultrank|crashed", str(problem))]


@pytest.fixture(params=SUFFIXES)
def tree(request, tmp_path):
    """A tree whose files depend on each other, and those files."""
    root = tmp_path / "tree"
    if request.param == "java":
        shutil.copytree(FIXTURES / "demo", root)
    else:
        for case in ("body-in-source-file", "elaborated-parameter", "macro-in-declaration"):
            shutil.copytree(FIXTURES / f"cases/cpp-{case}", root / case)
    return root, sources(root, request.param)


def test_encodings_and_line_ends_change_no_value(tree):
    root, files = tree
    chance = random.Random(1)
    texts = {file: file.read_text(encoding="utf-8") + "// Größe: 5 €\n" for file in files}
    for file, text in texts.items():
        file.write_bytes(text.encode())
    clean = faultrank.metrics(root)
    for index, (file, text) in enumerate(texts.items()):
        encoding = ["utf-16", "utf-8-sig", "cp1252"][index % 3]
        file.write_bytes(text.replace("\n", chance.choice(["\r\n", "\r"])).encode(encoding))
    assert_frame_equal(faultrank.metrics(root), clean)


def rename_a_word(file, chance):
    text = file.read_text(encoding="utf-8")
    word = chance.choice(re.findall(r"\w+(?=\()|(?<=class )\w+|(?<=define )\w+", text))
    file.write_text(re.sub(rf"\b{word}\b", f"{word}2", text), encoding="utf-8")


def move(file, chance):
    file.rename(file.with_stem("Moved"))


def delete(file, chance):
    file.unlink()


def test_cached_and_cold_runs_agree_after_changes(tree):
    root, files = tree
    chance = random.Random(2)
    # C++ headers go first, as a change to one must reach the files that include it.
    order = sorted(chance.sample(files, len(files)), key=lambda file: file.suffix != ".h")
    before = faultrank.metrics(root)
    changed = False
    for change, file in zip([rename_a_word, move, delete, rename_a_word], order, strict=False):
        change(file, chance)
        cold = faultrank.metrics(root, cache=False)
        assert_frame_equal(faultrank.metrics(root), cold)
        changed |= not cold.equals(before)
    assert changed
