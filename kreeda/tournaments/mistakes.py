"""An entrant's costliest kinds of mistake, as the coach finds them in some of its games."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from gamecore.records import GameRecord
from kreeda.coach import Mistake, mistakes_of
from kreeda.tournaments.entrant_results import Appearance

MOST_ACTIONS = 400  # of the seat in one game: a bot that dawdles makes the same mistakes from then on


@dataclass
class MistakeKind:
    name: str
    worst: Mistake
    worst_in: Appearance
    times: int = 0
    cost: float = 0.0  # in chances to win, summed over the games


@dataclass
class MistakeSummary:
    games: int = 0
    decisions: int = 0
    kinds: list[MistakeKind] = field(default_factory=list)  # the costliest first


def summarise_mistakes(games: Iterable[tuple[Appearance, GameRecord]], enough: float = math.inf) -> MistakeSummary:
    """Review games until `enough` decisions have been judged."""
    summary, kinds = MistakeSummary(), dict[str, MistakeKind]()
    for appearance, record in games:
        decisions, mistakes = mistakes_of(record, appearance.seat, _end_of_review(record, appearance.seat))
        summary.games += 1
        summary.decisions += decisions
        for mistake in mistakes:
            kind = kinds.setdefault(mistake.kind, MistakeKind(mistake.kind, mistake, appearance))
            kind.times, kind.cost = kind.times + 1, kind.cost + mistake.cost
            if mistake.cost > kind.worst.cost:
                kind.worst, kind.worst_in = mistake, appearance
        if summary.decisions >= enough:
            break
    summary.kinds = sorted(kinds.values(), key=lambda kind: -kind.cost)
    return summary


def _end_of_review(record: GameRecord, seat: int) -> int | None:
    """What a stand-in played after a forfeit is not the entrant's."""
    own = [number for number, step in enumerate(record.steps) if step.actor == seat]
    forfeits = [forfeit.step for forfeit in record.forfeits if forfeit.seat == seat and forfeit.step is not None]
    return min([*forfeits, *own[MOST_ACTIONS:]], default=None)
