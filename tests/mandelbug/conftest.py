import pytest

from tests.mandelbug.projects import broker


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """Shared, so not to be changed."""
    return broker(tmp_path_factory.mktemp("broker"))
