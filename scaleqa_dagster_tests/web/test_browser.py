import pytest
from playwright.sync_api import expect

from scaleqa_dagster_tests.fictional import HOLDING, PDF, QUESTION
from scaleqa_dagster_tests.running import chromium, new_page, serving

pytestmark = pytest.mark.slow


class Mouse:
    def __init__(self, page):
        self.page = page

    def press(self, target):
        target.click()

    def write(self, target, text):
        target.fill(text)

    def choose(self, target, option):
        target.select_option(option)


class Keyboard(Mouse):
    def reach(self, target):
        for _ in range(120):
            if target.evaluate("element => element === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {target}")

    def press(self, target):
        self.reach(target)
        self.page.keyboard.press("Enter")

    def write(self, target, text):
        self.reach(target)
        self.page.keyboard.press("Control+A")
        self.page.keyboard.insert_text(text)

    def choose(self, target, option):
        self.reach(target)
        self.page.keyboard.type(option)


@pytest.mark.parametrize("width", [1400, 375])
def test_search_filter_open_ask_and_retain_by_mouse_and_by_keyboard(own, width):
    with serving(own, "serve") as address, chromium() as browser:
        for hands in (Mouse, Keyboard):
            page, faults = new_page(browser, address, width), []
            page.context.grant_permissions(["clipboard-read", "clipboard-write"])
            page.on(
                "console",
                lambda message, faults=faults: message.type == "error" and faults.append(message.text),
            )
            work_through(page, hands(page), width)
            assert not faults


def test_back_hits_and_copying(published, width=375):
    with serving(published, "serve") as address, chromium() as browser:
        page = new_page(browser, address, width)
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.goto("/search?q=pension*&court=Supreme+Court")
        box, court = page.get_by_label("Query or question"), page.locator("#court")
        box.fill("ouster")
        court.select_option("Court of Appeal")
        with page.expect_navigation():
            box.press("Enter")
        page.go_back()
        expect(box).to_have_value("pension*")
        expect(court).to_have_value("Supreme Court")

        page.goto(f"/judgments/{PDF}")
        page.get_by_label("Find in this judgment").fill('"SC Appeal" OR "cannot be withdrawn"')
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(page.locator(".find output")).to_have_text("1 of 2, page 1")
        page.get_by_label("Next hit").click()
        expect(page.locator("mark.current")).to_be_in_viewport()
        expect(page.locator(".find output")).to_have_text("2 of 2, page 3")
        copy = page.locator(".find [data-copy]")
        copy.click()
        expect(copy).to_have_text("Copied")
        assert "at page 3" in page.evaluate("navigator.clipboard.readText()")
        expect(copy).to_have_text("Copy citation")
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def work_through(page, user, width):
    def go(target):
        with page.expect_navigation():
            user.press(target)
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    def button(name):
        return page.get_by_role("button", name=name, exact=True).first

    page.goto("/")
    box, results = page.get_by_label("Query or question"), page.locator(".result")
    user.write(box, "pension withdrawn without a hearing")
    go(button("Search"))
    expect(results.first).to_contain_text("990/2023")

    user.press(page.get_by_text("Filters", exact=True))
    user.choose(page.get_by_label("Outcome"), "dismissed")
    go(button("Search"))
    assert page.url.endswith("/search?q=pension+withdrawn+without+a+hearing&outcome=dismissed")
    assert set(results.locator(".tag:not(.warning)").all_inner_texts()) == {"dismissed"}
    titles = results.locator("h2").all_inner_texts()
    page.reload()
    expect(results.locator("h2")).to_have_text(titles)
    go(page.get_by_role("link", name="Clear the filters"))

    user.press(button("Copy citation"))
    expect(button("Copied")).to_be_visible()
    assert "(Supreme Court, 5 June 2024) at page" in page.evaluate("navigator.clipboard.readText()")
    go(results.first.get_by_role("link", name="Read in context"))
    expect(page.locator(".chosen").first).to_be_in_viewport()
    assert page.evaluate("scrollY") > 0 and "#page=" in page.locator("#passage a").get_attribute("href")

    page.go_back()
    page.keyboard.press("/")
    expect(box).to_be_focused()
    user.write(box, QUESTION)
    go(button("Ask"))
    expect(page.locator(".source").first).to_contain_text(HOLDING)

    user.press(page.get_by_text("Correct this answer and keep it"))
    user.write(page.get_by_label("Your answer"), "No: a hearing comes first. [1]")
    user.write(page.get_by_label("Your name"), "A Reviewer")
    go(button("Keep this answer"))
    go(page.get_by_role("link", name="Ask it"))
    expect(page.locator("#answer-card")).to_contain_text("kept by A Reviewer")
    expect(page.locator("#answer-card .written")).to_have_text("No: a hearing comes first. [1]")
    go(page.get_by_role("link", name="Kept answers"))
    go(button("Withdraw"))
    expect(page.get_by_text("No kept answer stands")).to_be_visible()
    for name in ("Statutes", "Coverage", "API"):
        go(page.get_by_role("link", name=name, exact=True))
