from itertools import pairwise

import pandas as pd
import pytest
from playwright.sync_api import expect

from faultrank.report.charts import Axis, Chart, Series
from tests.support.commands import faulty_table
from tests.support.pages import curve, written
from tests.support.phones import PHONE, cut_off

METRIC = "<img src=x>"


def area_under(page, figure, series):
    x, y = curve(page, figure, series)
    return (x.diff() * y.rolling(2).mean()).sum()


def assert_fits_a_phone(page):
    page.emulate_media(media="screen")
    page.set_viewport_size(PHONE)
    assert cut_off(page, "h1, h2, main p, dd, .card, .notes li") == []
    for ticks in page.locator(".ticks").all():  # the numbers of an axis do not run into each other
        boxes = [each.bounding_box() for each in ticks.locator("i").all()]
        assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes))


def test_validate_draws_the_curves_of_its_tables(tmp_path, visit):
    _, report = written(tmp_path, "validate", faulty_table(tmp_path / "table.csv", METRIC))
    page = visit(report)
    expect(page.locator("h1")).to_have_text("1 of 1 metrics has solid evidence beyond size")
    expect(page.locator("#named li").first).to_have_text(f"Solid evidence: {METRIC}.")
    expect(page.locator("#metrics .marked td").first).to_have_text(METRIC)
    expect(page.locator("figcaption")).to_have_text(["ROC curves", "J against the cutoff", "Delta-beta of each row"])
    size, whole = map(float, page.locator("#prediction td:nth-child(3)").all_inner_texts())
    assert [area_under(page, "ROC curves", series) for series in (1, 2)] == pytest.approx([whole, size], abs=0.002)


def test_validate_explains_the_names_of_metrics_and_opens_with_no_formula(tmp_path, visit):
    page = visit(written(tmp_path, "validate", faulty_table(tmp_path / "table.csv", "cbo"))[1])
    expect(page.locator(".answer")).not_to_contain_text("logit")
    expect(page.locator("#model")).to_contain_text("logit = ")
    named = ["Solid evidence: cbo (classes coupled to it).", "Size: SLOC (lines of code)."]
    expect(page.locator("#named li")).to_have_text(named)
    expect(page.locator("#metrics .marked td").nth(1)).to_have_text("classes coupled to it")
    assert_fits_a_phone(page)
    page.locator("#named a", has_text="cbo").press("Enter")
    expect(page.locator("#meanings dd", has_text="Coupling between objects")).to_be_in_viewport()


def test_validate_with_nothing_to_test(tmp_path, visit):
    table = faulty_table(tmp_path / "table.csv")
    pd.read_csv(table).assign(coupling=0).to_csv(table, index=False)
    page = visit(written(tmp_path, "validate", table)[1])
    expect(page.locator("h1")).to_have_text("No metric has solid evidence beyond size here")


@pytest.mark.parametrize(("task", "measure"), [("binary", "F"), ("regression", "pearson")])
def test_compare_marks_the_best_and_those_tied(tmp_path, visit, task, measure):
    table = faulty_table(tmp_path / "table.csv")
    results, report = written(tmp_path, "compare", table, "--task", task, "--repeats", 1, "--jobs", 1)
    page = visit(report)
    expect(page.locator(".grid td")).to_have_count(len(results) + (task == "binary"))
    expect(page.locator(".grid .best")).to_contain_text(f"{results[measure].max():.3f}")
    expect(page.locator(".grid td", has_text="tied")).to_have_count(int(results["tied_with_best"].sum()))
    expect(page.locator(".grid td", has_text="beats size")).to_have_count(int(results["beats_size"].sum()))
    expect(page.locator("h1")).to_contain_text(f"{results['beats_size'].sum()} of {len(results) - 1} predictors")
    baselines = page.locator("#measures .marked td:first-child")
    expect(baselines).to_have_text(["flag nothing", "size alone"] if task == "binary" else ["size alone"])
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 718, "height": 1000})  # A4, within its margins
    assert page.evaluate("[...document.querySelectorAll('.scroll')].every(box => box.scrollWidth <= box.clientWidth)")
    assert_fits_a_phone(page)


def test_backtest_draws_the_ranking_beside_its_baselines(project, tmp_path, visit):
    table, report = written(tmp_path, "backtest", project.path, "--dates", 1)
    page = visit(report)
    areas = table[table["date"] == "all"].set_index("ranking")["AUC"].drop(["faultrank", "faultrank by density"])
    expect(page.locator("h1")).to_contain_text(f"the best baseline ({areas.idxmax()})")
    expect(page.locator("#plan .legend li")).to_contain_text(["plan", "hotspots", "size"])
    expect(page.locator("#effort .legend").first.locator("li")).to_contain_text(["faultrank", "size", "hotspots"])
    # The small files of core/ get the fixes.
    assert area_under(page, "If all files", 1) > 0.5 > area_under(page, "If all files", 3)  # 3 is size
    legends = page.locator(".legend li").evaluate_all(
        "all => all.map(each => [each.innerText, getComputedStyle(each.querySelector('path')).stroke])"
    )
    colours = pd.DataFrame(legends, columns=["name", "colour"]).groupby("name")["colour"].agg(["size", "nunique"])
    assert colours.loc[["size", "hotspots"]].to_numpy().tolist() == [[3, 1], [3, 1]]  # three charts, one colour
    expect(page.locator("#terms dfn")).to_have_text(["baseline", "Size", "hotspots", "ROC area"])
    expect(page.locator(".answer h2")).to_contain_text(["The ranking of files", "The reading plan of methods"])
    plan = table.set_index(["date", "ranking"]).loc[("all", "faultrank"), ["plan_twentieth", "plan_fifth"]]
    cards = page.locator(".figure", has_text="the plan's").locator("strong").all_inner_texts()
    assert [float(text.strip("%")) / 100 for text in cards] == pytest.approx(list(plan), abs=0.005)
    assert_fits_a_phone(page)


def test_hazards_are_listed_and_lead_to_their_rule(service, tmp_path, visit):
    found, report = written(tmp_path, "hazards", service.path)
    page = visit(report, width=390)
    expect(page.locator("h1")).to_have_text("7 hazards in 1 file")
    expect(page.locator("#hazards small")).to_have_text([f"{row.file}:{row.line}" for row in found.itertuples()])
    assert_fits_a_phone(page)
    page.locator("#hazards a").first.press("Enter")
    expect(page.locator("#rules h3", has_text="resource-leak")).to_be_in_viewport()


def test_an_axis_has_round_ends_and_ticks():
    axis = Axis.around("", [-0.03, 0.42, float("nan")])
    assert [text for _, text in axis.ticks] == ["-0.1", "0", "0.1", "0.2", "0.3", "0.4", "0.5"]
    assert Axis.around("", [0, 0]).high > 0
    line = Series("", [0, 0.5, 1], [0.2, float("nan"), float("inf")])
    assert Chart(Axis(""), axis, [line], line).points(line) == ["0.0,140.0", "460.0,0.0"]
