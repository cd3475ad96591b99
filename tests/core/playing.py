"""What the tests of both games share: every rule set and player count, and ways to play them."""

import functools
import itertools
import random
from collections import Counter

import pytest

import agents
from gamecore import InputError
from gamecore.aec import GameEnv
from gamecore.registry import make_game
from gamecore.table import Table

PLAYER_COUNTS = {
    "vediic": {"simplified": range(2, 7), "standard": range(2, 8), "extended": range(2, 8)},
    "ranbhoomi": {"easy": range(2, 7), "hard": range(2, 7)},
}
# Random Vediic seldom ends by itself, and random Ranbhoomi takes some dozens of rounds.
ROUNDS = {"vediic": 4, "ranbhoomi": 1000}

every_game = pytest.mark.parametrize("name", PLAYER_COUNTS)
every_table = pytest.mark.parametrize(
    ("name", "rules", "players"),
    [(name, rules, n) for name, sets in PLAYER_COUNTS.items() for rules, counts in sets.items() for n in counts],
)


@functools.cache
def short_game(name, rules=None, players=3):
    return make_game(name, rules, players=players, max_rounds=ROUNDS[name])


def short_env(name, rules=None, players=3, seed=0, **keys):
    env = GameEnv(short_game(name, rules, players), **keys)
    env.reset(seed=seed)
    return env


def has_ended(env):
    return env.terminations[env.agent_selection] or env.truncations[env.agent_selection]


def legal_actions(env):
    return env.observe(env.agent_selection)["action_mask"].nonzero()[0].tolist()


def varied_choice(legal, names, rng):
    """Draw a verb and then one of its actions, so that the many moves do not crowd out the rest."""
    by_verb = {}
    for action in legal:
        by_verb.setdefault(names[action].split()[0], []).append(action)
    return rng.choice(rng.choice(list(by_verb.values())))


def varied_action(env, rng):
    """Give None once the game is over."""
    return None if has_ended(env) else varied_choice(legal_actions(env), env.action_names, rng)


def each_step(env, seed=0, limit=10**6):
    """Yield before each decision of a random game, then play it."""
    rng = random.Random(seed)
    for number in range(limit):
        if has_ended(env):
            return
        yield number
        env.step(varied_action(env, rng))


def play_on(env, steps, seed=0):
    for _ in each_step(env, seed, steps):
        pass
    return env


def each_state(game, seed, limit=10**6):
    """Yield a table before each step of a random game, chance's included, then play it."""
    table, rng = Table(game, seed), random.Random(seed)
    while not table.over and len(table.steps) < limit:
        yield table
        if table.actor >= 0:
            table.take_step(varied_choice(game.legal_actions(table.state), game.action_names, rng))
        else:
            weights = game.chance_weights(table.state)
            table.take_step(rng.choices(list(weights), list(weights.values()))[0])


def with_other_hidden_cards(game, state, viewer, rng):
    """Give states that differ from this one only in cards that the viewer cannot see.

    One is shuffled through the position, without the game's own `resample`; the other is resampled.
    """
    position = game.position(state)
    hands = [one for seat, one in enumerate(position["seats"]) if seat != viewer]
    hidden = [Counter(one["cards"]) - Counter(one.get("known", {})) for one in hands]
    pool = [card for cards in hidden for card in cards.elements()]
    rng.shuffle(pool)
    for one, cards in zip(hands, hidden, strict=True):
        one["cards"] = dict(Counter(one.get("known", {})) + Counter(pool.pop() for _ in range(cards.total())))
    twins = [game.resampled(state, viewer, rng.getrandbits(63))]
    try:
        twins.append(game.load_position(position))
    except InputError:
        if viewer == int(state["actor"][0]):  # only another seat's action can need the cards that it had
            raise
    return [twin for twin in twins if game.position(twin) != game.position(state)]


def hidden_card_states(game, count):
    """Give states of random games in which the acting seat has a choice and other seats hold uncounted cards.

    What has been counted is forgotten wherever the position allows that, so that much is hidden.
    """
    states, rng = [], random.Random(0)
    for seed in itertools.count():
        for table in each_state(game, seed):
            has_choice = len(game.legal_actions(table.state)) > 1
            if has_choice and table.state["round_number"][0] > 0 and rng.random() < 0.3:
                position = game.position(table.state)
                for one in position["seats"]:
                    one.pop("known", None)
                try:
                    states.append(game.load_position(position))
                except InputError:  # the cards of an offer have been shown
                    states.append(game.load_position(game.position(table.state)))
                if len(states) == count:
                    return states


def transcript():
    """Give the positions and observations of a random game of each kind, and the results of a short match."""
    exact, observations = [], []
    for name, rule_sets in PLAYER_COUNTS.items():
        env = short_env(name, list(rule_sets)[-1], players=5)
        for _ in each_step(env, limit=200):
            exact.append(env.position())
            observations += env.last()[0]["observation"].tolist()
        result = agents.match(short_game(name, players=2), ["greedy", "heuristic"], games=2, workers=1)
        exact += [env.view("player_0").sample_game().position(), result.decisions, result.seat_win_rates]
    return exact, observations
