import pytest


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    """Keep the suite away from the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FAULTRANK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
