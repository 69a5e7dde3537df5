import re

import pytest
from playwright.sync_api import expect

from tests.support.commands import HUB, HUB_SOURCE, ODD_NAMES, odd_tree
from tests.support.pages import cells_under, fits_paper, written
from tests.support.phones import PHONE, cut_off
from tests.support.repos import Repo, java


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """One file grows, one shrinks, one goes, one is renamed, and the hub loses a lock."""
    repo = Repo(tmp_path_factory.mktemp("release") / "broker")
    files = {f"ui/{name}.java": java(name, range(6)) for name in ("Grows", "Shrinks", "Goes", "Stays", "Moves")}
    repo.commit("Import", files | {HUB: HUB_SOURCE})
    repo.git("mv", "ui/Moves.java", "net")
    changes = {
        "ui/Grows.java": java("Grows", range(6))[:-2]
        + HUB_SOURCE[HUB_SOURCE.index("\n\n") :].replace("synchronized ", ""),
        "ui/Shrinks.java": java("Shrinks", range(5)),
        "ui/Goes.java": None,
    }
    repo.commit("Release", changes | {HUB: HUB_SOURCE.replace("synchronized int tangled", "int tangled")})
    return repo


def test_the_changed_methods_come_in_review_order_with_their_findings(release, tmp_path, visit):
    table, report = written(tmp_path, "diff", release.path, "--since", "HEAD~1")
    page = visit(report)
    methods = [*(table["class"] + "." + table["method"].fillna(""))[:-1], "Moves.java"]  # a moved file comes last
    shown = page.locator("#items tbody td:nth-child(2) > b").all_inner_texts()
    assert [name.replace(" (outside methods)", ".") for name in shown] == methods
    expect(page.locator("h1")).to_contain_text(f"Start the review with {shown[0]}")
    expect(page.locator("main > section").nth(1)).to_have_id("review")
    page.get_by_label("Only those with findings").press("Space")
    findings = list(table["findings"].dropna().str.replace("`", ""))
    expect(page.locator("#items .findings")).to_have_text(findings, ignore_case=True)
    expect(page.locator("#items")).to_contain_text("a lock on this was removed")
    expect(page.locator("#items .findings code")).to_have_text("this")
    page.set_viewport_size({"width": 390, "height": 720})
    labels = page.locator("#items td").evaluate_all("all => all.map(td => getComputedStyle(td, '::before').content)")
    assert [label.strip('" ') for label in labels if label != "none"] == ["Lines:", "Risk:"]
    page.locator("#items").get_by_role("button", name="Hub.java").press("Enter")
    assert cells_under(page, "What changed")[0][2:4] == ["edited", "+1 -1"]


def test_a_release_opens_on_the_map_of_rise_and_fall(release, tmp_path, visit):
    table, report = written(tmp_path, "diff", release.path, "--since", "HEAD~1", "--level", "file")
    page = visit(report)
    expect(page.locator("main > section").nth(1)).to_have_id("map")
    colours = dict(
        page.locator(".tile.leaf").evaluate_all("tiles => tiles.map(tile => [tile.title, tile.classList[1]])")
    )
    del colours[HUB]
    assert colours == {  # "much" is over a fifth of the mean file's score: a whole file is, one method of six is not
        "ui/Grows.java": "rose-much",
        "ui/Shrinks.java": "fell",
        "ui/Goes.java": "fell-much",
        "ui/Stays.java": "unchanged",
        "net/Moves.java": "steady",
    }
    areas = [page.locator(f'.tile[title$="{name}.java"]').get_attribute("aria-label") for name in ("Grows", "Moves")]
    assert [words.partition(":")[0] for words in areas] == ["Grows.java (14 lines)", "Moves.java (8 lines)"]
    expect(page.locator("#shifts td").first).to_have_text(table["file"][0])
    assert fits_paper(page)


def test_no_change_is_said_and_names_stay_text(tmp_path, visit):
    repo = Repo(tmp_path / "repo")
    repo.commit("Import", {"A.java": java("A", [1])})
    page = visit(written(tmp_path, "diff", repo.path, "--since", "HEAD")[1])
    expect(page.locator("h1")).to_contain_text("No measured code has changed")
    odd_tree(repo.path)
    page = visit(written(tmp_path, "diff", repo.path, "--since", "HEAD")[1])
    expect(page.locator("#shifts")).to_contain_text(ODD_NAMES[0])
    assert page.locator("img").count() == 0


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Twelve files with long names are added after a tag, and two overloads are edited."""
    folder = tmp_path_factory.mktemp("large")
    repo = Repo(folder / "broker")
    overloads = "class Pool {\n int put(int a) { return a%s; }\n int put(String a, long b) { return 2%s; }\n"
    overloads += " int size(String a) { return a.trim().length(); }\n}\n"  # scores need methods that differ
    repo.commit("Import", {"Pool.java": overloads % ("", "")})
    repo.git("tag", "v1")
    names = [f"ConnectionPoolConfigurationProvider{number}" for number in range(12)]
    files = {f"src/main/java/org/example/clients/{name}.java": java(name, range(2)) for name in names}
    repo.commit("Grow", files | {"Pool.java": overloads % (" > 0 ? Math.abs(a) : Math.min(a, 1)", " + a.length()")})
    return written(folder, "diff", repo.path, "--since", "v1", "--level", "file")


def test_a_phone_shows_every_cell_whole_on_the_page_and_in_the_panel(large, visit):
    page = visit(large[1])
    page.set_viewport_size(PHONE)
    page.locator("#shifts summary").press("Enter")
    assert cut_off(page, "#items td, #shifts td") == []
    page.locator("#items button.name", has_text="Provider").first.press("Enter")
    name = page.locator("#drawer td > b").first
    assert name.bounding_box()["height"] < 45  # two lines
    assert cut_off(page, "#drawer td, #drawer p, #drawer header button") == []
    page.keyboard.press("Escape")
    expect(page.locator("#drawer")).to_be_hidden()


def test_every_file_that_rose_is_listed_with_its_share_of_the_risk(large, visit):
    table, page = large[0], visit(large[1])
    page.locator("#shifts summary").press("Enter")
    expect(page.locator("#shifts td:first-child:visible")).to_have_text(list(table["file"]))
    effects = [float(text.strip("%").replace(",", "")) for text in page.locator("#shifts td.number").all_inner_texts()]
    shares = 100 * (table["score"] - table["score_before"]) / table["score_before"].sum()
    assert effects == pytest.approx(list(shares), abs=0.006)
    expect(page.locator("#shifts td:nth-child(2)", has_text="is new")).to_have_count(12)
    page.locator('.tile[title="Pool.java"]').press("Enter")
    expect(page.locator("#drawer")).to_contain_text(re.compile(r"its risk rose .*the whole project's by \+[\d.]+%"))


def test_show_more_keeps_the_place_and_survives_a_reload_and_overloads_differ(large, visit):
    page = visit(large[1])
    rows = page.locator("#items tbody tr")
    page.locator("#more").scroll_into_view_if_needed()
    page.locator("#more").focus()
    place = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(rows.nth(20)).to_be_focused()
    assert page.evaluate("scrollY") == place
    count = rows.count()
    page.reload()
    expect(rows).to_have_count(count)
    names = rows.locator("td > b", has_text="Pool.put").all_inner_texts()
    assert sorted(names) == ["Pool.put(String, long)", "Pool.put(int)"]
