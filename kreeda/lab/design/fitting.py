"""Fitting trained agents to a variant, once for each folder, and whether the planner's fit has levelled off."""

import math
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from agents.planner.weights import METHOD as PLANNER
from agents.planner.weights import for_boards_of
from agents.play.runner import Chunk, Runner
from agents.stats.estimate import Estimate
from agents.weights.files import WEIGHTS_FILE, Weights, digest_of, read_weights
from gamecore.game import Game
from gamecore.namesakes import share_name
from gamecore.storage.checksums import DamagedFile, store_tensors
from gamecore.storage.files import write_atomically
from kreeda.lab.design.settings import other_seed
from kreeda.store.folders import RunFolder

POLICY = "ppo"
LEVELLED_OFF = 0.16  # the largest gain that may remain unseen, as a part of a fair share: 4 points among four
FEWEST_TRAINING_GAMES = 2000  # on new rules; fewer may gain nothing only because they are few
MORE_TIME = "so give it more minutes, in a new folder"  # a folder keeps the weights that played its games


class Fit(NamedTuple):
    """How fitting the planner to one variant went. A gain is one seat's edge among copies of earlier weights."""

    par: float
    untrained_for: Sequence[str]  # the options whose values were new to it
    games: int = 0  # of self-play
    over_start: Estimate | None = None
    over_halfway: Estimate | None = None
    kept_start: bool = False  # fitting did not help, so the games were played with the weights as they were

    @property
    def last_gain(self) -> Estimate | None:
        return self.over_start if self.kept_start else self.over_halfway

    @property
    def plays_untrained(self) -> bool:
        return bool(self.untrained_for) and (self.kept_start or not self.games)

    def doubt(self) -> str:
        """Say why the planner may not have learnt the rules, or nothing if there is no sign of that."""
        new = " and ".join(self.untrained_for)
        if not self.games:
            return f"the planner was not fitted, and was never trained for the change in {new}" if new else ""
        if self.plays_untrained:
            return f"fitting made the planner worse, so it played without having learnt the change in {new}"
        if new and self.games < FEWEST_TRAINING_GAMES:
            return f"the planner had only {self.games:,} games to learn the change in {new}, {MORE_TIME}"
        if not self.last_gain:
            return ""
        low, high = self.last_gain.interval()
        if high < 0 and not self.kept_start:
            return f"the planner's last stage of fitting lost {-100 * self.last_gain.value:.1f} points, {MORE_TIME}"
        if low > 0 and high >= LEVELLED_OFF * self.par:
            gain = f"{100 * self.last_gain.value:.1f} points"
            return f"the planner has not levelled off: its last stage of fitting gained {gain}, {MORE_TIME}"
        return ""

    @property
    def has_levelled_off(self) -> bool:
        return bool(self.last_gain and not self.doubt() and self.last_gain.interval()[1] < LEVELLED_OFF * self.par)


class Request(NamedTuple):
    """One fit, on one or more variants. Without weights to `start` from, it starts from nothing."""

    name: str
    games: Sequence[Game]
    start: Weights | None
    method: str = PLANNER
    network: str = ""  # a user's, which the weights are for


@dataclass(frozen=True)
class Fitter:
    """Fits on the runner's workers, into `folder`. Weights that have played are never fitted again."""

    runner: Runner
    folder: Path
    journal: RunFolder
    seed: int

    def fit(self, requests: Sequence[Request], seconds: float | None, games: int | None = None) -> list[Weights]:
        """Fit for so many `seconds` in all, or else each for so many `games`, which gives the same weights anywhere."""
        if not requests:
            return []
        runner, cores = self.runner, self.runner.size
        if not runner.is_cluster and any(one.method == POLICY for one in requests):
            runner = Runner(workers=1)  # torch's threads and seed belong to the whole process
        at_once = min(len(requests), runner.size)
        each = seconds and seconds / math.ceil(len(requests) / at_once)
        job = _Fitting(requests, self.seed, each, games, 1 if runner.is_cluster else cores // at_once)
        missing = [Chunk(one.name, (number,)) for number, one in enumerate(requests) if not self._is_done(one)]
        for chunk, content in runner.run(job, missing):
            path = self._path(requests[chunk.arguments[0]])
            write_atomically(path, content)
            self.journal.note(self._key(path), digest_of(path))
        return [read_weights(one.games[0], one.method, self._path(one)) for one in requests]

    def _path(self, request: Request) -> Path:
        return self.folder / (
            f"{request.name}.safetensors" if request.method == PLANNER else f"{request.name}/{WEIGHTS_FILE}"
        )

    def _is_done(self, request: Request) -> bool:
        digest = self.journal.noted(self._key(path := self._path(request)))
        if digest and digest_of(path) != digest:
            raise DamagedFile(f"{path}: not the weights that this folder's games were played with")
        return bool(digest)

    def _key(self, path: Path) -> str:
        return f"weights {path.relative_to(self.folder).as_posix()}"


@dataclass(frozen=True)
class _Fitting:
    """The runner's job. It gives a weight file's content, since a worker may not share our disk."""

    requests: Sequence[Request]
    seed: int
    seconds: float | None
    games: int | None
    threads: int

    def __call__(self, number: int) -> bytes:
        share_name("training")
        request = self.requests[number]
        fit = self._planner if request.method == PLANNER else self._policy
        with tempfile.TemporaryDirectory() as scratch:
            fit(request, other_seed(self.seed, request.name), Path(scratch, "run"))
            return Path(scratch, "run", WEIGHTS_FILE).read_bytes()

    def _planner(self, request: Request, seed: int, out: Path) -> None:
        from training.planner import adapt  # few studies train

        start = request.start and for_boards_of(request.start, request.games)
        length: dict[str, Any] = {"seconds": self.seconds} if self.seconds else {"games": self.games or 1}
        adapt(request.games, **length, init=start, seed=seed, threads=self.threads, out=out)

    def _policy(self, request: Request, seed: int, out: Path) -> None:
        from training.trainer import train

        (game,), init = request.games, None
        if start := request.start:
            init = out.with_name(WEIGHTS_FILE)
            store_tensors(init, start.tensors, start.facts | {"trained_on": start.options_seen(game)})
        settings: dict[str, Any] = {"minutes": (self.seconds or 0) / 60, "curve_games": 0, "benchmark_games": 0}
        train(game, out=out, init=init, network=request.network or None, seed=seed, workers=self.threads, **settings)


def announce(text: str) -> None:
    print(f"{text} ...", file=sys.stderr)
