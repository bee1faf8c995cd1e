"""What a user does to save and share presets."""

from playwright.sync_api import expect


def idle(page):
    page.wait_for_timeout(400)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def click(scope, name):
    scope.get_by_role("button", name=name).first.click()


def field(scope, name):
    return scope.get_by_role("textbox", name=name).first


def edit(page, part, text):
    field(page, part).fill(text)
    expect(page.locator(".ak-preview")).to_contain_text(text.partition("{")[0])
    idle(page)


def submit(page, name=None, note=None):
    """Fills in the open dialog and presses its Save."""
    dialog = page.get_by_role("dialog")
    for label, text in (("Name", name), ("Note", note)):
        if text is not None:
            field(dialog, label).fill(text)
    dialog.get_by_role("button", name="Save", exact=True).click()
    return dialog


def save(page, name=None, note=None):
    click(page, "Save")
    return submit(page, name, note)


def closed(page):
    expect(page.get_by_role("dialog")).to_have_count(0)
    idle(page)


def shared_links(page):
    """The short link, if there is one, and the whole one."""
    click(page, "Share")
    expect(page.get_by_role("dialog")).to_contain_text("Opening a link runs nothing")
    expect(page.get_by_role("dialog").locator("code").last).to_contain_text("?preset=")
    found = page.get_by_role("dialog").locator("code").all_text_contents()
    page.keyboard.press("Escape")
    closed(page)
    return found
