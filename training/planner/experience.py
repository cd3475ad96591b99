"""Gathering samples to fit, a task at a time: from self-play, or from games against fixed opponents."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.planner.agent import Planner
from agents.planner.features import features_of, planning_of
from agents.planner.network import Network
from agents.planner.search import Search
from agents.play.arena import Arena
from agents.play.games import shared_wins
from gamecore.compiler import Array
from gamecore.contract import CAPPED
from gamecore.game import Game, copy_states, join_records
from gamecore.view import CompiledAgent
from training.planner.games import PLAY, SAMPLE, play_games
from training.planner.self_play_settings import SelfPlaySettings
from training.run.method import FIRST_TRAINING_GAME

SAMPLES_PER_TASK = 768
GAMES_PER_TASK = 2**12  # game numbers that are set aside for each
ROOM_FOR_SAMPLES = 8192
GAMES_PER_ARENA = 4
NO_ACTIONS, ONLY_VARIANT = np.zeros(0, np.int16), np.ones(1)
LOGIT_PER_CHANCE = 4  # the slope of a logit at even chances


class Experience(NamedTuple):
    samples: Array
    rows: Array  # the table's rows in the slots of each sample's seats
    totals: dict[str, float]


class Collector:
    """A task's games depend on the seed, the network and the task's number, and not on the thread that plays them."""

    def __init__(
        self,
        variants: Sequence[Game],
        shares: Sequence[float] | None,
        opponents: Sequence[CompiledAgent],
        self_play: float,
        seed: int,
        settings: SelfPlaySettings,
    ) -> None:
        self.variants, self.opponents, self.self_play, self.seed = variants, opponents, self_play, seed
        self._rules = join_records([variant.rules for variant in variants])
        self._openings = join_records([variant.opening_state for variant in variants])
        self._shares = np.cumsum(shares or [1] * len(variants), dtype=np.float64)
        self._shares /= self._shares[-1]
        self._play = np.zeros(1, PLAY)
        self._play["seed"], self._play["discount"] = seed, planning_of(variants[0]).discount
        for name in ("trace_decay", "noise", "offer_share"):
            self._play[name] = getattr(settings, name)
        self._noise = LOGIT_PER_CHANCE * settings.noise
        self._of_thread = threading.local()

    def collect(self, network: Network, task: int, least_samples: int = SAMPLES_PER_TASK) -> Experience:
        learner = Planner(self.variants[0], network, expansions=1, guesses=1, noise=self._noise)
        search, play, room = learner.workspace(), copy_states(self._play), self._room()
        rng, first_game = np.random.default_rng([self.seed, task, 1]), FIRST_TRAINING_GAME + task * GAMES_PER_TASK
        wins: list[float] = []
        if rng.random() < self.self_play:
            variants = self._openings, self._rules, self._shares
            play_games(*variants, search, play, first_game, least_samples, NO_ACTIONS, 0, *room)
        else:
            play["offer_share"] = makes_offers = rng.random() < play["offer_share"][0]
            learner = learner.changed(offers=makes_offers)
            while play["samples"][0] < least_samples and len(wins) < GAMES_PER_TASK:
                wins += self._play_opponents(learner, search, play, first_game + len(wins), rng)
        done, positions = play[0], search.evaluator.accumulator["positions"][0]
        totals = {"games": done.games, "decisions": done.samples, "capped": done.capped, "rounds": done.rounds}
        totals |= {"positions": positions, "games_against": len(wins), "wins": sum(wins)}
        samples, rows = copy_states(room[1][: done.samples]), room[2][: done.rows].copy()
        return Experience(samples, rows, {name: float(total) for name, total in totals.items()})

    def _play_opponents(
        self, learner: Planner, search: Search, play: Array, first_game: int, rng: np.random.Generator
    ) -> list[float]:
        """Play a few games with the learner in one seat, then go through them for samples; give its wins."""
        game, slots = self.variants[int(np.searchsorted(self._shares, rng.random()))], np.arange(GAMES_PER_ARENA)
        numbers, seats = first_game + slots, rng.integers(game.players, size=len(slots))
        opponent = self.opponents[int(rng.integers(len(self.opponents)))]
        arena = Arena([game], [opponent, learner], len(slots), self.seed, keep_actions=True)
        arena.begin(slots, numbers, numbers, (np.arange(game.players) == seats[:, None]).astype(np.int64))
        arena.play(slots)
        variant = game.new_state(), game.rules, ONLY_VARIANT
        for slot, number, seat in zip(slots.tolist(), numbers.tolist(), seats.tolist(), strict=True):
            play_games(*variant, search, play, number, 0, arena.actions(slot), seat, *self._room())
        rewards = arena.rewards(slots)[:, : game.players]
        wins = shared_wins(rewards, arena.states["actor"] == CAPPED, np.zeros(rewards.shape, bool))
        return list(wins[slots, seats])

    def _room(self) -> tuple[Array, Array, Array]:
        """Give this thread's room for a game in play, its samples and their slots. Fresh memory would cost a tenth."""
        if not hasattr(self._of_thread, "room"):
            players, width = max(variant.players for variant in self.variants), features_of(self.variants[0]).width
            rows = np.empty((ROOM_FOR_SAMPLES * players, width), np.int32)
            self._of_thread.room = np.empty(2, self._openings.dtype), np.empty(ROOM_FOR_SAMPLES, SAMPLE), rows
        return self._of_thread.room
