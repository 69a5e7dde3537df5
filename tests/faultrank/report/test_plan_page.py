import shutil

import pytest
from playwright.sync_api import expect

import faultrank
from tests.support import ROOT
from tests.support.pages import fits_paper, names_in, written

STEPS = """steps => steps.map(step => [
    Number(step.querySelector(".where").innerText.match(/[\\d,]+/)[0]),
    step.querySelector("button").title.split(": ")[0],
    ...[...step.querySelectorAll("p")].map(words => words.lastChild.textContent),
])"""


@pytest.fixture(scope="module")
def planned(demo, tmp_path_factory):
    return written(tmp_path_factory.mktemp("planned"), "plan", demo, "--budget", "20%")


def assert_shows(page, plan):
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    rows = plan.astype({"check": object}).fillna({"check": ""}).itertuples()
    expected = [
        [row.rank, f"{row.file}:{row.line}", *filter(None, [row.reasons, row.check.replace("`", "")])] for row in rows
    ]
    assert sorted(page.locator("#plan-list ol li").evaluate_all(STEPS)) == expected
    assert names_in(page, "#plan-list h3") == list(plan["file"].unique())


def test_the_budget_is_the_plans_own_list(demo, planned, visit):
    page = visit(planned[1])
    assert_shows(page, planned[0])
    for unit, amount, budget in (("lines", "57", "57"), ("days", "0.1", "0.1d"), ("percent", "100", "100%")):
        page.get_by_label("Unit").select_option(unit)
        page.get_by_label("Budget").fill(amount)
        plan = faultrank.plan(demo, budget=budget, jobs=1)
        assert_shows(page, plan)
        assert page.inner_text("#plan-answer").removesuffix(".") in plan.attrs["notes"][-1]
        assert budget == "100%" or plan.attrs["notes"][-1].endswith(page.inner_text("#plan-yield"))


def test_the_page_leaves_out_what_was_reviewed(tmp_path, visit):
    tree, ticked = ROOT / "fixtures/stored/ledger", ROOT / "fixtures/stored/plan-0.3.0.md"
    tree = shutil.copytree(tree, tmp_path / "ledger")
    plan, file = written(tmp_path, "plan", tree, "--reviewed", ticked, "--budget", 2)
    page = visit(file)
    assert_shows(page, plan)
    headline = faultrank.plan(tree, reviewed=ticked, budget=2, jobs=1).attrs["notes"][-1]
    assert headline == f"{page.inner_text('#plan-answer')} {page.inner_text('#plan-yield')}"


def test_rank_writes_the_same_page(demo, tmp_path):
    pages = [written(tmp_path, command, demo)[1].read_text() for command in ("rank", "plan")]
    assert pages[0] == pages[1]


def test_a_model_of_files_leaves_the_plan_to_the_default(demo, tmp_path, visit):
    page = visit(written(tmp_path, "rank", demo, "--model", "el-emam")[1])
    assert_shows(page, faultrank.plan(demo, jobs=1))


def test_a_bad_budget_is_named(demo, planned, visit):
    page = visit(planned[1], "#unit=days")
    for bad in ("", "0", "-1", "two", "1,5", "1e9"):
        page.get_by_label("Budget").fill(bad)
        expect(page.locator("#plan-problem")).to_have_text("Give a number of days above 0, such as 2 or 0.5.")
        expect(page.get_by_label("Budget")).to_have_attribute("aria-invalid", "true")
        expect(page.locator("#plan-list li")).to_have_count(0)
    page.get_by_label("Budget").fill("2")
    page.get_by_label("lines a day").fill("0")
    expect(page.locator("#plan-problem")).to_contain_text("lines read in a day")
    page.get_by_label("lines a day").fill("20")
    expect(page.locator("#plan-problem")).to_be_empty()
    expect(page.locator("#plan-answer")).to_contain_text(
        f" {faultrank.plan(demo, budget=40, jobs=1)['SLOC'].sum()} lines"
    )


def test_paper_gets_the_whole_plan_and_a_phone_no_sideways_scroll(demo, planned, visit):
    page = visit(planned[1], "#budget=100")
    expect(page.locator("#plan-list ol li")).to_have_count(8)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.evaluate(
        "addEventListener('beforeprint', () => window.printed = document.querySelectorAll('#plan-list ol li').length)"
    )
    page.pdf()
    assert page.evaluate("printed") == len(faultrank.plan(demo, budget="100%", jobs=1))
    expect(page.locator("#plan-list ol li")).to_have_count(8)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert fits_paper(page)


def test_reasons_that_are_left_out_are_said_to_be(demo, tmp_path, visit, monkeypatch):
    monkeypatch.setattr("faultrank.report_data.gathering.MOST_EXPLAINED", 3)
    plan, report = written(tmp_path, "plan", demo, "--budget", 57)
    page = visit(report)
    assert_shows(page, plan)
    expect(page.locator("#plan-unexplained")).to_be_hidden()
    page.get_by_label("Budget").fill("300")
    expect(page.locator("#plan-unexplained")).to_be_visible()
