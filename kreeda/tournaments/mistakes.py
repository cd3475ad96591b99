"""An entrant's costliest kinds of mistake, as the coach finds them in some of its games."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gamecore.records import GameRecord
from kreeda.coach import Mistake, mistakes_of
from kreeda.tournaments.entrant_results import Appearance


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


def summarise_mistakes(games: Iterable[tuple[Appearance, GameRecord]]) -> MistakeSummary:
    """What a stand-in played after a forfeit is left out."""
    summary, kinds = MistakeSummary(), dict[str, MistakeKind]()
    for appearance, record in games:
        until = next((forfeit.step for forfeit in record.forfeits if forfeit.seat == appearance.seat), None)
        decisions, mistakes = mistakes_of(record, appearance.seat, until)
        summary.games += 1
        summary.decisions += decisions
        for mistake in mistakes:
            kind = kinds.setdefault(mistake.kind, MistakeKind(mistake.kind, mistake, appearance))
            kind.times, kind.cost = kind.times + 1, kind.cost + mistake.cost
            if mistake.cost > kind.worst.cost:
                kind.worst, kind.worst_in = mistake, appearance
    summary.kinds = sorted(kinds.values(), key=lambda kind: -kind.cost)
    return summary
