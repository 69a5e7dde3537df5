import pytest

from extractor.running.digests import digest, program_version


def test_keys_tell_their_parts_apart():
    assert digest("ab", "c") != digest("a", "bc")


@pytest.mark.parametrize("name", ["extractor/a/b.py", "faultrank/c.py", "grammars/d.any", "predictor/bundled/e.json"])
def test_adding_editing_or_renaming_any_file_changes_the_version(tmp_path, name):
    file, versions = tmp_path / name, [program_version(tmp_path)]
    file.parent.mkdir(parents=True)
    for change in (lambda: file.write_text("a"), lambda: file.write_text("b"), lambda: file.rename(f"{file}2")):
        change()
        versions.append(program_version(tmp_path))
    assert len(set(versions)) == 4


def test_upgrading_a_library_changes_the_version(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "parser-1.0.dist-info").mkdir()
    before = program_version(tmp_path)
    (tmp_path / "parser-1.0.dist-info").rename(tmp_path / "parser-1.1.dist-info")
    assert program_version(tmp_path) != before


def test_the_install_folder_and_compiled_files_do_not_change_the_version(tmp_path):
    for place in ("one", "two"):
        (tmp_path / place / "extractor/__pycache__").mkdir(parents=True)
        (tmp_path / place / "extractor/a.py").write_text("same")
        (tmp_path / place / "extractor/__pycache__/a.pyc").write_text(place)
    assert program_version(tmp_path / "one") == program_version(tmp_path / "two")
