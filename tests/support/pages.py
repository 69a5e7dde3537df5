"""What the tests of the report pages share."""

import pandas as pd

from faultrank.report.charts import Chart
from tests.support.commands import run


def written(folder, *arguments):
    """A command's table and its page."""
    run(*arguments, "-o", folder / "result.csv", "--report", folder / "report.html")
    return pd.read_csv(folder / "result.csv"), folder / "report.html"


def names_in(page, place):
    return page.locator(f"{place} button.name").evaluate_all("buttons => buttons.map(button => button.title)")


def saved_list(page):
    """Presses "Save the list" with the keyboard, and returns the file's text."""
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the list").press("Enter")
    assert download.value.suggested_filename == "plan.md"
    return download.value.path().read_bytes().decode()


def cells_under(page, heading):
    rows = page.locator("#drawer section", has=page.get_by_role("heading", name=heading)).locator("tbody tr")
    rows.first.wait_for()
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.innerText))")


def curve(page, figure, series):
    """As it is drawn, in shares of its chart."""
    path = page.locator("figure", has_text=figure).locator(f".chart .series-{series}").get_attribute("d")
    points = pd.DataFrame([pair.split(",") for pair in path.removeprefix("M").split()], dtype=float)
    return points[0] / Chart.width, 1 - points[1] / Chart.height


def fits_paper(page):
    """Whether nothing is cut off on A4, within its margins."""
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 718, "height": 1000})
    return page.evaluate(
        """[...document.querySelectorAll(".scroll, .wide, .card, #plan-list")].every(
            box => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight)"""
    )
