"""Checks a report page at the width of a phone."""

PHONE = {"width": 390, "height": 800}


def cut_off(page, selector):
    """The text of the visible elements that reach past the side of the screen, or past their own box."""
    return page.locator(selector).evaluate_all(
        """all => all.filter(each => each.checkVisibility()).filter(each => {
            const box = each.getBoundingClientRect();
            return box.left < 0 || box.right > innerWidth || each.scrollWidth > each.clientWidth + 1;
        }).map(each => each.innerText)"""
    )
