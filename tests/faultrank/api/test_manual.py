import doctest
from pathlib import Path

from tests.support import ROOT


def test_the_manuals_example(monkeypatch):
    monkeypatch.chdir(ROOT)
    manual = Path("docs/reference/api.md").read_text(encoding="utf-8").replace("```", "")
    failed, attempted = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(manual, {}, "api", None, 0))
    assert attempted > 10 and not failed
