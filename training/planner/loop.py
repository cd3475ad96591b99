"""The self-play loop: play games with a snapshot of the network while the last games are being fitted."""

import math
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from agents.planner.agent import Planner
from agents.planner.features import BoardKey, board_of, features_of
from agents.planner.layout import BOARD_TENSOR, RowLayout
from agents.planner.network import UNIT_SCALE, Network, aligned, pack_dense, whole
from agents.planner.weights import has_shipped_planner, read_planner
from agents.weights.files import WEIGHTS_FILE, Weights, write_weights
from gamecore.compiler import Array
from gamecore.compiling.threads import available_cores
from gamecore.errors import InputError
from gamecore.game import Game, join_records
from gamecore.storage.files import StrPath
from gamecore.view import CompiledAgent
from training.planner.experience import SAMPLES_PER_TASK, Collector, Experience
from training.planner.fitting import RUN, dense_tensors, fit, move_average, new_model, random_tensors
from training.planner.self_play_settings import SelfPlaySettings

NEW_LEARNING_RATE, ADAPTING_LEARNING_RATE = 0.002, 0.0005
WARM_UP = 4  # iterations
AVERAGED_SHARE, MOST_AVERAGED = 0.1, 200  # the weights that it hands out are the mean over its latest iterations
LEAST_BOARD_SHARE = 1 / 12  # of the games: a rarer board gets no rows, and teaches the general features to play alone
USUAL_SETTINGS = SelfPlaySettings()
STATE_PARTS = ("parameters", "momentum", "variance")
COUNTERS = ("iterations", "games", "decisions", "positions")


class SelfPlay:
    """Trains one network for all of `variants`, which are played as often as their `shares` say.

    With `opponents`, all but a share `self_play` of the games have the learner in one seat and one of them in the
    others. The weights depend on the seed and on each iteration's `progress`, never on `threads`.
    """

    def __init__(
        self,
        variants: Sequence[Game],
        *,
        seed: int = 0,
        threads: int = 1,
        init: Weights | Mapping[str, Array] | None = None,
        shares: Sequence[float] | None = None,
        opponents: Sequence[CompiledAgent] = (),
        self_play: float | None = None,
        settings: SelfPlaySettings = USUAL_SETTINGS,
    ) -> None:
        self.variants, self.seed, self.threads, self.settings = list(variants), seed, threads, settings
        self.iterations = self.games = self.decisions = self.positions = 0
        self._start = init if isinstance(init, Weights) else None
        self._learning_rate = settings.learning_rate or (ADAPTING_LEARNING_RATE if init else NEW_LEARNING_RATE)
        self._layout = RowLayout(features_of(variants[0]), common_boards(variants, shares))
        if any(features_of(variant).spans != self._layout.features.spans for variant in variants):
            raise InputError("one planner cannot learn variants whose observations differ in size")
        if isinstance(init, Weights) and not init.tensors:
            raise InputError("init: a copied planner keeps no weights to train from; read them from their file")
        tensors = (init.tensors if isinstance(init, Weights) else init) or random_tensors(seed)
        self._known_boards = {name: tensor for name, tensor in tensors.items() if BOARD_TENSOR.fullmatch(name)}
        self._model = new_model(self._layout, tensors)
        self._round_table()
        self._average = self._model.parameters.copy()
        self_play = (self_play or 0.0) if opponents else 1.0
        self._collector = Collector(self.variants, shares, list(opponents), self_play, seed, settings)
        self._tasks = -(-settings.samples_per_iteration // SAMPLES_PER_TASK)
        self._player = self._snapshot()  # the network that plays the games which the next iteration fits
        self._experience: list[Experience] = []
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="kreeda")
        self._fit([self._collector.collect(self._player, 0, least_samples=1)], learning_rate=0.0)  # compiles

    def iterate(self, progress: float) -> dict[str, float]:
        """Fit the last games while playing the next. `progress` goes from 0 to 1, and lowers the learning rate."""
        rate = self._learning_rate * min(1, (self.iterations + 1) / WARM_UP) * max(1 - progress, 0.05)
        played = self._experience or self._play_iteration(self.iterations)
        self._player = self._snapshot()
        fitting = self._pool.submit(self._fit, played, rate)
        self._experience = self._play_iteration(self.iterations + 1)
        loss = fitting.result()
        self.iterations += 1
        totals = {name: sum(one.totals[name] for one in played) for name in played[0].totals}
        self.games += int(totals["games"])
        self.decisions += int(totals["decisions"])
        self.positions += int(totals["positions"])
        means = {name: totals[name] / totals["games"] for name in ("capped", "rounds")}
        against, wins = totals.pop("games_against"), totals.pop("wins")
        return totals | means | {"loss": loss} | ({"win_rate": wins / against} if against else {})

    def tensors(self) -> dict[str, Array]:
        """The rows of boards that the run does not play stay as they were."""
        dense = {name: tensor.copy() for name, tensor in dense_tensors(self._average).items()}
        return self._known_boards | self._layout.tensors_of(self._average) | dense

    def agent(self, game: Game | None = None) -> Planner:
        return Planner(game or self.variants[0], self.tensors())

    def weights(self) -> Weights:
        return Weights(Path(WEIGHTS_FILE), self.tensors(), {}, "planner")

    def save(self, path: StrPath, **facts: Any) -> None:
        write_weights(path, "planner", self.tensors(), self.variants, self._start, **facts)

    def state(self) -> dict[str, Array]:
        """Give all that a run needs to go on exactly. Its unfitted games are not kept, but played again."""
        return {
            **{name: getattr(self._model, name).copy() for name in STATE_PARTS},
            "average": self._average.copy(),
            "player_table": self._player.table,
            "player_dense": self._player.dense.view(np.uint8),
            "counters": np.array([getattr(self, name) for name in COUNTERS]),
        }

    def restore(self, state: Mapping[str, Array]) -> None:
        expected = self.state()
        if len(state["player_table"]) == self._layout.features.rows:
            state = with_empty_boards(state, self._layout)
        if any(state[name].shape != tensor.shape for name, tensor in expected.items()):
            raise ValueError("the checkpoint is of a network with other features")
        for name in STATE_PARTS:
            getattr(self._model, name)[:] = state[name]
        self._round_table()
        self._average[:] = state["average"]
        self._player = self._snapshot()
        self._player.table[:], self._player.dense.view(np.uint8)[:] = state["player_table"], state["player_dense"]
        self.iterations, self.games, self.decisions, self.positions = state["counters"].tolist()
        self._experience = []

    def _round_table(self) -> None:
        self._model.table[:] = whole(self._model.parameters[: self._layout.rows], UNIT_SCALE)

    def _snapshot(self) -> Network:
        table = aligned(self._model.table.shape, np.int16)
        table[:] = self._model.table
        return Network(table, pack_dense(dense_tensors(self._model.parameters)), self._layout.boards)

    def _play_iteration(self, number: int) -> list[Experience]:
        tasks = range(number * self._tasks, (number + 1) * self._tasks)
        return list(self._pool.map(self._collector.collect, [self._player] * self._tasks, tasks))

    def _fit(self, played: Sequence[Experience], learning_rate: float) -> float:
        samples, rows = join_records([one.samples for one in played]), np.concatenate([one.rows for one in played])
        samples["first_row"] = np.cumsum(samples["players"]) - samples["players"]
        rng = np.random.default_rng([self.seed, self.iterations])
        runs = -(-len(samples) // RUN)
        count = math.ceil(self.settings.reuse * runs) if learning_rate else 0
        starts = np.concatenate([RUN * rng.permutation(runs) for _ in range(math.ceil(self.settings.reuse))])[:count]
        batches = max(1, round(count * RUN / self.settings.batch_size))
        loss = fit(self._model, samples, rows, starts, max(1, -(-count // batches)), learning_rate)
        averaged = min(1 + AVERAGED_SHARE * self.iterations, MOST_AVERAGED)
        move_average(self._average, self._model.parameters, 1 / averaged)
        return float(loss)


def common_boards(variants: Sequence[Game], shares: Sequence[float] | None) -> list[BoardKey]:
    played: dict[BoardKey | None, float] = defaultdict(float)
    for variant, share in zip(variants, shares or [1] * len(variants), strict=True):
        played[board_of(variant)] += share
    least = LEAST_BOARD_SHARE * sum(played.values())
    return sorted(board for board, share in played.items() if board and share >= least)


def with_empty_boards(state: Mapping[str, Array], layout: RowLayout) -> dict[str, Array]:
    """Make room for the boards' rows in a checkpoint that has none."""
    at = np.full(layout.rows - layout.features.rows, layout.features.rows)
    tables = (*STATE_PARTS, "average", "player_table")
    return {name: np.insert(tensor, at, 0, axis=0) if name in tables else tensor for name, tensor in state.items()}


def adapt(
    variants: Game | Sequence[Game],
    seconds: float | None = None,
    *,
    games: int | None = None,
    init: StrPath | Weights | None = "",
    seed: int = 0,
    threads: int | None = None,
    out: StrPath | None = None,
) -> Weights:
    """Fit weights for so many seconds, or games, with no run folder. An empty `init` names the shipped ones."""
    played = [variants] if isinstance(variants, Game) else list(variants)
    if (seconds is None) == (games is None):
        raise InputError("adapt needs either seconds or games")
    if init is not None and not isinstance(init, Weights):
        init = read_planner(played[0], init) if init or has_shipped_planner(played[0]) else None
    run = SelfPlay(played, seed=seed, threads=threads or available_cores(), init=init)
    began, progress = time.monotonic(), 0.0
    while progress < 1:
        run.iterate(progress)
        progress = (time.monotonic() - began if games is None else run.games) / max(games or seconds or 0, 1e-9)
    if out is None:
        return run.weights()
    path = Path(out) if Path(out).suffix == ".safetensors" else Path(out, WEIGHTS_FILE)
    path.parent.mkdir(parents=True, exist_ok=True)
    run.save(path, training={"games": run.games, "seed": seed})
    return read_planner(played[0], path)
