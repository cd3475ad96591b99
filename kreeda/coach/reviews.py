"""The review of a game: each seat's chance to win, what luck and choices did to it, and one seat's mistakes.

A choice costs what its deed is worth less than the top hint, on what the seat could see, but for what is still
to be had later in the turn. Luck is what an outcome is worth more than the mean of all outcomes. The rest of the
chart's movement is the judge changing its mind.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from gamecore import __version__
from gamecore.compiler import Array
from gamecore.errors import InputError, shorten
from gamecore.game import action_number, actor_of, join_records
from gamecore.records import GameRecord, load_record, states_of
from gamecore.showing.plain import counted
from gamecore.storage.files import StrPath
from kreeda.coach.judges import Choice, described, estimate, judge_of
from kreeda.presenter import Presenter, presenter_class

LUCK = "luck"
TAKEN_AT = "seats_taken_at"  # among a record's extras
CAUSES = {LUCK: "luck", "own": "own choices", "others": "others' choices", "unexplained": "the judge's second thoughts"}


def seats_taken_at(record: GameRecord) -> list[int]:
    """Give the step at which each seat's player took it over. Earlier choices there were somebody else's."""
    steps, players = record.extras.get(TAKEN_AT), record.game.players
    is_sound = isinstance(steps, list) and len(steps) == players and all(isinstance(step, int) for step in steps)
    return list(steps or ()) if is_sound else [0] * players


class Mistake(NamedTuple):
    step: int  # how many steps came before it
    round: int
    kind: str
    cost: float  # in the seat's chance to win
    played: Choice
    better: Choice

    def to_json(self) -> dict[str, Any]:
        choices = {"played": self.played.to_json(), "better": self.better.to_json()}
        return {"step": self.step, "round": self.round, "kind": self.kind, **choices, "loss": estimate(self.cost)}


class Point(NamedTuple):
    step: int
    win: list[float]  # by seat
    cause: int | str | None  # of the step: the seat that chose, "luck", or None where there was no choice
    swing: list[float]  # by seat: what the choice or the luck was worth


@dataclass(frozen=True)
class Review:
    record: GameRecord
    seat: int
    names: list[str]
    judge: str
    caveat: str
    playouts: int
    chart: list[Point]
    decisions: int
    mistakes: list[Mistake]  # costliest first

    @property
    def swings(self) -> list[dict[str, float]]:
        """For each seat, what each cause did to its chance. The parts add up to the last chance less the first."""
        swings = []
        for seat, since in enumerate(seats_taken_at(self.record)):
            parts = dict.fromkeys(CAUSES, 0.0)
            for point in self.chart:
                is_own = point.cause == seat and point.step > since
                parts[LUCK if point.cause == LUCK else "own" if is_own else "others"] += point.swing[seat]
            parts["unexplained"] = self.chart[-1].win[seat] - self.chart[0].win[seat] - sum(parts.values())
            swings.append(parts)
        return swings

    def to_json(self, most_mistakes: int | None = None) -> dict[str, Any]:
        return {
            "version": __version__,
            "seed": self.record.seed,
            "options": self.record.game.resolved_options(),
            "seat": self.seat,
            "since": seats_taken_at(self.record)[self.seat],
            "capped": self.record.ending == "capped",
            "judge": self.judge,
            "player": self.judge,
            "caveat": self.caveat,
            "playouts": self.playouts,
            "chart": [point._asdict() for point in self.chart],
            "swings": [{cause: estimate(value) for cause, value in parts.items()} for parts in self.swings],
            "decisions": self.decisions,
            "mistake_count": len(self.mistakes),
            "mistakes": [mistake.to_json() for mistake in self.mistakes[:most_mistakes]],
        }

    def __str__(self) -> str:
        first, last = (point.win[self.seat] for point in (self.chart[0], self.chart[-1]))
        lines = [
            f"{self.names[self.seat]} (seat {self.seat}), as {self.judge} judges the game. {self.caveat}".strip(),
            f"The chance to win went from {first:.0%} to {last:.0%}. In points:",
            *(
                f"  {round(100 * value, 1) + 0:+6.1f}  {CAUSES[cause]}"
                for cause, value in self.swings[self.seat].items()
            ),
            "",
            f"{counted(len(self.mistakes), 'mistake')} in {counted(self.decisions, 'decision')}.",
        ]
        for step, round_number, kind, cost, played, better in self.mistakes:
            when = f"Round {round_number}" if round_number else "Setup"
            lines += [
                f"  {-100 * cost:6.1f}  {when}, after step {step}: {kind}",
                f"          played: {played.label} ({played.win:.1%})",
                f"          better: {better.label} ({better.win:.1%})",
            ]
        return "\n".join(lines)


class Decision(NamedTuple):
    """A deed to which there was an alternative, beside the top hint, each with every seat's chance after it."""

    step: int
    state: Array
    played: tuple[int, ...]
    chances: Array
    best: tuple[int, ...]
    best_chances: Array


def review(
    record: GameRecord | StrPath | Mapping[str, Any],
    seat: int = 0,
    *,
    names: Sequence[str] | None = None,
    house_rules: StrPath | None = None,
) -> Review:
    """Review a recorded game for one seat. `names` stand for the seats in place of the game's own titles.

    For a game that was played under a house rule, give that rule's file again as `house_rules`.
    """
    record = record if isinstance(record, GameRecord) else load_record(record, house_rules)
    presenter, seat = _presenter_of(record, names), _checked_seat(record, seat)
    judge, states = judge_of(record.game), list(states_of(record))
    decisions = _charged_once(presenter, _decisions(presenter, record, states, range(record.game.players)))
    luck = _luck(presenter, record, states)
    swings: dict[int, tuple[int | str, Array]] = {step + 1: (LUCK, got - mean) for step, (mean, got) in luck.items()}
    swings |= {one.step + len(one.played): (actor_of(one.state), one.chances - one.best_chances) for one in decisions}
    steps, nothing = sorted({0, len(record.steps), *swings}), np.zeros(record.game.players)
    chart = []
    for step, win in zip(steps, judge.win_chances(presenter, join_records([states[n] for n in steps])), strict=True):
        cause, swing = swings.get(step, (None, nothing))
        chances = luck[step][0] if step in luck else win  # the judge looks ahead only from a seat's decision
        chart.append(Point(step, chances.round(4).tolist(), cause, swing.round(4).tolist()))
    while record.ending == "capped" and chart[1:] and len(set(chart[-1].win)) == 1:
        chart.pop()  # a judge that sees the cap coming gives equal shares, which are nobody's chance to win
    since = seats_taken_at(record)[seat]
    own = [one for one in decisions if actor_of(one.state) == seat and one.step >= since]
    titles = record.game.seat_names(record.final_state, names)
    about = judge.name, judge.caveat, judge.playouts
    return Review(record, seat, titles, *about, chart, len(own), _mistakes(presenter, own))


def mistakes_of(record: GameRecord, seat: int, until: int | None = None) -> tuple[int, list[Mistake]]:
    """Judge one seat's deeds before step `until`. Give their number, and the mistakes among them, costliest first."""
    presenter = _presenter_of(record, None)
    states = list(states_of(record))[: None if until is None else until + 1]
    decisions = _charged_once(presenter, _decisions(presenter, record, states, [_checked_seat(record, seat)]))
    return len(decisions), _mistakes(presenter, decisions)


def _presenter_of(record: GameRecord, names: Sequence[str] | None) -> Presenter:
    return presenter_class(record.game.name)(record.game, names or [""] * record.game.players)


def _checked_seat(record: GameRecord, seat: object) -> int:
    number = action_number(seat)
    if number is None or number not in range(record.game.players):
        raise InputError(f"seat: should be from 0 to {record.game.players - 1}, not {shorten(seat)}")
    return number


def _decisions(
    presenter: Presenter, record: GameRecord, states: list[Array], seats: Sequence[int]
) -> Iterator[Decision]:
    game, start = record.game, 0
    for end, (actor, _) in enumerate(record.steps[: len(states) - 1], 1):
        if actor >= 0 and presenter.is_mid_deed(states[end], actor):
            continue
        if actor in seats and any(len(game.legal_actions(state)) > 1 for state in states[start:end]):
            played = tuple(step.choice for step in record.steps[start:end])
            deeds = judge_of(game).whole_deeds(presenter, states[start], [played])
            yield Decision(start, states[start], played, deeds[played], *next(iter(deeds.items())))
        start = end


def _charged_once(presenter: Presenter, decisions: Iterable[Decision]) -> list[Decision]:
    """What is only put off is not missed yet, though the judge's value of a deed foresees no trade after it.

    So a deed is worth what the top hint is straight after it, or when the same hint comes again in that turn.
    """
    charged: list[Decision] = []
    hinted: dict[object, Decision] = {}  # the next decision with each top hint
    later: dict[object, Decision] = {}  # by seat, turn and step
    for one in reversed(list(decisions)):
        seat, turn = actor_of(one.state), presenter.turn_of(one.state)
        question = "" if seat == turn[0] else presenter.prompt(one.state)  # a yes to another offer is another deed
        hint = seat, turn, question, presenter.idea(one.best)
        sequels = later.get((seat, turn, one.step + len(one.played))), hinted.get(hint)
        worth = max([one.chances, *(sequel.best_chances for sequel in sequels if sequel)], key=itemgetter(seat))
        charged.append(one._replace(chances=min(worth, one.best_chances, key=itemgetter(seat))))
        hinted[hint] = later[seat, turn, one.step] = one
    return charged[::-1]


def _luck(presenter: Presenter, record: GameRecord, states: list[Array]) -> dict[int, tuple[Array, Array]]:
    """For each step of chance, give every seat's chance to win: the mean over all outcomes, and after the real one."""
    luck = {}
    for number, (actor, outcome) in enumerate(record.steps):
        if actor < 0:
            weights = record.game.chance_weights(states[number])
            outcomes = join_records([presenter.after(states[number], [one]) for one in weights])
            chances = judge_of(record.game).win_chances(presenter, outcomes)
            mean = np.average(chances, axis=0, weights=list(weights.values()))
            luck[number] = mean, chances[list(weights).index(outcome)]
    return luck


def _mistakes(presenter: Presenter, decisions: list[Decision]) -> list[Mistake]:
    mistakes = []
    for step, state, played, chances, best, best_chances in decisions:
        seat = actor_of(state)
        cost = float(best_chances[seat] - chances[seat])
        if cost >= judge_of(presenter.game).least_loss:
            did, missed = presenter.kind_of(state, played), presenter.kind_of(state, best)
            kind = f"{did} instead of {missed}" if did != missed else f"{did}, but not in the best way"
            choices = (
                described(presenter, state, played, chances[seat]),
                described(presenter, state, best, best_chances[seat]),
            )
            mistakes.append(Mistake(step, int(state["round_number"][0]), kind[0].upper() + kind[1:], cost, *choices))
    return sorted(mistakes, key=lambda mistake: -mistake.cost)
