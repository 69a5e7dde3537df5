import pytest

import faultrank
from faultrank.errors import InputError
from tests.support.repos import Repo, java

CAUSE = "Hardly any commit message is recognised as a fix: 0 of 12"


@pytest.fixture(scope="module")
def terse(tmp_path_factory):
    """Its messages give only a tracker's key."""
    repo = Repo(tmp_path_factory.mktemp("terse"))
    for number in range(13):
        repo.commit(f"SHOP-{number}", {"A.java": java("A", [number])}, day=30 * number)
    return repo.path


def test_tables_name_the_cause(terse):
    for table in faultrank.faults(terse), faultrank.metrics(terse, history=True), faultrank.rank(terse):
        assert sum(CAUSE in note for note in table.attrs["notes"]) == 1


@pytest.mark.parametrize("job", ["backtest", "dataset", "validate"])
def test_jobs_that_cannot_go_on_name_the_cause(terse, job):
    with pytest.raises(InputError, match=CAUSE):
        getattr(faultrank, job)(terse)


def test_a_log_that_tells_its_fixes_gets_no_such_note(troubled):
    assert not any("Hardly any" in note for note in faultrank.faults(troubled.path).attrs["notes"])
