import pytest

from extractor.history.fixes.constructs import constructs_changed
from extractor.history.fixes.recognition import fix_faults


@pytest.mark.parametrize(
    ("statement", "signs"),
    [
        ("m_mutex.lock();", ["locks"]),
        ("stateLock->unlock();", ["locks"]),
        ("database->lock();", []),
        ("weakOwner.lock();", []),
        ("stream.close();", ["closing and freeing"]),
        ("close(descriptor);", ["closing and freeing"]),
        ("searchDialog->close();", []),
        ("close();", []),
    ],
)
def test_locking_and_closing_a_thing_of_the_product_is_no_sign(repo, statement, signs):
    repo.commit("Import", {"a.cpp": "void run() {\n}\n"})
    repo.commit("Fix the run", {"a.cpp": f"void run() {{\n    {statement}\n}}\n"})
    history = repo.history()
    [found] = constructs_changed(history, fix_faults(history))
    assert [each.sign for each in found] == signs
