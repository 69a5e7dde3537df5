from playwright.sync_api import expect

from tests.support.commands import HUB
from tests.support.pages import names_in

# In the map, which may scroll.
FOCUSED = """() => {
    const tile = document.activeElement;
    return new DOMRect(tile.offsetLeft, tile.offsetTop, tile.offsetWidth, tile.offsetHeight).toJSON();
}"""


def back(page):
    page.evaluate("new Promise(done => { addEventListener('popstate', () => done(), {once: true}); history.back(); })")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_the_address_keeps_the_place_for_back_and_for_a_link(page, made, visit):
    page.get_by_label("Budget").fill("")
    page.get_by_label("Budget").press_sequentially("0.01")
    page.locator('.tile[title="core"]').click(position={"x": 8, "y": 8})
    page.locator("#rows").get_by_role("button", name="Lines of code").click()
    page.locator("#rows button.name").first.click()
    expect(page.locator("#drawer")).to_be_visible()
    title, rows, scrolled = page.inner_text("#drawer h2"), names_in(page, "#rows"), page.evaluate("scrollY")

    shared = visit(made[1], page.evaluate("location.hash"))
    expect(shared.locator("#drawer h2")).to_have_text(title)
    expect(shared.locator("#crumbs button")).to_have_text(["project", "core"])
    expect(shared.locator("#plan-answer")).to_contain_text("20 lines")
    expect(shared.locator("#table")).to_be_in_viewport()
    assert names_in(shared, "#rows") == rows
    shared.close()

    back(page)
    expect(page.locator("#drawer")).to_be_hidden()
    assert (names_in(page, "#rows"), page.evaluate("scrollY")) == (rows, scrolled)
    back(page)
    expect(page.locator("#rows [aria-sort]")).to_have_text("Rank")
    back(page)
    expect(page.locator("#crumbs button")).to_have_text(["project"])
    expect(page.get_by_label("Budget")).to_have_value("0.01")
    back(page)  # all the typing was one step
    expect(page.get_by_label("Budget")).to_have_value("2")


def test_a_reload_and_the_links_to_sections_keep_the_rest(page):
    page.get_by_label("Budget").fill("3")
    page.get_by_role("link", name="Map").click()
    expect(page.locator("#tiles")).to_be_in_viewport()
    page.evaluate("scrollBy(0, 123)")
    scrolled = page.evaluate("scrollY")
    page.wait_for_function("scrolled => history.state.scroll === scrolled", arg=scrolled)
    page.reload()
    expect(page.get_by_label("Budget")).to_have_value("3")
    assert page.evaluate("scrollY") == scrolled


def test_an_address_that_names_nothing_shows_the_page(made, visit):
    page = visit(made[1], "#open=file:9:Gone.java&zoom=core//gone//0 smaller&level=x&sort=y&unit=z&budget=%&at=nowhere")
    expect(page.locator("#crumbs button")).to_have_text(["project", "core"])
    expect(page.locator("#found")).to_have_text("Showing 15 of 42 files.")
    expect(page.locator("#drawer")).to_be_hidden()
    expect(visit(made[1], "#trust").locator("#trust")).to_be_in_viewport()


def test_the_panels_back_returns_to_where_it_was_scrolled(made, visit):
    page = visit(made[1], "#open=file:1:core/Core1.java")
    link = page.locator("#drawer").get_by_role("button", name="Hub.java")
    link.evaluate("link => link.scrollIntoView({block: 'center'})")
    scrolled = page.locator("#drawer").evaluate("panel => panel.scrollTop")
    assert scrolled > 100
    link.click()
    expect(page.locator("#drawer h2")).to_have_text("Hub.java")
    page.get_by_role("button", name="Back").click()
    expect(page.locator("#drawer h2")).to_have_text("Core1.java")
    assert page.locator("#drawer").evaluate("panel => panel.scrollTop") == scrolled
    expect(page.get_by_role("button", name="Back")).to_have_count(0)


def test_a_long_list_opens_out_in_the_same_panel(made, visit):
    page = visit(made[1], "#open=module:1:core")
    page.get_by_role("button", name="Show all 12").click()
    expect(page.locator("#drawer tbody tr")).to_have_count(12)


def test_only_a_plain_click_beside_the_panel_closes_it(page):
    box = page.locator(".leaders button.name").first.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator("#drawer")).to_be_visible()
    page.locator("#drawer .where").first.hover()
    page.mouse.down()
    page.mouse.move(20, 300)
    page.mouse.up()
    expect(page.locator("#drawer")).to_be_visible()
    page.mouse.click(20, 300)
    expect(page.locator("#drawer")).to_be_hidden()


def test_the_maps_arrows_go_the_way_they_point(made, visit):
    page = visit(made[1], "#zoom=ui")
    page.locator("#crumbs button").last.focus()
    press(page, "Tab")
    for key, axis, sign in (("Right", "x", 1), ("Down", "y", 1), ("Left", "x", -1), ("Up", "y", -1)):
        before = page.evaluate(FOCUSED)
        press(page, f"Arrow{key}")
        after = page.evaluate(FOCUSED)
        first, second = (before, after)[::sign]
        assert abs(first["right" if axis == "x" else "bottom"] - second[axis]) <= 1
        low, high = ("top", "bottom") if axis == "x" else ("left", "right")
        assert min(before[high], after[high]) > max(before[low], after[low])


def test_everything_works_by_keyboard(page):
    page.locator("#crumbs button").focus()
    press(page, "Tab", "Enter")
    expect(page.locator("#crumbs button")).to_have_text(["project", "ui"])
    press(page, "Enter")
    expect(page.locator("#drawer")).to_be_visible()
    press(page, "Escape")
    expect(page.locator(".tile").first).to_be_focused()
    press(page, "Backspace")
    expect(page.locator("#crumbs button")).to_have_text(["project"])

    page.get_by_role("link", name="Plan", exact=True).focus()
    press(page, "Enter", "Tab")
    page.keyboard.type("0.005")
    expect(page.locator("#plan-answer")).to_contain_text("10 lines")
    page.get_by_role("searchbox").focus()
    page.keyboard.type("hub.tangled")
    page.locator("#rows button.name").focus()
    press(page, "Enter")
    expect(page.locator("#drawer .where").first).to_contain_text(HUB)
    press(page, "Tab", "Enter")
    expect(page.locator("#drawer")).to_be_hidden()
