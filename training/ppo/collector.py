"""Collecting rollouts on several threads, while one of them fits the network to the rollout before."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from agents.bots.batched import BatchedBot
from agents.policy.agent import PolicyAgent
from agents.policy.modules import ModulePolicy
from agents.scripted import ScriptedAgent
from gamecore.game import Game
from gamecore.view import CompiledAgent
from training.ppo.rollouts import Rollout, TrainingGames
from training.ppo.timing import acting_seconds
from training.run.method import Row

PARTS_A_THREAD = 16  # small parts let the threads finish together


class Collector:
    """Each rollout is played by the weights as they were before the fitting that runs beside it. So the
    threads never wait for each other, and their number cannot change the games."""

    def __init__(self, games: TrainingGames, length: int, threads: int, teacher: CompiledAgent | None) -> None:
        self._games, self._league, self._length = games, games.league, length
        players = [agent for agent in self._league.agents if agent]
        # A user's bot holds the interpreter lock, and may draw on torch's random state.
        has_bot = any(isinstance(agent, BatchedBot) for agent in (*players, teacher))
        self._threads = 1 if has_bot else threads
        if has_bot or any(isinstance(agent, ModulePolicy) for agent in players):
            parts = 1  # torch rounds otherwise in a batch of another size
        elif all(isinstance(agent, PolicyAgent | ScriptedAgent) for agent in players):
            parts = PARTS_A_THREAD * threads
        else:
            parts = threads  # an agent that searches is asked from Python, best in large batches
        self._part_size = -(-games.size // parts)
        self._unfitted: Rollout | None = None

    def compile(self, variants: Sequence[Game]) -> Rollout:
        """Run each kernel once, before the clock starts, and give the rollout of one step that this made."""
        trial = TrainingGames(variants, self._league, size=1, seed=0)
        rollout = trial.begin_rollout(1)
        trial.play(rollout, slice(None))
        self._acting_seconds(rollout)
        return rollout

    def _acting_seconds(self, rollout: Rollout) -> float:
        if isinstance(policy := self._league.policy, PolicyAgent):
            return acting_seconds(rollout, policy.network)
        return self._games.seconds_in_module

    def fit_while_playing(self, fit: Callable[[Rollout], Row]) -> Row:
        """Fit to the last rollout and play the next. The row gains each job's share of the processor time."""
        last = self._unfitted or self._play_beside(dict)[0]
        rollout, row, playing, fitting = self._play_beside(lambda: fit(last))
        self._unfitted = rollout
        ended = rollout.steps[rollout.steps["ending"] != 0]
        self._league.record_results(ended["opponent"], ended["own_reward"])
        acting = min(playing, self._acting_seconds(rollout))
        shares = {"env": playing - acting, "acting": acting, "fitting": fitting}
        return row | {f"time/{name}_share": seconds / max(playing + fitting, 1e-9) for name, seconds in shares.items()}

    def _play_beside(self, work: Callable[[], Row]) -> tuple[Rollout, Row, float, float]:
        """Play a rollout, which this thread joins after its `work`. Give both results, and their processor times."""
        rollout, stop, size = self._games.begin_rollout(self._length), threading.Event(), self._part_size
        parts = iter([slice(first, first + size) for first in range(0, self._games.size, size)])

        def play() -> float:
            began = time.thread_time()
            for part in parts:
                self._games.play(rollout, part, stop.is_set)
            return time.thread_time() - began

        with ThreadPoolExecutor(self._threads) as pool:
            others = [pool.submit(play) for _ in range(self._threads - 1)]
            try:
                began = time.thread_time()
                row = work()
                working = time.thread_time() - began
                return rollout, row, play() + sum(other.result() for other in others), working
            finally:
                stop.set()  # for Ctrl-C
