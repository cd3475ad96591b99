"""Using the page as a person does."""

import contextlib

WAITING = ".table:is([data-mode=asking], [data-mode=curtain], [data-mode=paused], [data-mode=failed])"


def settle(page):
    """Wait until the page waits for a person, and give what it waits in."""
    mode = page.wait_for_selector(WAITING).get_attribute("data-mode")
    assert mode != "failed", page.inner_text(".prompt")
    return mode


def click(page, selector):
    page.locator(selector).first.click()
    return settle(page)


def press(page, label):
    return click(page, f'button:text-is("{label}")')


def has(page, selector):
    return page.locator(selector).count() > 0


def start(page, game, players, seed, names=(), **options):
    page.click(f".tile[data-key={game}]")
    page.get_by_label("Players", exact=True).select_option(str(len(players)))
    for seat, player in enumerate(players):
        page.get_by_label(f"Seat {seat}: player").select_option(player)
    for seat, name in enumerate(names):
        page.get_by_label(f"Seat {seat}: name").fill(name)
    page.click("summary")
    for option, value in (options | {"seed": seed}).items():
        if has(page, f"[data-option={option}] select"):
            page.select_option(f"[data-option={option}] select", label="Other…")
        page.locator(f"[data-option={option}] input").fill(str(value))
    page.click("text=Start the game")
    return settle(page)


def visit(page, remote):
    page.goto(f"/#/games/{remote.view['id']}")
    return settle(page)


def narration(page):
    return "\n".join(reversed(page.locator(".log li").all_inner_texts()))


def hand(page):
    cards = page.locator(".hand .card").evaluate_all(
        "all => all.map(card => [card.dataset.card, card.firstChild.innerText])"
    )
    return {color: int(count) for color, count in cards}


@contextlib.contextmanager
def in_one_instant(page):
    """Stop the page's clock, after a pause."""
    page.evaluate("clock.now += 1000; clock.tick = 0")
    yield
    page.evaluate("clock.tick = 1000")


def press_twice(page, label, landing_on):
    """Press a button, and in the same instant what has then appeared, wherever the layout has put it."""
    with in_one_instant(page):
        press(page, label)
        return click(page, landing_on)


def is_in_view(page, selector):
    box, window = page.locator(selector).first.bounding_box(), page.viewport_size
    return box["y"] >= 0 and box["y"] + box["height"] <= window["height"] and box["x"] + box["width"] <= window["width"]
