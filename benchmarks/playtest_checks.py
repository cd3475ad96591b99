"""How far a playtest can be trusted. Each check prints a figure of docs/playtest.md or docs/findings.md."""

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
from kreeda.lab.design.planners import as_entrant

FLAWS = {  # each house rule: the games that it needs, and words that one sentence of the summary must have
    "dead_card": (800, ("playing purple", "worth nothing")),
    "dominant_card": (300, ("nobody can do without", "playing blue")),
    "runaway_leader": (120, ("the leader runs away",)),
    "reason_to_stall": (60, ("play stalls", "nobody gains")),
    "favoured_seat": (120, ("seat 2 is favoured",)),
}
# The rule book's Vediic stalls by itself, so the flaws are planted in a short game that does not.
SHORT = {"win_cards": 2, "donations_per_turn": 1, "victims_per_purple": 1}
SHORT_WIN, NO_GIFTS = {"donations_per_turn": 1, "win_cards": 2}, {"starting_cards": 0, "favoritism": 1}
CANDIDATES = (  # for Vediic's balanced rules, each with its games
    ({"justice": "purple"}, 2500),
    ({"justice": "purple", "favoritism": 1}, 2500),
    (NO_GIFTS, 1500),
    (NO_GIFTS | {"plays_per_turn": {"purple": 1}}, 1500),
    (NO_GIFTS | {"retrograde": False}, 1500),
    (NO_GIFTS | {"donations_per_turn": 2, "win_cards": 3}, 1500),
)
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


def null(runs=100, games=100, workers=None):
    """Count the playtests of a game against itself, on other luck, that report any difference."""
    small = {"games": games, "fit_minutes": 0, "own_luck": True, "workers": workers}
    alarms = 0
    for seed in range(runs):
        result = kreeda.playtest(
            "ranbhoomi", **EASY, exact_finish=False, variants={"a": {}, "b": {}}, seed=seed, **small
        )
        alarms += result.findings.significant.any()
    print(f"playtests that report a difference: {share(alarms, runs)}")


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


def balanced(game="vediic", rules="balanced", games=2000, fit_minutes=1.0, seed=1000, workers=None):
    """Measure a rule set against the rule book with refitted planners, on seeds that no search has used."""
    small = {"games": games, "card_games": 0, "skill_games": 0, "check_with": "none", "remove_luck": True}
    played = {"agents": "planner", "retrain": fit_minutes or None, "seed": seed, "workers": workers}
    (row,) = kreeda.study(game, rules=rules, **small, **played).to_json()["variants"]
    wanted = ("seat_win_rate[", "color_win_rate[", "side_win_rate[", "won_in_one_turn", "capped", "held_back")
    print(f"{game}, {rules}: {games:,} games; median {row['median_rounds']} rounds")
    for name, one in row["measures"].items():
        if name.startswith(wanted):
            print(f"    {name}: {one['value']:.1%} ({100 * one['low']:.1f}–{100 * one['high']:.1f})")


def candidates(expansions=3, seed=5):
    """Screen other rule sets for `balanced`, among shipped planners with a shallow search."""
    for changes, games in CANDIDATES:
        game, deals = make_game("vediic", **SHORT_WIN | changes), np.arange(games)
        planner = as_entrant(Planner(game, expansions=expansions, quiet=True))
        played = play_games(game, [planner], Schedule(deals, deals, np.zeros((games, game.players), np.int64)), seed)
        colors = played.final_states["color"][:, : game.players]
        by_seat, by_color = played.wins.mean(axis=0), [played.wins[colors == one].mean() for one in np.unique(colors)]
        seats, colours = (f"{min(rates):.0%} to {max(rates):.0%}" for rates in (by_seat, by_color))
        print(f"{changes}: seats {seats}, colours {colours}, median {np.median(played.rounds):g} rounds", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for check in (flaws, coverage, null, luck, balanced, candidates):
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
