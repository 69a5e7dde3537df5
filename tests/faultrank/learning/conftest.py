import pytest

from tests.support.mandelbugs import broker


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A project with Mandelbugs. Shared, so not to be changed."""
    return broker(tmp_path_factory.mktemp("broker"))
