"""How far the lab can be trusted. Each check prints a figure of the manual."""

import argparse
import math
import time
from collections import Counter
from pathlib import Path

import numpy as np

import kreeda
from agents.entrants import entrant
from agents.planner import Planner
from agents.play.games import play_games
from agents.play.schedule import Schedule, match_schedule
from agents.stats.estimate import wilson_interval
from agents.stats.luck import LuckRemover, judge_games
from gamecore.registry import make_game

FLAWS = {  # each house rule: the games that it needs, and words that one sentence of the summary must have
    "dead_card": (800, ("playing purple", "worth nothing")),
    "dominant_card": (300, ("rely on", "playing blue")),
    "runaway_leader": (120, ("the leader runs away",)),
    "reason_to_stall": (60, ("play stalls", "nobody gains")),
    "favoured_seat": (800, ("seat 2 is favoured",)),
}
# The rule book's Vediic stalls by itself, so the flaws are planted in a short game that does not.
SHORT = {"win_cards": 2, "donations_per_turn": 1, "victims_per_purple": 1}
NO_COLOR_MATTERS = {"favoritism": 1, "retrograde": False, "starting_cards": 0}
PLANTED = {  # in the balanced rules
    "a head start": {"starting_cards": [5, 0, 0, 0]},
    "a house rule that favours a seat": {"house_rules": Path(__file__).with_name("flaws") / "favoured_seat.py"},
    "a strong colour": {"favoritism": 3},
}
EASY = {"rules": "easy", "players": 2}


def share(count, total):
    low, high = wilson_interval(count / total, total)
    return f"{count} of {total}, or {count / total:.1%} ({100 * low:.1f}–{100 * high:.1f})"


def flaws(fit_minutes=0.1, only="", workers=None):
    """Plant each flaw in Vediic with a house rule, and look for all five in each summary."""
    for name, (games, _) in {**FLAWS, "none": (300, ())}.items():
        if only in name:
            rule = "none" if name == "none" else Path(__file__).with_name("flaws") / f"{name}.py"
            size = {"games": games, "fit_minutes": fit_minutes, "workers": workers}
            summary = kreeda.playtest("vediic", **SHORT, house_rules=rule, **size).summary
            named = [
                f"{flaw} (sentence {number})"
                for flaw, (_, words) in FLAWS.items()
                for number, sentence in enumerate(summary, 1)
                if all(word in sentence.lower() for word in words)
            ]
            print(f"planted {name}; named {', '.join(named) or 'none'}", *summary, sep="\n    ", flush=True)


def coverage(runs=200, games=200, workers=None):
    """Count the intervals without luck that hold the solver's exact values, in easy Ranbhoomi."""
    before, after = (kreeda.solve("ranbhoomi", **EASY, exact_finish=exact).seat_win_rates[0] for exact in (True, False))
    small = {"games": games, "skill_games": 0, "check_with": "none", "workers": workers}
    covered = Counter()
    for seed in range(runs):
        result = kreeda.study("ranbhoomi", **EASY, vary="exact_finish=false", remove_luck=True, seed=seed, **small)
        data = result.to_json()
        for name, variant, exact in zip(
            ("the rule book", "no exact finish"), data["variants"], (before, after), strict=True
        ):
            rate = variant["measures"]["seat_win_rate[0]"]
            covered[f"seat 0, {name}"] += rate["low"] <= exact <= rate["high"]
        (finding,) = [one for one in result.analysis.differences if one.group.measure(one.name) == "seat_win_rate[0]"]
        low, high = finding.effect.interval(0.95)
        covered["their difference"] += low <= after - before <= high
    for name, count in covered.items():
        print(f"{name}: {share(count, runs)}")


def luck(game="vediic", agent="planner", opponent="planner", games=2000, players=4):
    """Give the games needed with luck taken out, for the same interval on one agent's win rate, as a share."""
    played = make_game(game, players=players)
    entrants, judge = [entrant(name, played) for name in (agent, opponent)], Planner(played)
    rotated = match_schedule(0, 0, games // players, players)
    rotated = Schedule(rotated.deals, rotated.game_numbers, (rotated.seatings > 0).astype(np.int64))
    numbers = rotated.game_numbers
    schedules = {"a deal for each game, as in a study": (Schedule(numbers, numbers, rotated.seatings), 1)}
    if agent != opponent:  # or the rotations of a deal are one game
        schedules["each deal from every seat, as in a match"] = rotated, players
    for name, (schedule, games_a_deal) in schedules.items():
        began = time.process_time()
        outcomes = play_games(played, entrants, schedule, 0, keep_actions=True)
        playing = time.process_time() - began
        judged = judge_games(played, judge, 0, schedule.deals, outcomes.actions).luck
        judging = time.process_time() - began - playing
        rows, seats = np.arange(len(schedule)), schedule.seatings.argmin(axis=1)
        wins = outcomes.wins[rows, seats].reshape(-1, games_a_deal).mean(axis=1, keepdims=True)
        own_luck = judged[rows, :, seats].reshape(len(wins), games_a_deal, -1).mean(axis=1)[:, :, None]
        without = LuckRemover().without_luck(wins, own_luck)
        resampled = np.random.default_rng(0).integers(len(wins), size=(1000, len(wins)))
        low, high = np.quantile(without[resampled, 0].var(axis=1) / wins[resampled, 0].var(axis=1), (0.025, 0.975))
        print(
            f"{game}, {agent} among {opponent}, {name}: {without.var() / wins.var():.2f} of the games"
            f" ({low:.2f}–{high:.2f}); it wins {wins.mean():.1%}, or without luck {without.mean():.1%}"
            f" ± {196 * without.std() / math.sqrt(len(wins)):.1f}, of"
            f" {len(schedule):,}; judging adds {judging / playing:.0%} to the CPU time"
        )


def symmetry(runs=20, minutes=0.5, workers=None):
    """Count the playtests that call a colour unfair, under rules in which no colour differs from another."""
    alarms = 0
    for seed in range(runs):
        table = {"players": 3 + seed % 2, "board": f"shuffled:{seed + 1}"}
        result = kreeda.playtest(
            "vediic", **SHORT | NO_COLOR_MATTERS | table, minutes=minutes, seed=seed, workers=workers
        )
        named = [one["flaw"] for one in result.flaws if one["measure"].startswith("color_win_rate[")]
        alarms += bool(named)
        print(f"seed {seed}, {result.analysis.games:,} games: {', '.join(named) or 'no colour is named'}", flush=True)
    print(f"playtests that call a colour unfair: {share(alarms, runs)}")


def planted(minutes=10.0, only="", workers=None):
    """Spoil the balanced rules, and let `tune` mend them without being told how."""
    for name, changes in PLANTED.items():
        if only in name:
            began = time.monotonic()
            result = kreeda.tune("vediic", rules="balanced", **changes, minutes=minutes, workers=workers)
            print(f"planted {name}; {(time.monotonic() - began) / 60:.1f} minutes", result, sep="\n", flush=True)


def balanced(game="vediic", rules="balanced", players=4, boards=0, games=6000, seed=1000, workers=None):
    """Measure a rule set with refitted planners, on seeds that no search has used, or on so many shuffled boards."""
    small = {"games": games, "card_games": 0, "skill_games": 0, "seed": seed, "workers": workers}
    for board in [{"board": f"shuffled:{number}"} for number in range(1, boards + 1)] or [{}]:
        result = kreeda.study(game, rules=rules, players=players, **board, **small)
        print(f"{game}, {rules}, {players} players {board or ''}: median {result.variants.median_rounds[0]} rounds")
        wanted = ("seat_win_rate[", "color_win_rate[", "side_win_rate[", "won_in_one_turn", "capped", "stalled")
        for one in result.measures[result.measures.measure.str.startswith(wanted)].itertuples():
            interval = f"{100 * one.low:.1f}–{100 * one.high:.1f}"
            print(f"    {one.level}, {one.measure}: {one.value:.1%} ({interval}), {one.games:,} games", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for check in (flaws, coverage, symmetry, luck, planted, balanced):
        command = commands.add_parser(check.__name__, help=check.__doc__)
        command.set_defaults(check=check)
        for name, default in zip(check.__code__.co_varnames, check.__defaults__, strict=False):
            command.add_argument(
                f"--{name.replace('_', '-')}", type=int if default is None else type(default), default=default
            )
    arguments = vars(parser.parse_args())
    arguments.pop("check")(**arguments)
    print(f"({time.process_time():.0f} CPU-seconds)")


if __name__ == "__main__":
    main()
