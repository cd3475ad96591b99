import os
import shutil

import pytest

from kreeda.web.catalog import Catalog
from tests.web.serving import COMPILING, serving

BROWSERS = ("chromium", "chromium-browser")
# The page ignores a press that comes too soon to be meant. Here a second passes between any two, unless a test
# stops the clock.
BEFORE_THE_PAGE = """
localStorage.pace ??= "instant";
window.clock = { now: 0, tick: 1000 };
performance.now = () => (clock.now += clock.tick);
"""


@pytest.fixture(scope="session")
def catalog():
    return Catalog()


@pytest.fixture(scope="session")
def client(tmp_path_factory, catalog):
    with serving(tmp_path_factory.mktemp("games"), catalog) as client:
        yield client


@pytest.fixture(scope="module")  # while Playwright runs, its thread can start no other event loop
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the browser tests need chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@pytest.fixture(scope="module")
def tab(browser, client):
    """One tab serves all of a module's tests: opening one costs more than most tests do."""
    tab = browser.new_page(base_url=str(client.base_url))
    tab.set_default_timeout(1000 * COMPILING / 3)
    tab.add_init_script(BEFORE_THE_PAGE)
    return tab


@pytest.fixture
def page(tab, client):
    """The lobby. A test fails if its page throws, breaks the content policy, or asks another site for anything."""
    faults, address = [], str(client.base_url)
    listeners = {
        "pageerror": lambda error: faults.append(error.stack or error),
        "console": lambda message: "Content Security" in message.text and faults.append(message.text),
        "request": lambda request: request.url.startswith(address) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1100, "height": 700})
    tab.emulate_media(reduced_motion="reduce")
    tab.goto("/")
    shown = tab.wait_for_selector(".lobby, .lost")
    assert shown.get_attribute("class") == "lobby", shown.inner_text()
    yield tab
    tab.unroute_all(behavior="ignoreErrors")
    tab.evaluate("localStorage.clear(); sessionStorage.clear()")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []
