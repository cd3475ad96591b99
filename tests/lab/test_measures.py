"""What the listeners count, against a count from each game's narration, history and positions."""

import itertools
from collections import Counter

import numpy as np
import pytest

import kreeda
from agents.entrants import entrant
from gamecore.game import copy_states
from gamecore.registry import make_game
from gamecore.table import Table
from gamecore.view import CompiledAgent
from kreeda.lab.design.experiments import CARDS, TABLE, Condition
from kreeda.lab.design.lineups import MAIN, Lineup, lineup_of_agents
from kreeda.lab.listeners import listener_for
from vediic_env.state import TURN

SEED, GAMES = 5, 6


def watch(game, deal):
    """Play a game step by step. Give its table, and for each action its name, choices, seat and state before."""
    table, agent, seen = Table(game, SEED, deal), entrant("heuristic", game).compiled, []
    table.resolve_chance()
    while not table.over:
        action, choices = table.ask(agent), len(game.legal_actions(table.state))
        seen.append((game.action_names[action], choices, table.actor, copy_states(table.state)[0]))
        table.play(action)
    return table, seen


def heard_in(game):
    return Condition(game, [lineup_of_agents(game, ["heuristic"], None)], SEED).play(TABLE, MAIN, 0, GAMES)


def test_vediics_counts():
    game = make_game("vediic")
    heard = heard_in(game)
    for deal in range(GAMES):
        table, seen = watch(game, deal)
        names = Counter(table.name_of(step) for step in table.steps)
        words = Counter(name.split()[0] for name in names.elements())
        turns = words["end"] + 1
        last = table.state[0]
        turns_of_last_round = (last.turn - (last.round_number - 1)) % 4 + 1
        real = [
            choices for _, choices, _, state in seen[[s.first_action for *_, s in seen].index(True) :] if choices > 1
        ]
        expected = {
            "turns": turns,
            "lost_turns": 4 * (last.round_number - 1) + turns_of_last_round - turns,
            "steals": words["steal"],
            "exchanges": words["exchange"],
            "trades": words["accept"],
            "offers": words["accept"] + words["decline"],
            "real_decisions": len(real),
            "choices": sum(real),
        }
        assert {key: heard[key][deal] for key in expected} == expected
        assert heard["played"][deal, 1] == names["play purple"]
        assert heard["visits"][deal].sum() == 2 * turns
        by_turn = " ".join(name for name, *_ in seen).split("end")
        assert heard["longest_loop"][deal] == max(turn.count("exchange purple") for turn in by_turn)


def test_ranbhoomis_counts():
    game = make_game("ranbhoomi", players=3)
    heard = heard_in(game)
    for deal in range(GAMES):
        table, seen = watch(game, deal)
        rolls = [(seat, state) for name, _, seat, state in seen if name == "roll"]
        names = Counter(name for name, *_ in seen)
        assert heard["played"][deal].tolist() == [names[f"play {card}"] for card in game.options.cards.names]
        assert sum(heard[key][deal] for key in ("attacks", "counters", "defences")) == table.state[0].discard.sum()
        assert Counter(dict(enumerate(heard["visits"][deal]))) == Counter(state.block[seat] for seat, state in rolls)
        assert heard["held"][deal, 0] == sum(state.hand[seat, 0] > 0 for seat, state in rolls)

        # A round's first roll shows how the round before ended.
        ends = [next(group)[1] for _, group in itertools.groupby(rolls, lambda roll: roll[1].round_number)]
        standings = [np.where(state.alive[:3], state.block[:3], -1) for state in (*ends, table.state[0])]
        leaders = [int(blocks.argmax()) for blocks in standings if (blocks == blocks.max()).sum() == 1]
        assert heard["lead_changes"][deal] == sum(one != other for one, other in itertools.pairwise(leaders))
        half_time = standings[table.state[0].round_number // 2]
        assert heard["behind_at_half_time"][deal, :3].tolist() == (half_time < half_time.max()).tolist()


def test_a_lost_turn_is_a_round_in_which_a_living_seat_does_not_roll():
    board = {"throne": 30, "events": [{"block": block, "side": "pandava", "special": "skip"} for block in range(1, 20)]}
    game = make_game("ranbhoomi", "easy", players=2, board=board)
    heard = heard_in(game)
    for deal in range(GAMES):
        table, seen = watch(game, deal)
        kaurava_rolls = sum(seat == 0 for _, _, seat, _ in seen)
        assert heard["lost_turns"][deal] == table.state[0].round_number - kaurava_rolls > 0


@pytest.mark.parametrize(("name", "players"), [("vediic", 4), ("ranbhoomi", 4), ("ranbhoomi", 2)])
def test_a_gift_adds_the_card_and_leaves_a_possible_position(name, players):
    game = make_game(name, players=players)
    listener, generator = listener_for(game), np.random.default_rng(0)
    start = next(state for *_, state in watch(game, 0)[1] if state.round_number == 1)
    gained = 0
    for card in range(len(listener.cards())):
        state = np.array([start], game.state_dtype)
        listener.give(state, np.array([1]), card, generator.random((1, 2)))
        game.load_position(game.position(state))
        assert state[0].hand[1, card] - start.hand[1, card] in (0, 1)
        gained += state[0].hand[1, card] - start.hand[1, card]
    assert gained >= len(listener.cards()) * 2 // 3


def test_a_bot_gets_the_same_gifts_as_a_compiled_agent():
    class LastChoice(CompiledAgent):
        def choose(self, decisions):
            return np.array([game.legal_actions(decisions.states[slot : slot + 1])[-1] for slot in decisions.slots])

    class LastChoiceBot:
        def act(self, view):
            assert not any(" is dealt " in sentence for sentence in view.narration())  # it begins after the gift
            return int(view.action_mask.nonzero()[0][-1])

    game = make_game("ranbhoomi", players=2, board="short")
    lineups = (Lineup(([entrant(agent, game)], []), []) for agent in (LastChoice(), LastChoiceBot))
    in_arena, at_tables = (Condition(game, [lineup], SEED).play(CARDS, MAIN, 0, 12)["edges"] for lineup in lineups)
    assert (in_arena == at_tables).all()
    assert (in_arena != in_arena[:, :1]).any()


def test_intervention_finds_the_only_card_that_matters():
    board = {
        "throne": 20,
        "events": [
            {"block": n, "side": ("kaurava", "pandava")[n % 2], "weapon": "doom", "special": "death"} for n in (7, 8)
        ],
    }
    names = ("doom", "dud", "blank")
    cards = {"cards": [{"name": name, "level": 1, "copies": 3, "impact": "defensive"} for name in names]}
    result = kreeda.study(
        "ranbhoomi", agents="heuristic", players=2, hand_size=1, board=board, cards=cards, games=100, card_games=3000
    )
    edges = result.findings.set_index("measure")
    assert edges.low["card_edge[doom]"] > 0
    assert edges.high["card_edge[dud]"] < 0


def test_the_table_of_games_adds_up_to_the_measures():
    result = kreeda.study("vediic", agents="heuristic,greedy", games=300, card_games=0, skill_games=0)
    games, value = result.games, result.measures.query("level == 'main'").set_index("measure").value
    seats = [games[[f"{key}_{seat}" for seat in range(4)]].to_numpy() for key in ("win", "color", "agent")]
    wins, colors, agents = seats
    assert (np.sort(agents) == ["greedy", "greedy", "heuristic", "heuristic"]).all()
    assert value["agent_win_rate[greedy]"] == pytest.approx(wins[agents == "greedy"].mean())
    assert value["color_win_rate[red]"] == pytest.approx(wins[colors == "red"].mean())
    assert value["seat_win_rate_by_host[blue, 2]"] == pytest.approx(games.query("justice == 'blue'").win_2.mean())
    assert value["rounds_spread"] == pytest.approx(games.rounds.std(ddof=0))
    assert result.variants.seat_win_rates[0] == pytest.approx([(games.winner == seat).mean() for seat in range(4)])


def test_one_turn_wins_holding_back_and_the_last_turn_are_as_the_game_went():
    game = make_game("vediic", win_cards=2)
    condition = Condition(game, [lineup_of_agents(game, ["heuristic"], None)], SEED)
    heard, names = condition.play(TABLE, MAIN, 0, 12), [deed.name for deed in listener_for(game).deeds()]
    from_nothing = []
    for deal in range(12):
        _, seen = watch(game, deal)
        in_turns = [step for step in seen if step[3].phase == TURN]
        turns = [list(steps) for _, steps in itertools.groupby(in_turns, lambda s: (s[3].round_number, s[2]))]
        _, _, winner, began = turns[-1][0]
        from_nothing.append(began.enlightenment[winner] == 0)
        last_deeds = [names[number - 1] for number in heard["last_deeds"][deal] if number]
        assert last_deeds.count("donate") == 2 - began.enlightenment[winner]
        assert last_deeds.count("play yellow") == sum(name == "play yellow" for name, *_ in turns[-1])
        donate = game.action_numbers["donate"]
        could = [
            any(donate in game.legal_actions(np.array([state], game.state_dtype)) for *_, state in turn)
            for turn in turns
        ]
        did = [any(name == "donate" for name, *_ in turn) for turn in turns]
        assert (heard["could_score"][deal], heard["did_score"][deal]) == (sum(could), sum(did))
    series = {one.group.key: one for one in listener_for(game).series(heard)}
    assert series["won_in_one_turn"].pairs[:, 0, 0].tolist() == from_nothing
    assert 0 < sum(from_nothing) < 12


def test_a_win_from_a_head_start_is_not_from_nothing(tmp_path):
    rule = tmp_path / "head_start.py"
    rule.write_text("def setup_ends(table):\n    table.add_enlightenment(2, 1)\n")
    game = make_game("vediic", win_cards=2, donations_per_turn=1, house_rules=rule)  # so no turn gives two
    heard = Condition(game, [lineup_of_agents(game, ["heuristic"], None)], SEED).play(TABLE, MAIN, 0, 20)
    series = {one.group.key: one for one in listener_for(game).series(heard)}
    assert heard["wins"][:, 2].any()
    assert not series["won_in_one_turn"].pairs[:, 0, 0].any()


def test_wins_before_everyone_has_moved_are_counted_at_their_exact_share():
    # The first seat reaches a throne on block 4 with half of all throws.
    race = {"rules": "easy", "players": 2, "exact_finish": False, "board": {"throne": 4, "events": []}}
    result = kreeda.study("ranbhoomi", **race, agents="heuristic", games=2000, skill_games=0, check_with="none")
    early = result.measures.set_index("measure").loc["won_before_all_moved"]
    assert early.low < 0.5 < early.high
    assert any("before everyone has moved" in sentence for sentence in result.summary)
