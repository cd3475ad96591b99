"""Playing a schedule of games among any agents. The result does not depend on how it is split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from agents.bots.batched import BatchFault
from agents.bots.loading import describe_error
from agents.bots.printing import prints_to_stderr
from agents.entrants import Entrant
from agents.play.arena import OVER, Arena
from agents.play.schedule import Schedule
from agents.processes.pipes import Fault
from agents.processes.referee import ForfeitReport, Referee
from gamecore.compiler import Array
from gamecore.contract import CAPPED
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.house import HouseRuleError
from gamecore.records import replay_actions
from gamecore.table import Table
from gamecore.view import Agent, CompiledAgent, Decisions


@dataclass
class Outcomes:
    """What came of each game of a schedule."""

    rewards: Array  # [game, seat]
    final_states: Array  # [game]
    decisions: Array  # [game], forced ones too
    actions: list[Array]  # [game], if asked for: with the seed and the deal they give the whole game
    forfeits: dict[int, list[ForfeitReport]] = field(default_factory=dict)  # by game, for those that had any
    luck: Array | None = None  # [game, source, seat], if it has been judged

    @property
    def capped(self) -> Array:
        return self.final_states["actor"] == CAPPED

    @property
    def rounds(self) -> Array:
        return self.final_states["round_number"]

    @property
    def forfeited(self) -> Array:
        forfeited = np.zeros(self.rewards.shape, bool)
        for index, forfeits in self.forfeits.items():
            forfeited[index, [forfeit.seat for forfeit in forfeits]] = True
        return forfeited

    @property
    def wins(self) -> Array:
        return shared_wins(self.rewards, self.capped, self.forfeited)


def shared_wins(rewards: Array, capped: Array, forfeited: Array) -> Array:
    """[game, seat]: of the seats that did not forfeit, those with the best reward share one win.

    Nobody wins a capped game, unless all the others forfeited it.
    """
    present = ~np.ascontiguousarray(forfeited.T)  # by seat first: NumPy is slow to sum many short rows
    scores = np.where(present, np.ascontiguousarray(rewards.T), -np.inf)
    decided = ~capped | (present.sum(axis=0) == 1)
    best = (scores == scores.max(axis=0)) & present & decided
    return np.ascontiguousarray((best / np.maximum(best.sum(axis=0), 1)).T)


def play_games(
    game: Game,
    entrants: Sequence[Entrant],
    schedule: Schedule,
    seed: int,
    keep_actions: bool = False,
    referee: Referee | None = None,
) -> Outcomes:
    """Play every game. With a `referee`, bots play in their own processes and a fault is a forfeit."""
    size = len(schedule)
    refereed = {
        number: _RefereedBatches(referee, one)
        for number, one in enumerate(entrants)
        if referee and one.program and one.program.is_batched
    }
    agents = [refereed.get(number, one.compiled) for number, one in enumerate(entrants)]
    has_bot = np.array([agent is None for agent in agents])[schedule.seatings].any(axis=1)
    slots = np.flatnonzero(~has_bot)
    batch = schedule[slots]
    arena = Arena([game], agents, size, seed, keep_actions or bool(refereed))
    arena.begin(slots, batch.deals, batch.game_numbers, batch.seatings)
    for agent in refereed.values():
        agent.arena = arena
    try:
        arena.play(slots)
    except BatchFault as fault:  # it knows the game only by its slot
        number = int(schedule.game_numbers[fault.number])
        raise BatchFault(fault.label, fault.game, number, fault.cause) from fault.__cause__
    outcomes = Outcomes(
        rewards=arena.rewards(np.arange(size))[:, : game.players],
        final_states=arena.states,
        decisions=arena.slots["decisions"].copy(),
        actions=[arena.actions(slot) for slot in range(size)] if keep_actions else [],
    )
    for agent in refereed.values():
        for slot, report in agent.reports(game, schedule, seed):
            outcomes.forfeits.setdefault(slot, []).append(report)
    for index in np.flatnonzero(has_bot):
        table = Table(game, seed, int(schedule.deals[index]), game_number=int(schedule.game_numbers[index]))
        seated = [entrants[number] for number in schedule.seatings[index]]
        if referee is None:
            play_with_bots(table, seated)
        elif forfeits := referee.play(table, seated):
            outcomes.forfeits[int(index)] = forfeits
        actions = np.array([step.choice for step in table.steps if step.actor >= 0], np.int16)
        if referee and not table.over:
            actions = np.append(actions, _play_out(table, [one.compiled or referee.stand_in for one in seated]))
        outcomes.rewards[index] = game.rewards(table.state)
        outcomes.final_states[index] = table.state[0]
        outcomes.decisions[index] = len(actions)
        if keep_actions:
            outcomes.actions[index] = actions
    outcomes.forfeits = {
        index: sorted(reports, key=lambda report: report.step) for index, reports in sorted(outcomes.forfeits.items())
    }
    return outcomes


class _RefereedBatches(CompiledAgent):
    """A batched bot in its own process. In a seat where it has been at fault, the referee's stand-in plays on."""

    arena: Arena

    def __init__(self, referee: Referee, entrant: Entrant) -> None:
        self._referee, self._entrant = referee, entrant
        self._faults: dict[tuple[int, int], tuple[Fault, int]] = {}  # by slot and seat, with the decisions before it

    def choose(self, decisions: Decisions) -> Array:
        places = list(zip(decisions.slots.tolist(), decisions.states["actor"][decisions.slots].tolist(), strict=True))
        rows = np.flatnonzero([place not in self._faults for place in places])
        actions = self._referee.stand_in.choose(decisions)
        if len(rows):
            chosen, faults = self._referee.ask_batch(self._entrant, self.arena.decisions(decisions.slots[rows]))
            for row, fault in faults.items():
                place, chosen[row] = places[rows[row]], actions[rows[row]]
                self._faults[place] = fault, int(self.arena.slots["decisions"][place[0]])
            actions[rows] = chosen
        return actions

    def reports(self, game: Game, schedule: Schedule, seed: int) -> Iterator[tuple[int, ForfeitReport]]:
        for (slot, seat), (fault, decisions) in self._faults.items():
            before = replay_actions(game, seed, schedule.deals[slot], self.arena.actions(slot)[:decisions])
            number = int(schedule.game_numbers[slot])
            yield slot, ForfeitReport.of(fault, number, seat, self._entrant.label, len(before.steps))


def _play_out(table: Table, seated: Sequence[CompiledAgent]) -> Array:
    """Finish a table's game at an arena's speed, and give the actions. Only the table's state follows."""
    arena = Arena([table.game], seated, 1, table.seed, keep_actions=True)
    arena.states[:] = table.state
    arena.slots["luck"][0] = table.luck
    arena.slots["agent_streams"][0, : len(seated)] = table._agent_streams
    arena.slots["seating"][0, : len(seated)] = range(len(seated))
    arena.play(np.zeros(1, np.int64))
    table.state = arena.states
    return arena.actions(0)


def states_after(game: Game, seed: int, deals: Array, actions: Sequence[Array]) -> Array:
    """Play games again from all their actions, which must be legal, and give the states that they come to."""
    slots, lengths = np.arange(len(deals)), np.array([len(one) for one in actions], np.int64)
    arena, every, starts = Arena([game], [None], len(slots), seed), np.concatenate(actions), lengths.cumsum() - lengths
    arena.begin(slots, deals, deals, np.zeros((len(slots), game.players), np.int64))
    arena.play(slots)
    while len(slots := np.flatnonzero((arena.slots["waits_for"] != OVER) & (arena.slots["decisions"] < lengths))):
        arena.play(slots, every[starts[slots] + arena.slots["decisions"][slots]].astype(np.int64))
    return arena.states


def play_with_bots(table: Table, seated: Sequence[Entrant]) -> None:
    """Play one game in this process. A bot's fault stops it, with a message that names the bot."""
    agents: dict[int, Agent] = {}
    table.resolve_chance()
    with prints_to_stderr():
        while not table.over:
            seat = table.actor
            try:
                if seat not in agents:
                    agents[seat] = seated[seat].make()
                table.play(table.ask(agents[seat]))
            except HouseRuleError:
                raise
            except (Exception, SystemExit) as error:
                cause = error.cause if isinstance(error, BatchFault) else describe_error(error)
                raise InputError(f"{seated[seat].label} failed in game {table.game_number}: {cause}") from error


def warm_up(game: Game, entrants: Sequence[Entrant]) -> None:
    """Compile or load all that `play_games` needs, so that it is not timed and threads do not queue for it."""
    nothing = np.empty(0, np.int64)
    arena = Arena([game], [None], 1, seed=0)
    first = np.zeros(1, np.int64)
    arena.begin(first, first, first, np.zeros((1, game.players), np.int64))
    arena.play(first)
    arena.rewards(nothing)
    for entrant in entrants:
        if entrant.compiled:
            entrant.compiled.choose(arena.decisions(nothing))
        else:
            table = Table(game)
            table.resolve_chance()
            table.view(table.actor).observation  # noqa: B018
            game.legal_actions(table.state), game.rewards(table.state)
