"""The main paths in a second browser."""

import os
import shutil
import sys

import pytest

import faultrank
from tests.support.commands import HUB, run
from tests.support.firefox import BACKSPACE, ENTER, ESCAPE, RIGHT, TAB, started
from tests.support.pages import written


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        is_required = os.environ.get("CI") == "true" and sys.platform == "linux"
        (pytest.fail if is_required else pytest.skip)("needs firefox-esr or firefox on PATH")
    with started(program, tmp_path_factory.mktemp("profile")) as browser:
        yield browser
        assert browser.logged == []


def test_the_main_paths(firefox, made, project, service, tmp_path):
    """One test, so that Firefox starts once however the tests are shared among processes."""
    by_keyboard(firefox, made, project)
    by_mouse_and_back(firefox, made)
    firefox.open(written(tmp_path, "diff", project.path, "--since", "HEAD~1")[1].as_uri())
    firefox.focus("#items button.name")
    firefox.press(ENTER)
    firefox.shows("#drawer tbody", "Hub.tangled")
    on_a_phone(firefox, service, tmp_path / "plan.md")


def on_a_phone(firefox, service, plan):
    firefox.resize(390)
    firefox.open(service.report.as_uri())
    assert firefox.value("[...document.querySelectorAll('html, .scroll')].every(b => b.scrollWidth <= b.clientWidth)")
    firefox.focus("#plan-more")
    scrolled = firefox.value("scrollY")
    firefox.press(ENTER)
    assert firefox.value("[scrollY, !!document.activeElement.closest('#plan-list')]") == [scrolled, True]

    # The file is caught before its link is followed, so that Firefox downloads nothing.
    firefox.value("void (URL.createObjectURL = (file) => (window.saved = file, ''))")
    firefox.value("void (HTMLAnchorElement.prototype.click = () => {})")
    firefox.focus("#plan-save")
    firefox.press(ENTER)
    firefox.until("window.saved !== undefined")
    run("plan", service.path, *service.options, "-o", plan)
    assert firefox.value("saved.text()") == plan.read_bytes().decode()


def by_keyboard(firefox, made, project):
    firefox.open(made[1].as_uri())
    assert firefox.each("#rows button.name", "title") == list(made[0]["file"][:15])
    firefox.focus('a[href="#plan"]')
    firefox.press(f"{ENTER}{TAB}0.003")
    plan = faultrank.plan(project.path, budget="0.003d", jobs=1)
    assert firefox.each("#plan-list h3 button", "title") == list(plan["file"].unique())
    assert firefox.each("#plan-answer", "innerText")[0].removesuffix(".") in plan.attrs["notes"][-1]

    firefox.focus("#crumbs button")
    firefox.press(TAB + ENTER)
    assert firefox.each("#crumbs button", "innerText") == ["project", "ui"]
    firefox.press(RIGHT + ENTER)
    firefox.shows("#drawer h2", "Ui")
    firefox.press(ESCAPE)
    firefox.until("!location.hash.includes('open=')")
    assert firefox.value("document.activeElement.offsetLeft") > 0
    firefox.press(BACKSPACE)
    assert firefox.each("#crumbs button", "innerText") == ["project"]

    firefox.focus("#search")
    firefox.press("hub.tangled")
    assert firefox.each("#rows button.name", "title") == [f"{HUB}:4: Hub.tangled"]


def by_mouse_and_back(firefox, made):
    firefox.open(made[1].as_uri())
    firefox.click('.tile[title="core"]')
    firefox.click("#rows th:nth-child(2) button")
    firefox.click("#rows button.name")
    firefox.shows("#drawer h2", "Broken.java")
    link = firefox.value("location.href")
    firefox.value("history.back()")
    firefox.until("!document.querySelector('#drawer').open")
    firefox.open(link)
    firefox.shows("#drawer h2", "Broken.java")
    assert firefox.each("#crumbs button", "innerText") == ["project", "core"]
    assert firefox.each("#rows [aria-sort]", "innerText") == ["File"]
