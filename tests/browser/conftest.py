import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


# Playwright keeps an event loop running, under which Django refuses to query, so it must not outlive these tests.
@pytest.fixture(scope="package")
def browser(chromium_path):
    with sync_playwright() as playwright:
        running = playwright.chromium.launch(executable_path=chromium_path, args=["--disable-background-networking"])
        yield running
        running.close()


@pytest.fixture
def window(browser):
    """Opens a window with its own cookies. An uncaught error in any of them fails the test."""
    contexts, errors = [], []

    def open_window(url=None, **options):
        contexts.append(browser.new_context(**{"timezone_id": "UTC", "locale": "en-US"} | options))
        contexts[-1].on("weberror", lambda error: errors.append(str(error.error)))
        contexts[-1].set_default_timeout(20_000)
        page = contexts[-1].new_page()
        if url:
            page.goto(url)
        return page

    yield open_window
    for context in contexts:
        context.close()
    assert errors == []
