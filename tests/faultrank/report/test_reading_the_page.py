"""The page of `rank` as a first-time reader uses it: by keyboard, on a wide screen and on a phone."""

import pytest
from playwright.sync_api import expect

import faultrank
from tests.faultrank.report.service_project import TREE
from tests.support.pages import cells_under

SEARCHES = {
    "socket_base_t::send": "socket_base_t.send",
    "zmq::socket_base_t::send(int n)": "socket_base_t.send",
    "org.acme.server.DataTree": "DataTree.java",
    "Client.SendThread": "Client.java",
    "Client$SendThread.run": "SendThread.run",
    "DataTree#processTxn": "DataTree.processTxn",
    "processTxn()": "DataTree.processTxn",
    "::zmq::socket_base_t<T>::send": "socket_base_t.send",
    "`DataTree.processTxn`": "DataTree.processTxn",
    "at org.acme.server.DataTree.processTxn(DataTree.java:20)": "DataTree.processTxn",
    "Client.java:20:3:": "Client.java",
    "send() const": "socket_base_t.send",
    "virtual Status *socket_base_t::send(int n) const override {": "socket_base_t.send",
    "public void processTxn(Txn txn) throws IOException, Stop {": "DataTree.processTxn",
    "get12": "Many.get12",
}


def test_it_opens_with_a_sentence_and_explains_its_terms(service_page):
    page = service_page
    expect(page.locator("h1")).to_contain_text("The files most likely to need a bug fix are DataTree.java, ")
    text = page.inner_text("main")
    for term, explained in {
        "cognitive complexity": "cognitive complexity counts branches",
        "top ": "top 5% means",
        "hazard": "hazards: lines with a likely race",
    }.items():
        assert text.lower().index(term) == text.lower().index(explained)
    expect(page.locator(".leaders .card:last-child .key")).to_contain_text("share of the module")


def test_hotspots_are_explained_where_they_first_appear(page):
    first = page.locator("main p", has_text="hotspots").first
    expect(first).to_contain_text("large files that change")


def test_hazards_are_listed_as_the_command_finds_them(service_page, service):
    page, found = service_page, faultrank.hazards(service.path, jobs=1)
    page.get_by_role("button", name="Show more hazards").press("Enter")
    expect(page.locator("#hazard-list .where")).to_have_text([f"{row.file}:{row.line}" for row in found.itertuples()])
    expect(page.locator("#hazard-list .hazard-tag")).to_have_text(["resource-leak"] * 7)
    page.keyboard.press("Enter")
    expect(page.locator("#drawer h2")).to_have_text(f"Réader.{found['method'][5]}")
    page.locator("#drawer").get_by_role("button", name="Réader.java").press("Enter")
    expect(page.locator("#drawer .hazard-list li")).to_have_count(7)


def test_search_takes_names_as_code_writes_them_and_puts_exact_ones_first(service_page):
    page = service_page
    for typed, first in SEARCHES.items():
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator("#rows button.name").first).to_have_text(first)
    page.get_by_role("searchbox").fill("processTxn")
    expect(page.locator("#rows button.name")).to_have_text(["DataTree.processTxn", "DataTree.processTxnHeader"])
    ranks = [int(rank) for rank in page.locator("#rows td:first-child").all_inner_texts()]
    assert ranks[0] > ranks[1]  # so the exact name did not come first by its rank


@pytest.mark.parametrize(("button", "names"), [("#more", "#rows button.name"), ("#plan-more", "#plan-list button")])
def test_show_more_adds_below_keeps_the_focus_and_survives_a_reload(service_page, button, names):
    page = service_page
    page.get_by_role("button", name="Methods").press("Enter")
    for _ in range(2):  # the second press shows the rest, and hides the button
        page.locator(button).focus()
        page.locator(button).evaluate("button => button.scrollIntoView({block: 'center'})")
        before, scrolled = page.locator(names).all_inner_texts(), page.evaluate("scrollY")
        page.keyboard.press("Enter")
        after = page.locator(names).all_inner_texts()
        assert (after[: len(before)], page.evaluate("scrollY")) == (before, scrolled)
        expect(page.locator(names).nth(len(before))).to_be_focused()
        expect(page.locator(":focus")).to_be_in_viewport()
    expect(page.locator(button)).to_be_hidden()
    page.reload()
    expect(page.locator(names)).to_have_text(after)
    assert page.evaluate("scrollY") == scrolled


def test_all_fixes_of_a_file_and_of_a_method_can_be_seen(service_page):
    page, subjects = service_page, [f"Fix crash {at}" for at in range(12, 0, -1)]
    page.locator(f'.leaders button[title="{TREE}"]').press("Enter")
    page.get_by_role("button", name="Show all 12").press("Enter")
    expect(page.locator("#drawer :focus")).to_contain_text("Fix crash 2")
    page.reload()
    assert [row[2] for row in cells_under(page, "Fixes in 5 years")] == subjects
    page.locator("#drawer").get_by_role("button", name="DataTree.processTxn", exact=True).press("Enter")
    assert [row[2] for row in cells_under(page, "Fixes in")] == ["Fix crash 1"]


def test_on_a_phone_close_and_back_stay_in_view(service, visit):
    page = visit(service.report, "#open=module:1:src/org/acme/server", width=390)
    page.locator("#drawer").get_by_role("button", name="DataTree.java").press("Enter")
    expect(page.locator("#drawer h2")).to_have_text("DataTree.java")
    assert page.locator("#drawer").evaluate("panel => (panel.scrollTo(0, 1e5), panel.scrollTop)") > 200
    for name in ("Close", "Back"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)


def test_on_a_phone_names_stay_in_view_when_the_table_is_sorted(service, visit):
    page = visit(service.report, "#table", width=390)
    heading = page.locator("#rows").get_by_role("button", name="Lines covered")
    heading.press("Enter")
    expect(page.locator("#rows [aria-sort]")).to_have_text("Lines covered")
    expect(heading).to_be_in_viewport(ratio=0.99)
    for cell in page.locator("#rows tbody tr").first.locator("td").all():  # its name, its numbers and its reasons
        expect(cell).to_be_in_viewport(ratio=0.99)
    assert page.locator(".scroll").evaluate_all("boxes => boxes.every(box => box.scrollWidth <= box.clientWidth)")
