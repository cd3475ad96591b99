"""Hints during a game, and its review afterwards. Every figure is an estimate from simulations."""

import functools
import math
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from agents.search.appraisal import Appraiser, Plan
from gamecore.compiler import Array
from gamecore.game import Game, actor_of, copy_states, join_records
from gamecore.records import GameRecord
from kreeda.presenter import Presenter

# Processor seconds, spent as so many simulations as this machine runs in them.
SECONDS = {"hint": 0.8, "chart": 2.0, "screening": 1.0, "mistakes": 1.0}
FEWEST_SIMULATIONS, MOST_SIMULATIONS = 16, 20_000  # of a plan
MOST_PLAYOUTS = 3000  # from a point of the chart
SHOWN = 3  # hints, and mistakes
SUSPECTS = 6
WAYS_PER_IDEA = 3  # room in a shortlist for plans that differ little
CHART_POINTS = 80
LEAST_LOSS = 0.005
LOOK_AHEAD = 5  # rounds, in a game whose script can estimate a result
LUCK, UNEXPLAINED = -1, -2  # causes of a swing, beside the seats
SCREENING_SEED, JUDGING_SEED = 0, 1000  # what screening picks is measured afresh, or its luck would flatter it
Z_95 = 1.96

appraiser = functools.lru_cache(32)(Appraiser)


class Deed(NamedTuple):
    step: int
    state: Array  # before it
    played: Plan


class Point(NamedTuple):
    step: int
    last_round: int  # of its playouts
    cause: int  # of the change from the point before


def estimate(samples: Array) -> dict[str, float]:
    """Give a mean, and the half-width of its 95% interval under the simulations' own noise."""
    margin = Z_95 * samples.std(ddof=1) / math.sqrt(len(samples))
    return {"value": round(float(samples.mean()), 4), "margin": round(float(margin), 4)}


def completed(presenter: Presenter, judge: Appraiser, state: Array, start: Plan = ()) -> Plan:
    """Finish a deed, such as an offer, as the judge's agent would."""
    plan, after = list(start), presenter.after(state, start)
    while not plan or presenter.is_mid_deed(after, actor_of(state)):
        plan.append(judge.favourite(after))
        presenter.game.apply(after, plan[-1])
    return tuple(plan)


def contenders(presenter: Presenter, state: Array, keep: int, budget: int) -> list[Plan]:
    """Give both agents' own choices, and the deeds that do best in quick simulations."""
    quick, best = appraiser(presenter.game), appraiser(presenter.game, True)
    plans = dict.fromkeys(completed(presenter, quick, state, start) for start in presenter.plans(state))
    favourites = [completed(presenter, judge, state) for judge in (best, quick)]
    ideas: dict[object, Plan] = {}
    for plan in quick.shortlist(state, list(plans), WAYS_PER_IDEA * keep, budget, SCREENING_SEED):
        ideas.setdefault(presenter.idea(plan), plan)
    return list(dict.fromkeys([*favourites, *list(ideas.values())[:keep]]))


def _count(judge: Appraiser, seconds: float, state: Array, plan: Plan) -> int:
    return min(max(judge.simulations_in(seconds, state, plan), FEWEST_SIMULATIONS), MOST_SIMULATIONS)


def _described(presenter: Presenter, state: Array, plan: Plan) -> dict[str, Any]:
    return {"actions": presenter.named(plan), "label": presenter.label(state, plan)}


def hint(presenter: Presenter, state: Array) -> dict[str, Any]:
    game = presenter.game
    state = game.resampled(state, actor_of(state), 0)
    quick, best, first = appraiser(game), appraiser(game, True), game.legal_actions(state)[:1]
    plans = contenders(presenter, state, SHOWN + 1, quick.simulations_in(SECONDS["hint"] / 4, state, first))
    count = _count(best, SECONDS["hint"] / len(plans), state, first)
    wins = best.plan_wins(state, plans, count, JUDGING_SEED)
    ideas: dict[object, dict[str, Any]] = {}
    for index in np.argsort(-wins.mean(axis=1), kind="stable"):
        choice = _described(presenter, state, plans[index]) | {"win": estimate(wins[index])}
        ideas.setdefault(presenter.idea(plans[index]), choice)
    return {"judge": best.name, "simulations": count, "choices": list(ideas.values())[:SHOWN]}


def review(presenter: Presenter, record: GameRecord, seat: int) -> dict[str, Any]:
    states = [copy_states(record.first_state)]
    for step in record.steps:
        states.append(presenter.after(states[-1], [step.choice]))
    deeds = list(_deeds(presenter, record, states, seat))
    return {
        "seat": seat,
        **_swings(record.game, states),
        "judge": appraiser(record.game, True).name,
        "decisions": len(deeds),
        "mistakes": _mistakes(presenter, deeds) if deeds else [],
    }


def _chart_points(game: Game, states: list[Array]) -> list[Point]:
    """Put a point wherever another party, a seat or chance, begins to decide, and enough for a curve."""
    causes, cause = [], LUCK
    for state in states[:-1]:
        if actor_of(state) < 0 or len(game.legal_actions(state)) > 1:  # a forced step changes nothing
            cause = max(actor_of(state), LUCK)
        causes.append(cause)
    handovers = [step for step in range(1, len(causes)) if causes[step] != causes[step - 1]]
    points: list[Point] = []
    for step in sorted({0, len(causes), *handovers, *range(0, len(causes), len(causes) // CHART_POINTS + 1)}):
        last_round = int(states[step]["round_number"][0]) + LOOK_AHEAD
        if points and points[-1].last_round != last_round:  # what looking further shows is nobody's doing
            points.append(Point(points[-1].step, last_round, UNEXPLAINED))
        points.append(Point(step, last_round, causes[step - 1] if step else UNEXPLAINED))
    return points


def _swings(game: Game, states: list[Array]) -> dict[str, Any]:
    """Chart the win chances, and share out each change to chance or to the seat that had a choice."""
    points, judge = _chart_points(game, states), appraiser(game)
    steps, last_rounds, causes = map(np.array, zip(*points, strict=True))
    starts = join_records([states[step] for step in steps])
    judge.seat_wins(starts[-1:], last_rounds[-1:], 1)  # compiling is not to be timed
    batches: list[Array] = []
    deadline = time.thread_time() + SECONDS["chart"]
    while not batches or (time.thread_time() < deadline and FEWEST_SIMULATIONS * len(batches) < MOST_PLAYOUTS):
        batches.append(judge.seat_wins(starts, last_rounds, FEWEST_SIMULATIONS, FEWEST_SIMULATIONS * len(batches)))
    wins = np.concatenate(batches, axis=1)
    swings = []
    for seat in range(game.players):
        changes, by = np.diff(wins[:, :, seat], axis=0), causes[1:]
        shares = {"luck": by == LUCK, "own": by == seat, "others": (by >= 0) & (by != seat)}
        shares["unexplained"] = by == UNEXPLAINED
        swings.append({name: estimate(changes[share].sum(axis=0)) for name, share in shares.items()})
    chart = [
        {"step": point.step, "cause": {LUCK: "luck", UNEXPLAINED: None}.get(point.cause, point.cause), "win": chances}
        for point, chances in zip(points, wins.mean(axis=1).round(4).tolist(), strict=True)
    ]
    return {"player": judge.name, "playouts": wins.shape[1], "chart": chart, "swings": swings}


def _deeds(presenter: Presenter, record: GameRecord, states: list[Array], seat: int) -> Iterator[Deed]:
    """Gather the seat's actions into whole deeds, and give those to which there was an alternative."""
    start = None
    for number, step in enumerate(record.steps):
        if step.actor == seat:
            start = number if start is None else start
            if not presenter.is_mid_deed(states[number + 1], seat):
                if any(len(record.game.legal_actions(state)) > 1 for state in states[start : number + 1]):
                    yield Deed(start, states[start], tuple(one.choice for one in record.steps[start : number + 1]))
                start = None


def _is_still_open(presenter: Presenter, plan: Plan, deed: Deed, following: Deed) -> bool:
    """Putting off a good move is no mistake while it can still be made in the same turn."""
    if not presenter.is_same_turn(deed.state, following.state):
        return False
    state = copy_states(following.state)
    for action in plan:
        if actor_of(state) != actor_of(deed.state) or action not in presenter.game.legal_actions(state):
            return False
        presenter.game.apply(state, action)
    return True


def _mistakes(presenter: Presenter, deeds: list[Deed]) -> list[dict[str, Any]]:
    quick, best = appraiser(presenter.game), appraiser(presenter.game, True)
    budget = quick.simulations_in(SECONDS["screening"] / len(deeds) / 2, *deeds[len(deeds) // 2][1:])
    suspects = []
    for deed, following in zip(deeds, [*deeds[1:], None], strict=True):
        rivals = [plan for plan in contenders(presenter, deed.state, 1, budget) if plan != deed.played]
        rivals = [plan for plan in rivals if not (following and _is_still_open(presenter, plan, deed, following))]
        if rivals:
            count = max(4, budget // (len(rivals) + 1))
            played, *others = quick.plan_wins(deed.state, [deed.played, *rivals], count, JUDGING_SEED).mean(axis=1)
            suspects.append((max(others) - played, deed, rivals[int(np.argmax(others))]))
    suspects.sort(key=lambda suspect: -suspect[0])
    mistakes = []
    for _, deed, better in suspects[:SUSPECTS]:
        count = _count(best, SECONDS["mistakes"] / SUSPECTS / 2, deed.state, better)
        wins = best.plan_wins(deed.state, [deed.played, better], count, 2 * JUDGING_SEED)
        loss = estimate(wins[1] - wins[0])
        if loss["value"] > max(loss["margin"], LEAST_LOSS):
            mistakes.append({
                "step": deed.step,
                "round": int(deed.state["round_number"][0]),
                "played": _described(presenter, deed.state, deed.played) | {"win": estimate(wins[0])},
                "better": _described(presenter, deed.state, better) | {"win": estimate(wins[1])},
                "loss": loss,
            })  # fmt: skip
    return sorted(mistakes, key=lambda mistake: -mistake["loss"]["value"])[:SHOWN]  # type: ignore[index]
