import itertools

import pandas as pd
import pytest
from playwright.sync_api import expect

from faultrank.output.terminal import printable
from tests.support import FIXTURES, write_tree
from tests.support.commands import HUB, ODD_NAMES, faulty_table, odd_tree, run
from tests.support.repos import java


def ranked(source, folder, *options):
    run("rank", source, "-o", folder / "ranking.csv", "--report", folder / "report.html", *options)
    return pd.read_csv(folder / "ranking.csv"), folder / "report.html"


@pytest.fixture(scope="module")
def made(project, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("faultrank.report.rank._PARCEL", 4)  # so that a small project has several
        return ranked(project.path, tmp_path_factory.mktemp("made"))


@pytest.fixture
def ranking(made):
    return made[0]


@pytest.fixture
def page(made, visit):
    return visit(made[1])


def names_in(page, place):
    return page.locator(f"{place} button.name").evaluate_all("buttons => buttons.map(button => button.title)")


def cells_under(page, heading):
    rows = page.locator("#drawer section", has=page.get_by_role("heading", name=heading)).locator("tbody tr")
    rows.first.wait_for()
    return [row.locator("td").all_inner_texts() for row in rows.all()]


def test_it_opens_on_the_answer_and_says_what_it_lacks(page, ranking):
    assert names_in(page, ".leaders .card:first-child") == list(ranking["file"][:8])
    assert names_in(page, ".leaders .card:last-child")[0] == "core"
    expect(page.locator(".leaders li").nth(4)).to_be_in_viewport()
    expect(page.locator("#trust")).to_contain_text("Fitted to this repository")
    expect(page.locator("#measured details").first).to_contain_text("ui/Broken.java")
    expect(page.locator("#measured details").last.locator("td")).to_have_text(["test", "test", "1"])
    expect(page.locator("#mandelbugs tr", has_text="2 synchronized methods").first).to_be_visible()


def test_the_map_drills_down_to_a_file(page, ranking):
    page.locator('.tile[title="core"]').click(position={"x": 8, "y": 8})
    expect(page.locator("#crumbs button")).to_have_text(["project", "core"])
    lines = ranking[ranking["module"] == "core"].set_index("file")["SLOC"]
    boxes = {tile.get_attribute("title"): tile.bounding_box() for tile in page.locator(".tile").all()}
    whole = page.locator("#tiles").bounding_box()
    shares = {name: box["width"] * box["height"] / (whole["width"] * whole["height"]) for name, box in boxes.items()}
    assert shares == pytest.approx((lines / lines.sum()).to_dict(), rel=0.01)
    for a, b in itertools.combinations(boxes.values(), 2):
        axes = ("x", "width"), ("y", "height")
        assert any(min(a[at] + a[size], b[at] + b[size]) - max(a[at], b[at]) < 1 for at, size in axes)
    for rank, file in ranking.loc[ranking["module"] == "core", ["rank", "file"]].to_numpy():
        band = sum(rank > last for last in (1, 3, 5, 11))  # 2%, 5%, 10% and 25% of 42, rounded up
        expect(page.locator(f'.tile[title="{file}"]')).to_contain_class(f"band-{band}")

    page.locator('.tile[title="core/Core3.java"]').click()
    expect(page.locator("#drawer h2")).to_have_text("Core3.java")
    page.get_by_role("button", name="Close").click()
    page.locator("#crumbs button").first.click()
    expect(page.locator('.tile[title="ui"]')).to_be_visible()


def test_the_map_works_by_keyboard(page):
    page.locator("#crumbs button").focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#crumbs button")).to_have_text(["project", "ui"])
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#drawer")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".tile").nth(1)).to_be_focused()
    page.keyboard.press("Backspace")
    expect(page.locator("#crumbs button")).to_have_text(["project"])


def test_the_table_sorts_and_searches(page, ranking):
    page.get_by_role("button", name="Show more").click()
    assert names_in(page, "#rows") == list(ranking["file"])
    for ascending in (False, True):
        page.locator("#rows").get_by_role("button", name="Lines").click()
        assert names_in(page, "#rows") == list(
            ranking.sort_values("SLOC", ascending=ascending, kind="stable")["file"][:15]
        )
    page.get_by_role("searchbox").fill("CORE1 core/")
    assert sorted(names_in(page, "#rows")) == ["core/Core1.java", "core/Core10.java", "core/Core11.java"]
    page.get_by_role("searchbox").fill("(.*")
    expect(page.locator("#found")).to_have_text("No file matches.")
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="Modules").click()
    assert sorted(names_in(page, "#rows")) == ["core", "net", "ui"]


def test_a_file_shows_its_standing_methods_couplings_and_fixes(page, ranking):
    page.get_by_role("searchbox").fill(HUB)
    page.locator("#rows button.name").click()
    assert cells_under(page, "Most complex") == [["tangled", "4", "3", "2", "6"], ["plain", "2", "1", "0", "1"]]
    assert [row[0] for row in cells_under(page, "Uses 2 files")] == ["Core1.java", "Core0.java"]
    assert [row[2] for row in cells_under(page, "Past fixes")] == ["Fix <img src=x onerror=alert(1)> in the hub"]
    size = next(row for row in cells_under(page, "Why") if row[0] == "Lines of code")
    assert size[1:3] == ["9", f"{ranking['SLOC'].median():g}"]
    assert size[4] == f"lowest {-(-100 * (ranking['SLOC'] <= 9).sum() // len(ranking))}%"

    page.locator("#drawer").get_by_role("button", name="Core1.java").click()
    assert [row[0] for row in cells_under(page, "Is used by 1 file")] == ["Hub.java"]
    assert [row[1] for row in cells_under(page, "Changes together with 2 files")] == ["9", "9"]
    assert cells_under(page, "the latest 8 of 9")[0][2] == "Fix crash 36"
    page.get_by_role("button", name="Back").click()
    expect(page.locator("#drawer h2")).to_have_text("Hub.java")


def test_the_budget_takes_files_from_the_top(page, ranking):
    page.get_by_label("Lines a day").fill("30")
    page.get_by_label("Days", exact=True).fill("2")
    fitting = ranking[ranking["SLOC"].cumsum() <= 60]
    share = fitting["SLOC"].sum() / ranking["SLOC"].sum()
    expect(page.locator("#budget-answer")).to_have_text(f"These {len(fitting)} files are {share:.0%} of the code.")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the list").click()
    assert download.value.path().read_text().split() == list(fitting["file"])
    page.get_by_label("Read first").select_option("density")
    assert names_in(page, "#budget-list")[0] == ranking["file"][(ranking["score"] / ranking["SLOC"]).idxmax()]
    page.get_by_label("Share of the code").press("End")
    expect(page.locator("#budget-answer")).to_have_text("These 42 files are 100% of the code.")


def test_names_stay_text(tmp_path, visit):
    tree = write_tree(odd_tree(tmp_path / "<b>tree"), {"caf\udce9.java": java("Cafe", [1])})
    page = visit(ranked(tree, tmp_path)[1])
    expected = sorted([*map(printable, ODD_NAMES), r"caf\udce9.java"])
    assert sorted(names_in(page, "#rows")) == sorted(names_in(page, ".leaders .card:first-child")) == expected
    page.locator("#rows").get_by_role("button", name="<img").click()
    expect(page.locator("#drawer h2")).to_have_text(ODD_NAMES[0])
    expect(page.locator(".bar p")).to_have_text("faultrank <b>tree")
    assert page.locator("img").count() == 0
    assert str(tmp_path) not in page.content()


def test_changed_files_keep_their_ranks(project, tmp_path, visit):
    ranking, report = ranked(project.path, tmp_path, "--changed-since", "HEAD~1")
    page = visit(report)
    assert names_in(page, ".leaders .card:first-child") == names_in(page, "#rows") == [HUB]
    expect(page.locator(".leaders .rank").first).to_have_text(str(ranking["rank"][0]))
    page.get_by_label("Changed only").uncheck()
    expect(page.locator("#found")).to_have_text("Showing 15 of 42 files.")


@pytest.mark.parametrize(
    ("kind", "options"),
    [("class", ["--level", "class", "--order", "density"]), ("module", ["--level", "module", "--model", "el-emam"])],
)
def test_other_levels(tmp_path, visit, kind, options):
    ranking, report = ranked(FIXTURES / "demo", tmp_path, *options)
    page = visit(report)
    page.get_by_role("button", name={"class": "Classes", "module": "Modules"}[kind], exact=True).click()
    assert names_in(page, "#rows") == list(ranking[kind][:15])
    page.locator("#rows button.name").first.click()
    expect(page.locator("#drawer")).to_contain_text(f"Rank 1 of {len(ranking)} {kind}")


@pytest.mark.parametrize("dropped", [[], ["class", "SLOC"]])
def test_a_table_needs_no_tree_nor_names_nor_sizes(tmp_path, visit, dropped):
    table = faulty_table(tmp_path / "table.csv")
    pd.read_csv(table).drop(columns=dropped).to_csv(table, index=False)
    ranking, report = ranked(table, tmp_path)
    page = visit(report)
    page.locator("#rows button.name").first.click()
    expect(page.locator("#drawer")).to_contain_text(ranking["reasons"][0])
    assert page.locator("#budget").count() == (not dropped)
