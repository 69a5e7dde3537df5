import pytest
from playwright.sync_api import expect

from tests.support.commands import HUB, HUB_SOURCE, ODD_NAMES, odd_tree
from tests.support.pages import cells_under, fits_paper, written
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
    expect(page.locator("h1")).to_contain_text(f"Review first {shown[0]}")
    expect(page.locator("main > section").nth(1)).to_have_id("review")
    page.get_by_label("Only those with findings").press("Space")
    expect(page.locator("#items .findings")).to_have_text(list(table["findings"].dropna()), ignore_case=True)
    expect(page.locator("#items")).to_contain_text("lock operation was removed")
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
