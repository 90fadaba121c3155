"""What a person does on the page."""

from playwright.sync_api import expect


def button(where, name):
    return where.get_by_role("button", name=name, exact=True)


def press(where, name):
    button(where, name).click()


def go(page, view):
    page.locator("nav").get_by_role("link", name=view, exact=True).click()
    expect(page.locator("nav [aria-current]")).to_have_text(view)
    expect(page.locator(".loading")).to_have_count(0)


def row(page, text):
    return page.locator(".row", has_text=text).first


def shows(page, text, where="main"):
    expect(page.locator(where)).to_contain_text(text)


def fact(page, name):
    return page.locator(f"dt:text-is('{name}') + dd")


def confirm(page, name):
    """Presses the dialog's button, and closes it once that is done."""
    press(page.locator("dialog"), name)
    expect(page.locator("dialog .notice.good")).to_be_visible()
    press(page, "Close")
    expect(page.locator("dialog")).to_have_count(0)


def click_twice(page, target, between):
    """A double click so slow that `between` has happened before its second half."""
    box = target.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        between()
