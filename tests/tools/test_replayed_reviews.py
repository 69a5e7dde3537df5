from contextlib import ExitStack

from faultrank.api.diff import review_changes
from faultrank.output.review.table import review_frame
from tests.faultrank.review.test_findings import RACY, SAFE
from tests.support.repos import Repo
from tools.scoring.replayed_reviews import MODEL, Replay, undo_fix
from tools.scoring.source_commits import last_source_commits


def test_a_replay_gives_what_diff_gives(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit("Start", {"Pool.java": SAFE})
    repo.commit("Fix a wrong count", {"Pool.java": SAFE.replace("name, 1", "name, 2")})
    repo.commit("Describe", {"README": "A pool."})
    repo.commit("Fix a crash", {"Pool.java": RACY.replace("name, 1", "name, 3")})
    repo.commit("Fix a race", {"Pool.java": SAFE.replace("name, 1", "name, 4")})
    history, _, commits = last_source_commits(repo.path, "HEAD", 9)
    assert [each.subject for each in commits] == ["Fix a wrong count", "Fix a crash", "Fix a race"]
    with ExitStack() as stack:
        replay = Replay(history, stack)
        for commit in commits:
            expected = review_changes(repo.path, f"{commit.id}^", rev=commit.id, model=MODEL, jobs=1)
            assert review_frame(replay.review(commit)).to_csv() == review_frame(expected).to_csv()


def test_a_fix_that_is_undone_brings_its_hazard_back(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit("Start", {"Pool.java": RACY})
    fix = repo.commit("Fix a race", {"Pool.java": SAFE})
    assert undo_fix(repo.path, fix).to_dict("records") == [{"caught": True, "reported": True}]
