"""One game played step by step, with its whole history. The envs and the batches are faster."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gamecore import kernels
from gamecore.compiler import Array
from gamecore.contract import CAPPED, CHANCE_STREAMS, DICE, DIE_FACES
from gamecore.driver import is_chance, is_over
from gamecore.errors import InputError, shorten
from gamecore.game import Game, action_number, actor_of, copy_states
from gamecore.showing.diary import Diary
from gamecore.streams import bot_seed, random_bits
from gamecore.view import Agent, CompiledAgent, Decisions, Event, View, action_of


class Step(NamedTuple):
    actor: int  # a seat, or one of the contract's names for chance
    choice: int  # an action's or an outcome's number


class Table:
    """A game in progress. Its luck comes from (seed, deal), its agents' from (seed, game_number).

    A new table waits before any opening chance: call `resolve_chance`, or `take_step` to replay.
    """

    def __init__(
        self,
        game: Game,
        seed: int = 0,
        deal: int = 0,
        *,
        game_number: int | None = None,
        state: Array | None = None,
        dice: Iterable[object] = (),
    ) -> None:
        self.game = game
        self.seed = seed
        self.game_number = deal if game_number is None else game_number
        self.dice = deque(checked_dice(dice))
        self._begin_log(game.opening_state if state is None else state)
        self.state = copy_states(self.first_state)
        self.actor = actor_of(self.state)
        self.luck = np.empty(CHANCE_STREAMS, np.uint64)
        self._agent_streams = np.empty(game.players, np.uint64)
        kernels.seed_streams(np.uint64(seed), deal, self.game_number, self.luck, self._agent_streams)
        self._generators: dict[int, np.random.Generator] = {}

    def _begin_log(self, first_state: Array) -> None:
        self.first_state = first_state
        self.steps: list[Step] = []
        self._witnesses: dict[int, Sequence[int]] = {}  # by step, for outcomes that not all saw
        self._histories: list[list[Event]] = [[] for _ in range(self.game.players)]
        self._diaries: dict[int, Diary] = {}

    @property
    def over(self) -> bool:
        return is_over(self.actor)

    @property
    def capped(self) -> bool:
        return self.actor == CAPPED

    def take_step(self, choice: int) -> None:
        """Play one action or outcome that the caller has checked, and no chance after it."""
        if self.actor < 0 and self.actor != DICE:
            witnesses = self.game.witnesses(self.state, choice)
            if witnesses is not None:
                self._witnesses[len(self.steps)] = witnesses
        self.steps.append(Step(self.actor, choice))
        self.actor = self.game.apply(self.state, choice)

    def resolve_chance(self) -> None:
        while is_chance(self.actor):
            if self.actor == DICE and self.dice:
                self.take_step(self.dice.popleft() - 1)
            else:
                self.take_step(int(kernels.draw_outcome(self.state, self.game.rules, self.luck)))

    def play(self, action: object) -> None:
        """Play the acting seat's action and the chance after it. An illegal one changes nothing."""
        if self.over:
            raise InputError("the game is over")
        number, legal = action_number(action), self.game.legal_actions(self.state)
        if number is None or number not in legal:
            raise self.game.illegal_action(action, legal)
        self.take_step(number)
        self.resolve_chance()

    def ask(self, agent: Agent) -> Any:
        """Ask an agent for the acting seat's action. A compiled one chooses as it would in a batch."""
        if not isinstance(agent, CompiledAgent):
            return action_of(self.game, agent.act(self.view(self.actor)))
        legal = self.game.legal_actions(self.state)
        if len(legal) == 1:
            return legal[0]
        seed = int(random_bits(self._agent_streams, self.actor))
        return int(agent.choose(Decisions.single(self.game, self.state, seed))[0])

    def name_of(self, step: Step) -> str:
        names = self.game.action_names if step.actor >= 0 else self.game.outcome_names
        return names[step.choice]

    def history(self, seat: int) -> Sequence[Event]:
        events = self._histories[seat]
        for number in range(len(events), len(self.steps)):
            step = self.steps[number]
            name = self.name_of(step)
            if seat not in self._witnesses.get(number, (seat,)):
                name = unseen_name(name)
            events.append(Event(step.actor if step.actor >= 0 else None, name))
        return events

    def view(self, seat: int) -> View:
        if seat not in self._generators:
            self._generators[seat] = np.random.default_rng(bot_seed(self.seed, self.game_number, seat))
        if seat not in self._diaries:
            self._diaries[seat] = Diary(self.game, self.first_state, seat)
        diary = self._diaries[seat]
        news = range(len(diary), len(self.steps))
        diary.note([self.steps[n].choice for n in news], [seat in self._witnesses.get(n, (seat,)) for n in news])
        return View(self.game, self.state, seat, self.history(seat), self._generators[seat], diary.narrator())


def unseen_name(outcome: str) -> str:
    return f"{outcome.partition(' ')[0]} ?"


def checked_dice(dice: object) -> list[int]:
    throws = [action_number(die) for die in dice] if isinstance(dice, Iterable) else [None]
    if not all(throw is not None and 1 <= throw <= DIE_FACES for throw in throws):
        raise InputError(f"dice: should be a list of throws from 1 to {DIE_FACES}, not {shorten(dice)}")
    return throws  # type: ignore[return-value]
