import shutil
import sys

import pytest

from tests.support.repos import Repo, troubled_project


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    """Keep the suite away from the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FAULTRANK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def forked(monkeypatch):
    """For a test whose workers must inherit a patch."""
    if sys.platform != "linux":
        pytest.skip("workers are forked only on Linux")
    monkeypatch.delenv("FAULTRANK_SPAWN", raising=False)


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


@pytest.fixture(scope="session")
def troubled(tmp_path_factory):
    """Shared, so not to be changed."""
    return troubled_project(tmp_path_factory.mktemp("troubled"))


@pytest.fixture
def troubled_copy(troubled, tmp_path):
    copy = Repo.__new__(Repo)
    copy.path, copy.day = shutil.copytree(troubled.path, tmp_path / "copy"), troubled.day
    return copy
