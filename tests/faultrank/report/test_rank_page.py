import gzip
import itertools
import re
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import faultrank
from faultrank.output.terminal import printable
from tests.support import write_tree
from tests.support.commands import HUB, ODD_NAMES, faulty_table, odd_tree, run
from tests.support.pages import cells_under, curve, names_in, saved_list, written
from tests.support.repos import Repo, java


def ranked(source, folder, *options):
    return written(folder, "rank", source, *options)


def test_it_opens_on_the_answer_and_says_what_it_lacks(page, ranking):
    assert names_in(page, ".leaders .card:first-child") == list(ranking["file"][:5])
    expect(page.locator(".leaders li").first).to_contain_text(ranking["reasons"][0])
    assert names_in(page, ".leaders .card:last-child")[0] == "core"
    expect(page.locator(".leaders .card:last-child li").first).to_contain_text("12 files, with most risk in")
    expect(page.locator(".leaders li").nth(4)).to_be_in_viewport()
    expect(page.locator("main > section").nth(1)).to_have_id("plan")
    expect(page.locator("#measured details").first).to_contain_text("ui/Broken.java")
    expect(page.locator("#measured details").last.locator("td")).to_have_text(["test", "test", "1"])
    expect(page.locator("#mandelbugs tr", has_text="2 synchronized methods").first).to_be_visible()
    assert set(page.locator("#mandelbugs td:last-child").all_inner_texts()) == {"", "race and deadlock analysis"}


def test_trust_has_the_terminals_sentences_and_their_curves(page, project):
    for subject, job in (("ranking", faultrank.rank), ("plan", faultrank.plan)):
        (sentence,) = (note for note in job(project.path, jobs=1).attrs["notes"] if note.startswith("Trust: "))
        verdict = sentence.removeprefix("Trust: ").removeprefix("In a backtest on this repository, ").replace("`", "")
        expect(page.locator(f"#trust-{subject} .verdict")).to_have_text(verdict, ignore_case=True)
        expect(page.locator(".answer .caveat")).to_contain_text(
            sentence.split(": ")[1].removeprefix("In a backtest on this repository, "), ignore_case=True
        )
        expect(page.locator(f"#trust-{subject} .legend li")).to_contain_text([subject, "hotspots", "size"])
        said = re.search(r"held (\d+)%.*?hotspots (\d+)%, size (\d+)%", sentence).groups()
        drawn = [100 * np.interp(0.2, *curve(page, f"order of the {subject}", series)) for series in (1, 2, 3)]
        assert drawn == pytest.approx(list(map(int, said)), abs=0.6)
    # The tree has 42 files now.
    expect(page.locator("#trust-ranking")).to_contain_text(re.compile(r"of 40 files had .*files of the first date"))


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


def test_the_table_sorts_and_searches(page, ranking):
    page.get_by_role("button", name="Show more", exact=True).click()
    assert names_in(page, "#rows") == list(ranking["file"])
    for ascending in (False, True):
        page.locator("#rows").get_by_role("button", name="Lines of code").click()
        assert names_in(page, "#rows") == list(
            ranking.sort_values("SLOC", ascending=ascending, kind="stable")["file"][:15]
        )
    page.get_by_role("searchbox").fill("CORE1 core/")
    assert sorted(names_in(page, "#rows")) == ["core/Core1.java", "core/Core10.java", "core/Core11.java"]
    page.get_by_role("searchbox").fill("(.*")
    expect(page.locator("#found")).to_have_text("Nothing matches.")
    page.get_by_role("searchbox").fill("hub.plain")
    assert names_in(page, "#rows") == [f"{HUB}:2: Hub.plain"]
    expect(page.locator("#levels button")).to_have_text(["Methods (1)", "Files (0)", "Modules (0)"])
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="Modules").click()
    assert names_in(page, "#rows") == ["net", "core", "ui"]  # still the fewest lines first


def test_a_file_shows_its_standing_methods_couplings_and_fixes(page, ranking):
    page.get_by_role("searchbox").fill(HUB)
    page.locator("#rows button.name").click()
    methods = cells_under(page, "Its 2 methods")
    # Their span, their lines of code, their fixes and their tests.
    assert [row[:2] + row[3:] for row in methods] == [
        ["Hub.tangled", "4\N{EN DASH}9", "6", "1", "1"],
        ["Hub.plain", "2\N{EN DASH}2", "1", "0", "1"],
    ]
    assert [row[0] for row in cells_under(page, "Uses 2 files")] == ["Core1.java", "Core0.java"]
    assert [row[2] for row in cells_under(page, "Fixes in 5 years")] == ["Fix <img src=x onerror=alert(1)> in the hub"]
    size = next(row for row in cells_under(page, "What the model measured") if row[0] == "Lines of code")
    assert size[1:3] == ["9", f"{ranking['SLOC'].median():g}"]
    assert size[4] == f"lowest {-(-100 * (ranking['SLOC'] <= 9).sum() // len(ranking))}%"

    page.locator("#drawer").get_by_role("button", name="Core1.java").click()
    assert [row[0] for row in cells_under(page, "Is used by 1 file")] == ["Hub.java"]
    assert [row[1] for row in cells_under(page, "Changes together with 2 files")] == ["9", "9"]
    assert cells_under(page, "Fixes in 5 years: 9")[0][2] == "Fix crash 36"
    page.get_by_role("button", name="Back").click()
    expect(page.locator("#drawer h2")).to_have_text("Hub.java")
    page.locator("#drawer").get_by_role("button", name="Hub.tangled").click()
    expect(page.locator("#drawer h3")).to_have_text(["Why", "What to check", "Fixes in 5 years: 1"])
    assert [row[2] for row in cells_under(page, "Fixes in")] == ["Fix <img src=x onerror=alert(1)> in the hub"]


def test_coverage_is_shown_for_files_and_methods(project, tmp_path, visit):
    (tmp_path / "lcov.info").write_text(f"SF:{HUB}\nDA:2,1\nDA:5,1\nDA:6,0\nDA:8,1\nend_of_record\n")
    ranking, report = ranked(project.path, tmp_path, "--coverage", tmp_path / "lcov.info")
    assert ranking.set_index("file")["coverage"].dropna().to_dict() == {HUB: 0.75}
    page = visit(report, f"#open=file:1:{HUB}")
    assert [row[-1] for row in cells_under(page, "Its 2 methods")] == ["67%", "100%"]
    expect(page.locator("#drawer")).to_contain_text("tests run 75% of its lines")
    assert "75%" in run("rank", project.path, "--top", 50, "--coverage", tmp_path / "lcov.info").stdout


def test_it_holds_no_source_text_or_authors(tmp_path, visit):
    repo = Repo(tmp_path / "repo")
    repo.git("remote", "add", "origin", "https://example.com/team/broker.git")
    for message, value in (("Import", 1), ("Fix a crash", 2)):
        repo.commit(message, {"A.java": java("A", [f'"Xylophone{value}".length()'])}, author="Zebedee")
    page = visit(ranked(repo.path, tmp_path)[1])
    expect(page).to_have_title("broker: where faults are likely")
    packed = page.locator('script[type="application/octet-stream"]').all_text_contents()
    text = page.content() + "".join(gzip.decompress(b64decode(each)).decode() for each in packed)
    assert "Fix a crash" in text
    assert "Xylophone" not in text
    assert "Zebedee" not in text
    expect(page.locator("#trust .verdict")).to_contain_text(["The plan was not tested", "The ranking was not tested"])


def test_names_stay_text(tmp_path, visit):
    tree = write_tree(odd_tree(tmp_path / "<b>tree"), {"caf\udce9.java": java("Cafe", [1])})
    page = visit(ranked(tree, tmp_path)[1])
    expected = sorted([*map(printable, ODD_NAMES), r"caf\udce9.java"])
    assert sorted(names_in(page, "#rows")) == expected
    assert set(names_in(page, ".leaders .card:first-child")) < set(expected)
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
    assert page.locator(".tile.changed").evaluate_all("tiles => tiles.map(tile => tile.title)") in ([HUB], ["net"])
    saved = saved_list(page)
    assert re.findall(r"\[ \] `(.*?)`", saved) == [f"{HUB}:2", f"{HUB}:4"]
    assert "Only the files changed since `HEAD~1` are counted. " in saved
    page.get_by_label("Changed only").uncheck()
    page.get_by_role("button", name="Show more", exact=True).click()
    expect(page.locator("#rows tr:has(.changed-tag) button")).to_have_text(["Hub.java"])
    expect(page.locator("#found")).to_have_text("Showing 42 of 42 files.")


@pytest.mark.parametrize(
    ("kind", "options"),
    [("class", ["--level", "class", "--order", "density"]), ("module", ["--level", "module", "--model", "el-emam"])],
)
def test_other_levels(demo, tmp_path, visit, kind, options):
    ranking, report = ranked(demo, tmp_path, *options)
    page = visit(report)
    page.get_by_role("button", name={"class": "Classes", "module": "Modules"}[kind], exact=True).click()
    assert names_in(page, "#rows") == list(ranking[kind][:15])
    page.locator("#rows button.name").first.click()
    expect(page.locator("#drawer")).to_contain_text(f"Rank 1 of {len(ranking)} {kind}")


def test_a_tree_with_no_method_to_read(tmp_path, visit):
    page = visit(ranked(write_tree(tmp_path / "api", {"A.java": "interface A { void f(); }"}), tmp_path)[1])
    assert names_in(page, "#rows") == ["A.java"]
    expect(page.locator("#plan-list button")).to_have_text(["A.java"])
    with pytest.raises(faultrank.InputError, match="has a body to read"):
        faultrank.plan(tmp_path / "api", jobs=1)


def test_a_ranking_of_methods_opens_its_table_on_them(demo, tmp_path, visit):
    ranking, report = ranked(demo, tmp_path, "--level", "method")
    places = [name.partition(": ")[0] for name in names_in(visit(report), "#rows")]
    assert places == [f"{file}:{line}" for file, line in ranking[["file", "line"]].to_numpy()[:15]]


@pytest.mark.parametrize("dropped", [[], ["class", "SLOC"]])
def test_a_table_needs_no_tree_nor_names_nor_sizes(tmp_path, visit, dropped):
    table = faulty_table(tmp_path / "table.csv")
    pd.read_csv(table).drop(columns=dropped).to_csv(table, index=False)
    ranking, report = ranked(table, tmp_path)
    page = visit(report)
    page.locator("#rows button.name").first.click()
    expect(page.locator("#drawer")).to_contain_text(ranking["reasons"][0], ignore_case=True)
    assert page.locator("#plan").count() == (not dropped)
