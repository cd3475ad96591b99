"""The search of `tune`: a race between combinations of changes, on cheap games with the same luck.

Each newcomer plays a few games, and the best quarter of those that reach a rung go on to the next, which has three
times as many (successive halving). Newcomers are one step away from the leaders, or from whoever is best at one goal.
A final is a second race, which begins with the leaders of the first and knows what each step did there.
"""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from agents.play.runner import Runner
from gamecore.game import Game
from kreeda.lab.analysis.totals import Tally, Totals
from kreeda.lab.design.experiments import TABLE, Condition
from kreeda.lab.design.goals import CHANGE_COST, Goals
from kreeda.lab.design.lineups import CHECK, MAIN
from kreeda.lab.design.schedule import Plan, Sizes, play
from kreeda.lab.design.space import UNCHANGED, Changes, Point, Space, Step, stepped

GROWTH, PROMOTED_PART = 3, 4
PROVEN = 1  # the first rung whose figures are more than a hint
CHECKING_PART = 2  # weaker players are more uneven, and their games are quick
LEADERS, FINALISTS = 3, 6
LUCK_IN_A_LOSS = 150  # points, over the square root of the games: whoever trails by more is not promoted
CLEAR_LEAD = 0.4  # of that: what a change must gain, where that is more than its cost
HARM_BELIEVED = 0.1
WAVE, FINAL_WAVE = 16, 8  # newcomers between two rounds of promotion


@dataclass
class Candidate:
    point: Point
    changes: Changes
    game: Game
    tally: Tally
    losses: list[float] = field(default_factory=list)  # at each rung that it has reached
    by_goal: list[dict[str, float]] = field(default_factory=list)  # likewise

    @property
    def loss(self) -> float:
        return self.losses[-1]

    @property
    def games(self) -> int:
        return self.tally.games[TABLE, MAIN]


class Race:
    def __init__(
        self,
        space: Space,
        goal_texts: Sequence[str],
        rungs: Sequence[int],
        condition_for: Callable[[str, Game], Condition],
        runner: Runner,
        heat: "Race | None" = None,
    ) -> None:
        """With a `heat`, this is its final."""
        self.space, self.rungs, self._heat = space, rungs, heat
        self._goal_texts, self._condition_for, self._runner = goal_texts, condition_for, runner
        self.candidates: list[Candidate] = []  # in the order tried
        self._at: dict[Point, Candidate | None] = {}  # None where the game refuses the point, or it repeats another
        self._rules_seen: set[bytes] = set()
        self._taken: defaultdict[Step, list[tuple[Candidate, Candidate]]] = defaultdict(list)  # from, and to
        if heat:
            self._taken.update({step: list(pairs) for step, pairs in heat._taken.items()})

    def run(self, most_trials: int, is_exhaustive: bool) -> Iterator[None]:
        """Yield after each step, so that the caller may stop it."""
        starters = [one.point for one in self._heat.finalists()] if self._heat else [self.space.origin]
        self._bring(self._enter(starters), 0)
        self._bring(self._due_for(PROVEN, at_least=LEADERS), PROVEN)
        yield
        waiting = iter(self.space.every_point() if is_exhaustive else ())
        while True:
            room = min(FINAL_WAVE if self._heat else WAVE, most_trials - len(self.all_tried()))
            newcomers = self._enter(waiting, room) if is_exhaustive else self._neighbours(room)
            self._bring(newcomers, 0)
            is_over = not newcomers
            for rung in range(1, len(self.rungs)):
                yield
                promoted = self._due_for(rung, at_least=0 if newcomers else LEADERS)
                self._bring(promoted, rung)
                is_over = is_over and not promoted
            if is_over:
                return
            yield

    def close_entries(self) -> None:
        """Where a clock stops it, the best of the last newcomers still get their games."""
        self._bring(self._due_for(PROVEN, at_least=LEADERS), PROVEN)

    @cached_property
    def goals(self) -> Goals:
        if self._heat:
            return self._heat.goals
        return Goals.read(self._goal_texts, self.candidates[0].tally.sums, self.space.baseline.players)

    def finalists(self) -> list[Candidate]:
        return self._proven()[:FINALISTS]

    def _proven(self) -> list[Candidate]:
        """The best first."""
        return sorted((one for one in self.candidates if one.losses[PROVEN:]), key=lambda one: one.loss)

    def all_tried(self) -> list[Candidate]:
        """In the order first tried, each with its latest games."""
        earlier = self._heat.candidates if self._heat else []
        return list({one.point: one for one in (*earlier, *self.candidates)}.values())

    def pick(self) -> tuple[Candidate, dict[str, Candidate]]:
        """Give the winner, less each change that does not pay for itself, and what it is without each of the others."""
        top = max(len(one.losses) for one in self.candidates) - 1
        # Luck flatters a loss from fewer games, so whoever seems to lead must first play as many as any other.
        for _ in range(LEADERS):
            self._bring([min(self.candidates, key=lambda one: one.loss)], top)
        pick = winner = min((one for one in self.candidates if len(one.losses) > top), key=lambda one: one.loss)
        while True:
            left_out = self._without_each(pick)
            # The winner was chosen for its good luck too, so a close call is settled on all of its games.
            close = [one for one in left_out.values() if _lag(one, winner) <= (self._reach_of_luck(PROVEN) or 0)]
            self._bring(close, top)
            least_lead = max(0, CLEAR_LEAD * (self._reach_of_luck(top) or 0) - self.goals.change_cost)
            no_worse = [one for one in close if _lag(one, winner) <= least_lead]
            if not no_worse:
                return pick, left_out
            pick = min(no_worse, key=lambda one: one.loss)

    def _reach_of_luck(self, rung: int) -> float | None:
        """It is known only where losses are in points."""
        return LUCK_IN_A_LOSS / math.sqrt(self.rungs[rung]) if self.goals.change_cost == CHANGE_COST else None

    def _without_each(self, candidate: Candidate) -> dict[str, Candidate]:
        """Leave out each of its changes in turn, where the game allows that."""
        steps = [(option, UNCHANGED) for option, place in enumerate(candidate.point) if place != UNCHANGED]
        points = [stepped(candidate.point, step) for step in steps]
        self._enter(points)
        found = {name: one for name, point in zip(candidate.changes, points, strict=True) if (one := self._at[point])}
        self._bring(found.values(), PROVEN)
        return found

    def _bring(self, candidates: Iterable[Candidate], rung: int) -> None:
        """Let those that are below a rung play up to it."""
        candidates = list(candidates)
        for next_rung in range(rung + 1):
            if not (due := [one for one in candidates if len(one.losses) == next_rung]):
                continue
            plan = Plan(self._sizes, self.rungs[next_rung])
            play(Totals([one.tally for one in due]), self._runner, plan)
            for one in due:
                one.by_goal.append(self.goals.losses(one.tally.sums))
                one.losses.append(sum(one.by_goal[-1].values()) + self.goals.change_cost * len(one.changes))

    def _sizes(self, games: int) -> Sizes:
        is_checked = self.candidates[0].tally.condition.lineup.tiers[CHECK]
        return {(TABLE, MAIN): games} | ({(TABLE, CHECK): max(2, games // CHECKING_PART)} if is_checked else {})

    def _due_for(self, rung: int, at_least: int) -> list[Candidate]:
        reached = sorted(
            (one for one in self.candidates if len(one.losses) >= rung), key=lambda one: one.losses[rung - 1]
        )
        best = reached[: max(at_least, len(reached) // PROMOTED_PART)]
        if reached and (reach := self._reach_of_luck(rung - 1)):
            best = [one for one in best if one.losses[rung - 1] <= reached[0].losses[rung - 1] + reach]
        return [one for one in best if len(one.losses) == rung]

    def _neighbours(self, room: int) -> list[Candidate]:
        """Each parent in turn takes its most promising step."""
        found: list[Candidate] = []
        while len(found) < room and (parents := self._parents()):
            for parent in parents:
                promises = {step: self._promise(parent, step) for step in self._steps_left(parent)}
                if promises and len(found) < room:
                    step = max(promises, key=promises.__getitem__)
                    for child in self._enter([stepped(parent.point, step)]):
                        self._taken[step].append((parent, child))
                        found.append(child)
        return found

    def _promise(self, parent: Candidate, step: Step) -> float:
        """Guess a step's gain from what it did elsewhere, goal by goal. One that nobody has taken goes first."""
        shared = [(one, other, _shared_rung(one, other)) for one, other in self._taken[step] if other.losses]
        if not shared:
            return 0.0 if self._taken[step] else math.inf
        promise = 0.0
        for goal, loss in parent.by_goal[-1].items():
            before = sum(one.by_goal[rung][goal] for one, _, rung in shared)
            gain = before - sum(other.by_goal[rung][goal] for _, other, rung in shared)
            # It cures as large a part of what is wrong here. Its harm may have been luck, or owed to other rules.
            promise += abs(loss) * gain / abs(before) if gain > 0 and before else HARM_BELIEVED * gain / len(shared)
        return promise

    def _parents(self) -> list[Candidate]:
        """Every single change is tried before any two."""
        if not self._heat and self._steps_left(self.candidates[0]):
            return self.candidates[:1]
        played, proven = [one for one in self.candidates if one.losses], self._proven()
        leaders = [one for one in proven[: len(proven) // 2 + LEADERS] if self._steps_left(one)][:LEADERS]
        unmet = [goal for goal, loss in proven[0].by_goal[-1].items() if loss > self.goals.change_cost]
        specialists = []
        for goal in unmet:
            # A little of the whole loss breaks ties, and keeps out a game that is fair only because nobody can win it.
            by_merit = sorted(played, key=lambda one: one.by_goal[-1][goal] + one.loss / 4)[:LEADERS]
            specialists += [one for one in by_merit if self._steps_left(one)][:1]
        return list({one.point: one for one in (*leaders, *specialists)}.values())

    def _steps_left(self, parent: Candidate) -> list[Step]:
        most = self._most_changes()
        points = {step: stepped(parent.point, step) for step in self.space.steps_from(parent.point)}
        return [
            step
            for step, point in points.items()
            if point not in self._at and len(point) - point.count(UNCHANGED) <= most
        ]

    def _most_changes(self) -> float:
        """Nothing can beat a proven candidate whose whole loss is less than its changes alone would cost."""
        proven = [one.loss for one in self.candidates if len(one.losses) == len(self.rungs)]
        is_bounded = proven and self.goals.change_cost == CHANGE_COST
        return min(proven) / CHANGE_COST if is_bounded else len(self.space.values)

    def _enter(self, points: Iterable[Point], room: int | None = None) -> list[Candidate]:
        entered: list[Candidate] = []
        for point in points if room != 0 else ():
            if point not in self._at:
                self._at[point] = candidate = self._candidate_at(point)
                entered += [candidate] if candidate else []
            if len(entered) == room:
                break
        self.candidates += entered
        return entered

    def _candidate_at(self, point: Point) -> Candidate | None:
        changes = self.space.changes_at(point)
        game = self.space.game_with(changes)
        if game is None or not self.space.is_all_real(changes, game):
            return None
        name = hashlib.sha256(json.dumps(game.resolved_options()).encode()).hexdigest()[:16]
        marks = {name.encode(), game.rules.tobytes()}  # an option may only spell out its default
        if not self._rules_seen.isdisjoint(marks):
            return None
        self._rules_seen |= marks
        folder = f"final-{name}" if self._heat else name
        return Candidate(point, changes, game, Tally(self._condition_for(name, game), f"{folder}/variant0"))


def _shared_rung(one: Candidate, other: Candidate) -> int:
    """Two candidates are compared on the games that both have played."""
    return min(len(one.losses), len(other.losses)) - 1


def _lag(one: Candidate, other: Candidate) -> float:
    rung = _shared_rung(one, other)
    return one.losses[rung] - other.losses[rung]
