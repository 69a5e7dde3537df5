import pytest

from tests.support import write_tree
from tests.support.commands import HUB, HUB_SOURCE
from tests.support.repos import troubled_project
from tests.support.shop import POOL, plain, shop_project


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """Three years of fixes in core/, a hub that uses two of those files, a broken file and a test."""
    repo = troubled_project(tmp_path_factory.mktemp("report") / "project")
    repo.commit("Add a hub", {HUB: HUB_SOURCE, "ui/Broken.java": "class Broken { void f( }", "test/HubTest.java": ""})
    repo.commit("Fix <img src=x onerror=alert(1)> in the hub", {HUB: HUB_SOURCE.replace("> 1", "> 2")})
    return repo


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return shop_project(tmp_path_factory.mktemp("shop"))


@pytest.fixture
def unversioned(tmp_path):
    return write_tree(tmp_path / "tree", {"net/Pool.java": POOL % (0, 0), "ui/View.java": plain("View")})
