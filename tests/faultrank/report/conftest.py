import os
import shutil

import pytest
from playwright.sync_api import Error, sync_playwright

from tests.faultrank.report.service_project import service_project
from tests.support import FIXTURES
from tests.support.pages import written


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        try:
            found = playwright.chromium.launch(executable_path=program, channel=None if program else "chrome")
        except Error:
            if program or os.environ.get("CI") == "true":
                raise
            pytest.skip("needs chromium on PATH, or Chrome installed")
        yield found


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if a page logs anything, raises an error, or asks for anything but itself."""
    context = browser.new_context(viewport={"width": 1280, "height": 720}, offline=True)
    surprises = []

    def opened(report, place="", width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 720})
        page.on("console", lambda message: surprises.append(message.text))
        page.on("pageerror", surprises.append)
        page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
        page.on(
            "request",
            lambda request: request.url.startswith(("blob:", report.as_uri())) or surprises.append(request),
        )
        page.goto(report.as_uri() + place)
        if page.locator("#found").count():
            page.wait_for_selector("#found:not(:empty)")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return page

    yield opened
    context.close()
    assert surprises == []


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Away from this repository's own history."""
    return shutil.copytree(FIXTURES / "demo", tmp_path_factory.mktemp("demo") / "demo")


@pytest.fixture(scope="session")
def made(project, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("faultrank.report.rank._FILES_PER_PARCEL", 4)  # so that a small project has several
        return written(tmp_path_factory.mktemp("made"), "rank", project.path)


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    return service_project(tmp_path_factory.mktemp("service"))


@pytest.fixture(params=[1280, 390], ids=["wide", "phone"])
def service_page(request, service, visit):
    return visit(service.report, width=request.param)


@pytest.fixture
def ranking(made):
    return made[0]


@pytest.fixture
def page(made, visit):
    return visit(made[1])
