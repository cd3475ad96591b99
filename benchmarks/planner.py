"""Measure the planner, its expert and its levels; write the tables of docs/planner.md.

Training is timed in CPU seconds on one thread, so that a busy machine gives the same figures as an idle one.
"""

import argparse
import functools
import itertools
import math
import time
from pathlib import Path
from unittest import mock

import numpy as np

import agents
from agents.planner import Planner
from agents.planner.levels import at_level
from agents.planner.weights import read_planner
from agents.play.arena import Arena
from agents.spec import TOP_LEVEL
from agents.stats.estimate import wilson_interval
from benchmarks.pages import publish
from gamecore.contract import CAPPED
from gamecore.game import join_records
from gamecore.registry import make_game
from gamecore.table import Table
from kreeda.solver import solve
from training.planner import SelfPlay
from vediic_env.players.benchmark import RELEASED_PLANNER
from vediic_env.state import PURPLE

PAGE, SEED = Path("docs/planner.md"), 2026
TWO_CORE_MINUTE = 100  # CPU seconds of one thread: two threads are about 1.7 times as fast
RULE_SETS, PLAYER_COUNTS = ("simplified", "standard", "extended"), (2, 4, 6)
NEW_BOARD = "shuffled:2026"  # no shipped network has seen it
SYMMETRIC_VARIANTS = {
    "four players, `win_cards=2`, `victims_per_purple=1`": {"win_cards": 2, "victims_per_purple": 1},
    "three players on `sri_lankan`, `victims_per_purple=1`": {
        "players": 3,
        "board": "sri_lankan",
        "victims_per_purple": 1,
    },
    "four players on `shuffled:3`, `win_cards=1`": {"win_cards": 1, "board": "shuffled:3"},
}


def play(game, agent, opponent, games):
    """Give one seat's result against copies of an opponent, and the CPU seconds of a game."""
    table = [agent, *[opponent] * (game.players - 1)]
    agents.match(game, table, games=1, workers=1)  # compiling is not to be timed
    began = time.process_time()
    result = agents.match(game, table, games=games, seed=SEED, workers=1)
    return result.agents[0], (time.process_time() - began) / result.games


def share(own):
    return f"{own.win_rate:.1%} ({100 * own.low:.1f}–{100 * own.high:.1f})"


def wins(game, agent, opponent, games):
    return share(play(game, agent, opponent, games)[0])


def table(header, rows):
    return [f"| {' | '.join(map(str, row))} |" for row in (header, ["---", *["--:"] * (len(header) - 1)], *rows)]


def trained(game, seconds, **settings):
    run = SelfPlay([game], seed=SEED, **settings)
    began = time.process_time()
    while (progress := (time.process_time() - began) / seconds) < 1:
        run.iterate(progress)
    return run.agent()


@functools.cache
def yardstick_weights():
    return read_planner(make_game("vediic"), RELEASED_PLANNER)


def yardstick(game):
    return Planner(game, yardstick_weights())


def shipped(games=4000):
    game, rows = make_game("vediic"), []
    for name, opponent in (("`heuristic`", "heuristic"), ("`ppo`", "ppo"), ("0.3.0", yardstick(game))):
        own, cost = play(game, "planner", opponent, games)
        rows.append([name, share(own), f"{games:,}", f"{1000 * cost:.2g} ms"])
    return table(["`planner` against three", "wins", "games", "CPU time a game"], rows)


def expert(games=400):
    game, rows = make_game("vediic"), []
    for name, opponent in (("`heuristic`", "heuristic"), ("0.3.0", yardstick(game))):
        own, cost = play(game, "expert", opponent, games)
        rows.append([name, share(own), games, f"{cost:.2g} s"])
    return table(["`expert` against three", "wins", "games", "CPU time a game"], rows)


def from_nothing(games=2000):
    game = make_game("vediic")
    row = [f"{2 * TWO_CORE_MINUTE} s", wins(game, trained(game, 2 * TWO_CORE_MINUTE), "heuristic", games), f"{games:,}"]
    return table(["CPU time of training", "v `heuristic`", "games"], [row])


def boards(games=4000, seconds=5 * TWO_CORE_MINUTE):
    rows = []
    for board in ("sri_lankan", NEW_BOARD):
        game = make_game("vediic", board=board)
        rows.append([f"`{board}`", "none", wins(game, Planner(game, quiet=True), yardstick(game), games), f"{games:,}"])
    ours = trained(game, seconds, init=read_planner(game))
    with mock.patch("training.planner.loop.LEAST_BOARD_SHARE", math.inf):  # that release had no rows for a board
        theirs = trained(game, seconds, init=yardstick_weights())
    rows.append([f"`{NEW_BOARD}`", f"{seconds} s", wins(game, ours, theirs, games), f"{games:,}"])
    return table(["board", "CPU time of fitting, for each side", "wins v three 0.3.0", "games"], rows)


def colors(games=20_000):
    """Symmetry gives every colour a fair share, so any gap is the planner's prejudice, or luck."""
    rows = []
    for title, options in SYMMETRIC_VARIANTS.items():
        game, cells = make_game("vediic", favoritism=1, retrograde=False, starting_cards=0, **options), []
        for level in (9, 5):
            arena = self_play(game, games, at_level(Planner(game, quiet=True), level))
            won = arena.rewards(np.arange(games))[:, : game.players] > 0
            dealt = arena.states["color"][won.any(axis=1), : game.players].ravel()
            seats = np.bincount(dealt)
            gaps = np.bincount(dealt, won[won.any(axis=1)].ravel()) / seats - 1 / game.players
            margin = 1.96 * math.sqrt((game.players - 1) / seats.min()) / game.players
            cells.append(f"{100 * abs(gaps).max():.1f} ± {100 * margin:.1f}")
        rows.append([title, *cells, f"{games:,}"])
    return table(["the largest gap from fair, in points", "`planner`", "`level:5`", "games each"], rows)


def self_play(game, games, agent=None):
    arena, slots = Arena([game], [agent or Planner(game)], games, SEED, keep_actions=True), np.arange(games)
    arena.begin(slots, slots, slots, np.zeros((games, game.players), np.int64))
    arena.play(slots)
    return arena


def rule_sets(games=240):
    def cell(rules, players):
        game = make_game("vediic", rules, players=players)
        capped = (self_play(game, games).states["actor"] == CAPPED).sum()
        return f"{wins(game, 'planner', 'ppo', games)}; {capped} capped"

    rows = [[rules, *(cell(rules, players) for players in PLAYER_COUNTS)] for rules in RULE_SETS]
    return table([f"{games} games each", "2 players (par 50%)", "4 (25%)", "6 (16.7%)"], rows)


def calibration(games=1000):
    """Every seat's chance as each turn begins, against who then won. Also counts the tables' offers."""
    game = make_game("vediic")
    arena, planner = self_play(game, games), Planner(game)
    won = arena.rewards(np.arange(games))[:, : game.players] > 0
    predicted, happened, numbers, answers, colors = [], [], [], [], []
    for number in range(games):
        replay, states, turn = Table(game, SEED, number), [], None
        replay.resolve_chance()
        for action in arena.actions(number).tolist():
            now = replay.state[0]
            if now.round_number and turn != (turn := (int(now.round_number), int(now.turn))):
                states.append(join_records([replay.state]))
            if game.action_names[action] in ("accept", "decline"):
                answers.append(game.action_names[action])
            replay.play(action)
        predicted.append(planner.win_chances(join_records(states)).ravel())
        happened.append(np.tile(won[number], len(states)))
        colors.append(np.tile(arena.states["color"][number, : game.players], len(states)))
        numbers.append(np.full(len(predicted[-1]), number))
    predicted, happened, numbers, colors = map(np.concatenate, (predicted, happened, numbers, colors))
    tenths = enumerate(np.array_split(np.argsort(predicted), 10), 1)
    rows = []
    for tenth, chosen in (*tenths, ("all of the purple seat's", np.flatnonzero(colors == PURPLE))):
        errors = happened[chosen] - predicted[chosen]
        by_game = np.bincount(numbers[chosen], errors - errors.mean())  # a game's predictions are not independent
        margin = 196 * math.sqrt((by_game**2).sum()) / len(chosen)
        rows.append(
            [
                tenth,
                f"{predicted[chosen].mean():.1%}",
                f"{happened[chosen].mean():.1%}",
                f"{100 * errors.mean():+.1f} ± {margin:.1f}",
            ]
        )
    offers = f"{len(answers) / games:.1f} offers and completed {answers.count('accept') / games:.1f} trades a game"
    capped = (arena.states["actor"] == CAPPED).sum()
    summary = f"These {games:,} games had {offers}, and {capped} of them hit the round cap."
    return [*table(["tenth", "predicted", "happened", "difference, in points"], rows), "", summary]


def trading(games=1000):
    game = make_game("vediic")
    silent = Planner(game, offers=False)
    no_trades = Planner(game, offers=False, forbidden=[game.action_numbers["accept"]])
    rows = [
        ["makes no offers", "`heuristic`", wins(game, silent, "heuristic", games), f"{games:,}"],
        ["neither offers nor accepts", "`planner`", wins(game, no_trades, "planner", games), f"{games:,}"],
        [
            "keeps offering one card for two",
            "`planner`",
            wins(game, "benchmarks.lopsided:LopsidedPlanner", "planner", games // 2),
            games // 2,
        ],
    ]
    return table(["a planner that", "against three", "wins", "games"], rows)


def levels(games=400):
    """Two seats of each level play two of the one below. The Elo step is that of their share of the wins."""
    game, rows = make_game("vediic"), []
    for lower, upper in itertools.pairwise(range(1, TOP_LEVEL)):
        result = agents.match(game, [f"level:{upper}"] * 2 + [f"level:{lower}"] * 2, games=games, seed=SEED, workers=1)
        rate = sum(one.win_rate for one in result.agents[:2]) / sum(one.win_rate for one in result.agents)
        step, low, high = (400 * math.log10(one / (1 - one)) for one in (rate, *wilson_interval(rate, games)))
        against = wins(game, f"level:{upper}", "heuristic", games)
        rows.append([upper, f"{step:.0f} ({low:.0f} to {high:.0f})", games, against])
    first = [1, "", games, wins(game, "level:1", "heuristic", games)]
    return table(["level", "Elo above the level below", "games", "v three `heuristic`"], [first, *rows])


def ranbhoomi(games=40_000):
    rows = [
        [
            "hard rules, wins v `heuristic`",
            f"{wins(make_game('ranbhoomi'), 'planner', 'heuristic', games)}, {games:,} games",
        ]
    ]
    for players in PLAYER_COUNTS:
        game = make_game("ranbhoomi", "easy", players=players)
        errors = Planner(game).win_chances(game.new_state())[0] - solve(game).seat_win_rates
        rows.append(
            [f"easy rules, {players} players: the largest error at the start", f"{100 * abs(errors).max():.2f} points"]
        )
    return table(["measure", "result"], rows)


def main():
    makers = shipped, expert, from_nothing, boards, colors, rule_sets, calibration, trading, levels, ranbhoomi
    tables = {make.__name__: make for make in makers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables", nargs="*", help=f"NAME, NAME=GAMES or boards=GAMES=SECONDS; by default all: {', '.join(tables)}"
    )
    for asked in parser.parse_args().tables or tables:
        name, *size = asked.split("=")
        publish(PAGE, name, "\n".join(tables[name](*map(int, size))))


if __name__ == "__main__":
    main()
