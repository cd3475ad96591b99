import os
import shutil

import pytest

from kreeda.web import coach
from kreeda.web.catalog import Catalog
from tests.web.serving import COMPILING, serving

BROWSERS = ("chromium", "chromium-browser")


@pytest.fixture(scope="session")
def catalog():
    return Catalog()


@pytest.fixture(scope="session")
def client(tmp_path_factory, catalog):
    with serving(tmp_path_factory.mktemp("games"), catalog) as client:
        yield client


@pytest.fixture(autouse=True)
def quick_coach(monkeypatch):
    monkeypatch.setattr(coach, "SECONDS", dict.fromkeys(coach.SECONDS, 0.1))


@pytest.fixture
def scripted_judge(monkeypatch):
    """A policy's choices change with its weights."""
    by_script = coach.appraiser
    monkeypatch.setattr(coach, "appraiser", lambda game, trained=False: by_script(game))


@pytest.fixture(scope="module")  # while Playwright runs, its thread can start no other event loop
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the browser tests need chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@pytest.fixture
def page(browser, client):
    """The lobby. A test fails if its page throws, breaks the content policy, or asks another site for anything."""
    faults, address = [], str(client.base_url)
    window = {"width": 1100, "height": 700}
    with browser.new_context(viewport=window, base_url=address, reduced_motion="reduce") as context:
        page = context.new_page()
        page.set_default_timeout(1000 * COMPILING / 3)
        page.on("pageerror", lambda error: faults.append(error.stack or error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.add_init_script("localStorage.pace ??= 'instant'")
        page.goto("/")
        shown = page.wait_for_selector(".lobby, .lost")
        assert shown.get_attribute("class") == "lobby", shown.inner_text()
        yield page
    assert faults == []
