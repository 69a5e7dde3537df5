"""The list that the page saves, against the one that the command writes."""

import re

import pytest
from playwright.sync_api import expect

from faultrank.planning.overwriting import why_not_replaceable
from faultrank.planning.plan_file import read_plan
from tests.support.commands import odd_tree, run
from tests.support.pages import names_in, saved_list


def command_writes(file, *arguments):
    run("plan", *arguments, "-o", file)
    return file.read_bytes().decode()


def methods_in(text):
    return re.findall(r"^- \[ \] `.*?` `(.*?)`", text, re.MULTILINE)


@pytest.mark.parametrize(
    ("budget", "place"), [("2d", ""), ("0.02d", "#budget=0.02"), ("15%", "#budget=15&unit=percent")]
)
def test_it_is_the_commands_markdown_for_any_budget(service, visit, tmp_path, budget, place):
    expected = command_writes(tmp_path / "plan.md", service.path, *service.options, "--budget", budget)
    assert saved_list(visit(service.report, place, width=390)) == expected


def test_it_is_the_same_with_since_and_reviewed(service, visit, tmp_path):
    first = command_writes(tmp_path / "first.md", service.path)
    (tmp_path / "first.md").write_text(re.sub(r"\[ \](.*`DataTree.processTxn`)", r"[x]\1", first), encoding="utf-8")
    options = ["--since", "HEAD~12", "--reviewed", tmp_path / "first.md", "--report", tmp_path / "plan.html"]
    expected = command_writes(tmp_path / "second.md", service.path, *options)
    assert methods_in(expected) == ["DataTree.processTxnHeader"]
    assert saved_list(visit(tmp_path / "plan.html")) == expected


def test_it_has_the_same_parts_for_any_budget(service, visit, tmp_path):
    options, page = [service.path, "--split", 3], tmp_path / "plan.html"
    expected = command_writes(tmp_path / "plan.md", *options, "--report", page)
    assert "## Part 3" in expected and saved_list(visit(page)) == expected
    expected = command_writes(tmp_path / "plan.md", *options, "--budget", 30)
    assert saved_list(visit(page, "#budget=30&unit=lines")) == expected


def test_it_is_the_same_for_odd_names(visit, tmp_path):
    expected = command_writes(tmp_path / "plan.md", odd_tree(tmp_path / "{size}"), "--report", tmp_path / "plan.html")
    assert saved_list(visit(tmp_path / "plan.html")) == expected


def test_methods_with_a_hazard_are_listed_and_saved(service_page, tmp_path):
    page, leaking = service_page, [f"Réader.read{at}" for at in range(7)]
    page.get_by_label("Hazard").press("ArrowDown")
    expect(page.locator("#plan-yield")).to_contain_text("covers every method with a hazard")
    assert sorted(page.locator("#plan-list ol button").all_inner_texts()) == leaking
    page.get_by_label("Hazard").select_option("resource-leak")
    page.reload()
    expect(page.locator("#plan-answer")).to_have_text("7 methods in 1 file, 7 lines.")
    saved = saved_list(page)
    assert methods_in(saved) == leaking
    assert "Only methods with the hazard resource-leak are listed. " in saved
    (file := tmp_path / "plan.md").write_text(saved, encoding="utf-8")
    assert (len(read_plan(file, "plan.md").unticked), why_not_replaceable(file)) == (7, "")


def test_methods_with_no_coverage_are_listed_and_saved(service_page):
    page = service_page
    expect(page.locator("#no-coverage")).to_have_count(0)
    page.get_by_label("Coverage").press("ArrowDown")
    expect(page.locator("#plan-answer")).to_contain_text("1 method in 1 file")
    assert [name.split(": ")[1] for name in names_in(page, "#plan-list ol")] == ["DataTree.processTxnHeader"]
    assert methods_in(saved_list(page)) == ["DataTree.processTxnHeader"]
    page.get_by_label("Hazard").select_option("any")
    expect(page.locator("#plan-answer")).to_contain_text("There is no method with a hazard and no line covered")
    expect(page.get_by_role("button", name="Save the list")).to_be_hidden()


def test_with_no_report_the_page_says_how_to_give_one(page):
    expect(page.locator("#no-coverage")).to_contain_text("--coverage FILE")
    expect(page.get_by_label("Coverage")).to_have_count(0)


def test_a_filter_has_reasons_for_methods_far_down_the_plan(service, visit, tmp_path, monkeypatch):
    monkeypatch.setattr("faultrank.report_data.gathering.MOST_EXPLAINED", 1)
    run("plan", service.path, "--budget", 1, "--report", tmp_path / "plan.html")
    assert saved_list(visit(tmp_path / "plan.html", "#budget=999&hazard=any")).count("  - Why: ") == 7
    whole = saved_list(visit(tmp_path / "plan.html", "#budget=999"))
    assert "rank too low for this page to hold their reasons" in whole
    assert len(methods_in(whole)) == 142
