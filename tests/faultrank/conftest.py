import pytest

from tests.support.commands import HUB, HUB_SOURCE
from tests.support.repos import troubled_project


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """Three years of fixes in core/, a hub that uses two of those files, a broken file and a test."""
    repo = troubled_project(tmp_path_factory.mktemp("report") / "project")
    repo.commit("Add a hub", {HUB: HUB_SOURCE, "ui/Broken.java": "class Broken { void f( }", "test/HubTest.java": ""})
    repo.commit("Fix <img src=x onerror=alert(1)> in the hub", {HUB: HUB_SOURCE.replace("> 1", "> 2")})
    return repo
