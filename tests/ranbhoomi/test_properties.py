"""Seeded random games, checked at every step."""

import json
import random
from collections import Counter

import pytest

from agents import load
from gamecore.table import Table
from ranbhoomi_env import rules
from tests.ranbhoomi.rule_book import BOX, Referee
from tests.ranbhoomi.scenes import compiled_only, game_with, kaurava, pandava
from tests.ranbhoomi.variants import largest, tiny

BOOK_VARIANTS = [
    *({"players": players} for players in range(2, 7)),
    {"rules": "easy", "players": 3},
    {"players": 6, "victory": "ranking", "back_jump": "own"},
    {"sides": ("pandava", "pandava", "kaurava", "pandava", "pandava"), "victory": "team"},
    {"area_attacks": "block", "exact_finish": False, "open_hands": True, "victory": "ranking"},
    {"max_rounds": 6},
]
ALL_VARIANTS = [
    *BOOK_VARIANTS[4:],
    {"board": "short", "players": 2},
    tiny(players=5, victory="ranking"),
    largest(players=2, max_rounds=12, hand_size=70),
]


def label(options):
    return " ".join(f"{key}={'own' if isinstance(value, dict) else value}" for key, value in options.items())


def each_step(table, rng):
    """Yield before each step, chance's included, and at the end."""
    while not table.over:
        yield
        table.take_step(rng.choice(table.game.legal_actions(table.state) or [*table.game.chance_weights(table.state)]))
    yield


def crowded_table(game, seed, rng):
    """Tokens that start close together fight far more often."""
    dealt = Table(game, seed)
    dealt.resolve_chance()
    position, first = game.position(dealt.state), rng.randrange(game.options.board.throne - 5)
    for seat in position["seats"]:
        seat["block"] = first + rng.randrange(5)
    return Table(game, seed, state=game.load_position(position))


@pytest.mark.parametrize("options", BOOK_VARIANTS, ids=label)
def test_random_games_go_exactly_as_an_independent_referee_says(options):
    game, rng = game_with(**options), random.Random(1)
    for seed in range(20):
        table = crowded_table(game, seed, rng)
        referee = Referee(game.position(table.state)["seats"], game.resolved_options())
        questions, choice = referee.play(), None
        try:
            while True:
                seat, choices = questions.send(choice)
                choice = rng.choice(sorted(choices))
                if seat is None:
                    table.take_step(game.outcome_numbers[f"die {choice}"])
                    continue
                legal = {game.action_names[action].split()[-1]: action for action in game.legal_actions(table.state)}
                assert (table.actor, set(legal)) == (seat, choices)
                assert table.state["block"][0, : game.players].tolist() == referee.blocks
                table.take_step(legal[choice])
        except StopIteration as end:
            rewards = end.value
        position = game.position(table.state)
        assert (table.over, position["round"]) == (True, referee.round)
        assert [seat["cards"] for seat in position["seats"]] == [+hand for hand in referee.hands]
        assert game.rewards(table.state).tolist() == pytest.approx(rewards)


@pytest.mark.parametrize("options", ALL_VARIANTS, ids=label)
def test_at_every_step_the_position_round_trips_cards_are_conserved_and_observations_are_in_bounds(options):
    game, rng = game_with(**options), random.Random(2)
    box = [card.copies for card in game.options.cards.cards]
    for table in (Table(game), crowded_table(game, 1, rng)):
        for _ in each_step(table, rng):
            position, state = json.loads(json.dumps(game.position(table.state))), table.state[0]
            assert game.load_position(position).tobytes() == table.state.tobytes()
            assert (state.hand.sum(axis=0) + state.discard + state.undealt)[: len(box)].tolist() == box
            observation = game.observation(table.state, rng.randrange(game.players))
            assert 0 <= observation.min() <= observation.max() <= game.observation_high


def test_apply_is_perform_and_then_the_steps_that_follow_by_themselves():
    game, rng = game_with(players=6, victory="ranking"), random.Random(3)
    table = crowded_table(game, 0, rng)
    stepwise = game.load_position(game.position(table.state))
    for _ in each_step(table, rng):
        if table.steps:
            rules.perform(stepwise[0], game.rules[0], table.steps[-1].choice)
            while rules.goes_on_by_itself(stepwise[0]):
                rules.proceed(stepwise[0], game.rules[0])
        assert stepwise.tobytes() == table.state.tobytes()


def with_hidden_cards_dealt_anew(game, state, viewer, rng):
    position = game.position(state)
    unseen = list(
        (Counter(BOX) - Counter(position["discard"]) - Counter(position["seats"][viewer]["cards"])).elements()
    )
    rng.shuffle(unseen)
    for number, seat in enumerate(position["seats"]):
        if number != viewer:
            seat["cards"] = Counter(unseen.pop() for _ in range(sum(seat["cards"].values())))
    return game.load_position(position)


@pytest.mark.parametrize("options", [{"players": 2}, {"players": 4}, {"players": 6, "victory": "team"}], ids=label)
def test_other_hidden_cards_change_no_observation_view_guess_or_agents_choice(options):
    game, rng = game_with(**options), random.Random(4)
    agents, phases = [load(name, game) for name in ("greedy", "heuristic")], set()
    for seed in range(12):
        table = crowded_table(game, seed, rng)
        for _ in each_step(table, rng):
            if table.actor < 0 or game.legal_actions(table.state) == [0]:
                continue
            phases.add(game.position(table.state)["progress"]["phase"])
            for viewer in {table.actor, rng.randrange(game.players)}:
                seen = []
                for state in (table.state, with_hidden_cards_dealt_anew(game, table.state, viewer, rng)):
                    twin = Table(game, state=state)
                    seen.append([
                        game.observation(state, viewer).tolist(),
                        game.action_mask(state, viewer).tolist(),
                        twin.view(viewer).position(),
                        game.resampled(state, viewer, 7).tobytes(),
                        [twin.ask(agent) for agent in agents if viewer == table.actor],
                    ])  # fmt: skip
                assert seen[0] == seen[1]
    assert phases == {"defence", "attack", "counter"}


@compiled_only
def test_a_guess_deals_the_unseen_cards_evenly():
    game = game_with(players=2)
    state = game.load_position({"seats": [kaurava(nagastra=2), pandava(brahmastra=1)], "discard": {"rudrastra": 1}})
    guesses = Counter(
        card for n in range(4100) for card in game.position(game.resampled(state, 0, n))["seats"][1]["cards"]
    )
    unseen = Counter(BOX) - Counter(nagastra=2, rudrastra=1)
    assert guesses.keys() == unseen.keys()
    assert all(abs(guesses[card] - 100 * n) < 4 * (100 * n) ** 0.5 for card, n in unseen.items())
