"""A house rule's own measures: its new actions, the answers to its questions, and its counters."""

from collections.abc import Iterator

import numpy as np

from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, kernel, local_array, record
from gamecore.contract import CHANCE_STREAMS, MAX_ACTIONS
from gamecore.game import Game, copy_states
from gamecore.house.calls import MOST_OPTIONS, MOST_QUESTIONS, NO_MOMENT, is_endless
from gamecore.house.menu import CHOOSE
from gamecore.storage.checksums import Arrays
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.measures import Series
from kreeda.lab.listeners.replay import Played

HEARD = record(
    uses=(np.int32, MAX_ACTIONS),
    asked=(np.int32, MOST_QUESTIONS),  # where the seat could do more than decline
    answers=(np.int32, (MOST_QUESTIONS, MOST_OPTIONS)),  # other than declining
    endless=np.bool_,
)


def listen(game: Game, seed: int, played: Played) -> Arrays:
    """Replay games under a house rule, and give what it did in each."""
    rule = game.house_rules
    assert rule is not None
    states, heard = copy_states(game.opening_state, len(played.deals)), np.zeros(len(played.deals), HEARD)
    _replay(states, game.rules, np.uint64(seed), played, heard)
    answers = [heard["answers"][:, number, : len(options)] for number, options in enumerate(_options(game))]
    return {
        "endless": heard["endless"].copy(),
        "house_uses": heard["uses"][:, len(game.action_names) - len(game.added_actions) : len(game.action_names)],
        "house_asked": heard["asked"][:, : len(rule.questions)],
        "house_answers": np.hstack([np.empty((len(states), 0), np.int32), *answers]),
        "house_seat_counters": states["seat_counters"][:, : game.players, : len(rule.seat_counters)].mean(axis=1),
        "house_table_counters": states["table_counters"][:, : len(rule.table_counters)],
    }


def series(game: Game, games: Arrays) -> Iterator[Series]:
    rule = game.house_rules
    yield Series(measures.ENDLESS, games.get("endless", np.zeros(len(games["capped"]))))
    if rule is None or "house_uses" not in games:
        return
    if names := (*rule.seat_counters, *(f"{name} (of the table)" for name in rule.table_counters)):
        counts = np.hstack([games["house_seat_counters"], games["house_table_counters"]])
        yield Series(measures.HOUSE_COUNTERS, counts, 1, names)
    if rule.new_actions:
        yield from _of_actions(game, games["house_uses"])
    if rule.questions:
        titles, options = rule.sources.titles("questions"), _options(game)
        yield Series(measures.HOUSE_QUESTIONS, games["house_asked"], 1, titles)
        names = tuple(f"{title} {option}" for title, own in zip(titles, options, strict=True) for option in own)
        asked = games["house_asked"].repeat([len(own) for own in options], axis=1)
        yield Series(measures.HOUSE_ANSWERS, games["house_answers"], asked, names)


def answers_to_each_question(game: Game, games: Arrays) -> Iterator[tuple[str, int, int]]:
    """Give each question, how often a seat had the choice, and how often it declined."""
    assert game.house_rules is not None
    answers = np.split(games["house_answers"].sum(axis=0), np.cumsum([len(own) for own in _options(game)])[:-1])
    for title, asked, given in zip(
        game.house_rules.sources.titles("questions"), games["house_asked"].T, answers, strict=False
    ):
        yield title, int(asked.sum()), int(asked.sum() - given.sum())


def _of_actions(game: Game, uses: Array) -> Iterator[Series]:
    assert game.house_rules is not None
    names, menu = game.house_rules.new_actions, game.house_rules.menu
    first = len(game.action_names) - len(game.added_actions)
    totals = {name: uses[:, np.array(menu.actions_of(name)) - first].sum(axis=1) for name in names}
    yield Series(measures.HOUSE_ACTIONS, np.column_stack(list(totals.values())), 1, names)
    if options := [action for action, one in menu.choices.items() if one.noun and one.verb != CHOOSE]:
        of_action = np.column_stack([totals[menu.choices[action].verb] for action in options])
        titles = [game.action_names[action] for action in options]
        yield Series(measures.HOUSE_OPTIONS, uses[:, np.array(options) - first], of_action, titles)


def _options(game: Game) -> list[list[str]]:
    """Name each question's answers, other than declining."""
    assert game.house_rules is not None
    choices, firsts = game.house_rules.menu.choices, game.rules["first_answer"][0, : len(game.house_rules.questions)]
    return [
        [game.action_names[n].removeprefix(f"{CHOOSE} ") for n, one in choices.items() if one[:2] == choices[first][:2]]
        if first in choices
        else ["yes"]
        for first in firsts.tolist()
    ]


@kernel
def _replay(states: Array, rules: Array, seed: np.uint64, played: Played, heard: Array) -> None:
    luck = local_array(CHANCE_STREAMS, np.uint64)
    for game in range(len(states)):
        driver.seed_luck(luck, seed, played.deals[game])
        driver.resolve_chance(states[game], rules[0], luck)
        for action in played.actions[played.starts[game] : played.starts[game + 1]]:
            _hear(states[game], rules[0], action, heard[game])
            driver.play_action(states[game], rules[0], luck, action)
        heard[game].endless = states[game].actor == contract.CAPPED and is_endless(states[game])


@compiled
def _hear(state: Record, rules: Record, action: int, heard: Record) -> None:
    heard.uses[action] += 1
    if state.moment != NO_MOMENT:
        has_choice = contract.legal_actions(state, rules, local_array(MAX_ACTIONS, np.int64)) > 1
        heard.asked[state.question] += has_choice or action != rules.declining
        if action != rules.declining:
            heard.answers[state.question, action - rules.first_answer[state.question]] += 1
