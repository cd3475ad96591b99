"""How often the lab is wrong. `python -m tests.lab.calibration` runs the full check; the tests run a small one."""

from collections import Counter

import kreeda
from agents.stats.estimate import wilson_interval


def false_alarms(game, studies, **settings):
    """Count the studies of a rule set against itself, on other luck, that report any difference."""
    results = (
        kreeda.study(
            game,
            agents="heuristic",
            variants={"a": {}, "b": {}},
            own_luck=True,
            check_with="none",
            seed=seed,
            **settings,
        )
        for seed in range(studies)
    )
    return sum(any(finding["significant"] for finding in result.to_json()["findings"]) for result in results)


def coverage(runs, games):
    """Count, for each measure, the runs whose interval holds the solver's exact value."""
    easy = {"rules": "easy", "players": 2}
    base, own = (kreeda.solve("ranbhoomi", **easy, back_jump=jump) for jump in ("enemy", "own"))
    spread = sum((n - base.mean_rounds) ** 2 * chance for n, chance in enumerate(base.round_chances, 1)) ** 0.5
    exact = {
        "seat_win_rate[0]": base.seat_win_rates[0],
        "mean_rounds": base.mean_rounds,
        "rounds_spread": spread,
        "ended_by_death": base.ends_by_death,
    }
    differences = {
        "seat_win_rate[0]": own.seat_win_rates[0] - base.seat_win_rates[0],
        "mean_rounds": own.mean_rounds - base.mean_rounds,
        "ended_by_death": own.ends_by_death - base.ends_by_death,
    }
    covered = Counter()
    for seed in range(runs):
        result = kreeda.study(
            "ranbhoomi",
            **easy,
            agents="heuristic",
            vary="back_jump=own",
            games=games,
            seed=seed,
            check_with="none",
            skill_games=0,
        ).to_json()
        measures, findings = result["variants"][0]["measures"], {one["measure"]: one for one in result["findings"]}
        for name, value in exact.items():
            covered[name] += measures[name]["low"] <= value <= measures[name]["high"]
        covered["all paired differences"] += all(
            findings[name]["low"] <= value <= findings[name]["high"] for name, value in differences.items()
        )
    return covered


def _show(what, count, total):
    low, high = wilson_interval(count / total, total)
    print(f"{what}: {count} of {total} ({100 * low:.1f}–{100 * high:.1f}%)", flush=True)


if __name__ == "__main__":
    for measure, runs_covered in coverage(200, games=2000).items():
        _show(f"covers the exact {measure}", runs_covered, 200)
    _show("false alarms, Ranbhoomi", false_alarms("ranbhoomi", 200, games=1000), 200)
    _show("false alarms, Vediic", false_alarms("vediic", 200, games=400), 200)
