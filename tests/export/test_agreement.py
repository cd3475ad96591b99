"""An export and Python play the same games."""

import numpy as np
import pytest

import agents
from agents.planner import Planner
from gamecore.records import load_record, states_of
from gamecore.table import Table
from gamecore.view import Decisions
from tests.export.running import RULES, VEDIIC_HOUSE_RULES, exported, node

RANDOM_GAMES = """
let luck = 1;
const below = (bound) => (luck = (luck * 48271) % 2147483647) % bound;
answer(Array.from({ length: given }, (_, seed) => {
  const game = rules.newGame({ seed });
  const turns = [];
  while (!game.over) {
    const { legal } = game;
    const seat = below(rules.players);
    const seen = below(60) ? null : game.observe(seat);
    turns.push({ legal: legal.join(), action: legal[below(legal.length)], seat, seen });
    game.play(turns.at(-1).action);
  }
  return { turns, rewards: game.rewards, capped: game.capped, steps: game.steps.length };
}));
"""
SHORT = {"max_rounds": 6, "win_cards": 1}
TABLES = [
    ("vediic", None, 10, {}),
    ("vediic", None, 290, SHORT),
    ("vediic", None, 200, SHORT | {"rules": "simplified", "players": 2, "open_hands": True}),
    ("vediic", None, 200, {"rules": "extended", "players": 7, "max_rounds": 3, "board": "sri_lankan"}),
    ("vediic", None, 150, SHORT | {"rules": "balanced", "board": "shuffled:4"}),
    ("vediic", "heuristic", 150, SHORT | {"house_rules": VEDIIC_HOUSE_RULES}),
    ("ranbhoomi", None, 300, {}),
    ("ranbhoomi", None, 200, {"rules": "easy", "players": 2}),
    ("ranbhoomi", None, 300, {"players": 6, "victory": "ranking", "board": "short", "cards": "shuffled:2"}),
    ("ranbhoomi", "heuristic", 200, {"board": "short", "house_rules": RULES / "ranbhoomi_meddling.py"}),
]


def assert_agrees(seen, position):
    """An export leaves out some of a position's bookkeeping, and adds the size of the seat's own hand."""
    for ours, theirs in zip(seen.pop("seats"), position["seats"], strict=True):
        assert ours == {"hand_size": sum(theirs.get("cards", {}).values())} | theirs
    assert seen.pop("progress").items() <= position["progress"].items()
    if house := seen.pop("house_rule", None):
        del house["question"]
        assert house.items() <= position["house_rule"].items()
    assert seen.items() <= position.items()


@pytest.mark.parametrize(("name", "agent", "games", "options"), TABLES)
def test_random_games_have_the_same_luck_legal_actions_sights_and_results(name, agent, games, options):
    game, folder = exported(name, agent, **options)
    played = node(folder, RANDOM_GAMES, games)
    assert len(played) == games
    for seed, theirs in enumerate(played):
        table = Table(game, seed)
        table.resolve_chance()
        for turn in theirs["turns"]:
            assert turn["legal"] == ",".join(game.action_names[one] for one in game.legal_actions(table.state))
            if seen := turn["seen"]:
                assert seen.get("house_rule", {}).get("question") == game.question(table.state)
                assert_agrees(seen, game.position(table.state, turn["seat"]))
            table.take_step(game.action_numbers[turn["action"]])
            table.resolve_chance()
        assert table.over
        assert (game.rewards(table.state).tolist(), table.capped) == (theirs["rewards"], theirs["capped"])
        assert len(table.steps) == theirs["steps"]


AGENTS_GAMES = """
answer(Array.from({ length: given.games }, (_, seed) => {
  const game = rules.newGame({ seed });
  while (!game.over && game.steps.length < given.steps) {
    game.play(game.choose({ ...given.level, seed: game.steps.length }));
  }
  return game.record();
}));
"""


@pytest.mark.parametrize(
    ("name", "agent", "level", "games", "steps", "options"),
    [
        ("vediic", None, None, 6, 9999, {}),
        ("vediic", None, 3, 3, 9999, {}),
        ("vediic", None, 10, 1, 50, {}),
        ("vediic", None, 8, 3, 9999, SHORT | {"rules": "balanced", "board": "shuffled:4"}),
        ("vediic", "ppo", None, 6, 9999, {}),
        ("vediic", "heuristic", None, 6, 9999, SHORT | {"house_rules": VEDIIC_HOUSE_RULES}),
        ("ranbhoomi", None, None, 10, 9999, {}),
    ],
)
def test_the_agent_chooses_as_it_does_in_python_but_for_rounding(name, agent, level, games, steps, options):
    game, folder = exported(name, agent, **options)
    native, same = agents.load(f"level:{level}" if level else agent or "planner", game), []
    for data in node(
        folder, AGENTS_GAMES, {"games": games, "steps": steps, "level": {"level": level} if level else {}}
    ):
        record = load_record(data, options.get("house_rules"), editable=False)
        for number, (state, step) in enumerate(zip(states_of(record), record.steps, strict=False)):
            if len(game.legal_actions(state)) > 1:
                same.append(native.choose(Decisions.single(game, state, number))[0] == step.choice)
    assert len(same) > 10
    assert np.mean(same) > 0.98


def test_hints_and_a_policy_are_pythons():
    midway = "const game = rules.newGame({ seed: 3 }); for (let n = 0; n < 60; n++) game.play(game.choose());"
    game, folder = exported("vediic", open_hands=True)  # so that no guess differs
    found = node(folder, midway + "answer([game.record(), game.winChances(1), game.actionValues(), game.legal])")
    state = load_record(found[0]).final_state
    assert found[1] == pytest.approx(Planner(game).win_chances(state)[0], abs=1e-5)
    deeds = Planner(game).deeds(state, also=[[one] for one in game.legal_actions(state)])
    assert sorted(one["action"] for one in found[2]) == sorted(found[3])
    assert found[2][0]["value"] == pytest.approx(max(one.value for one in deeds if not one.names[1:]), abs=1e-4)

    game, folder = exported("vediic", "ppo")
    record, read = node(folder, midway + "answer([game.record(), game.policy()])")
    table = load_record(record).table()
    probabilities, value = agents.load("ppo", game).read(table.view(table.actor))
    assert read["value"] == pytest.approx(value, abs=1e-4)
    for action, share in read["probabilities"].items():
        assert share == pytest.approx(probabilities[game.action_numbers[action]], abs=1e-4)


def test_a_third_game_is_exported_with_nothing_added():
    from tests.third_game import dozen

    game, folder = exported(dozen.Dozen.name)
    code = "const game = rules.newGame({ seed: 2 }), seen = game.observe(0);"
    seen, record = node(folder, code + "while (!game.over) game.play(game.choose()); answer([seen, game.record()])")
    table = Table(game, 2)
    table.resolve_chance()
    assert seen == dict(zip(game.observation_names, game.observation(table.state, 0).tolist(), strict=True))
    assert load_record(record).ending == "finished"
