"""Fitting trained agents to a variant, once for each folder, and whether the planner's fit has levelled off."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from agents.entrants import Entrant
from agents.planner import Planner
from agents.planner.weights import read_planner
from agents.stats.estimate import Estimate
from agents.weights.files import WEIGHTS_FILE, Weights, digest_of
from gamecore.game import Game
from gamecore.namesakes import share_name
from gamecore.storage.checksums import DamagedFile
from kreeda.store.folders import RunFolder

PLANNER, POLICY = "planner", "ppo"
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
        """Say why the planner may not have levelled off, or nothing if it has."""
        new = " and ".join(self.untrained_for)
        if not self.games:
            return f"the planner was not fitted, and was never trained for the change in {new}" if new else ""
        if self.plays_untrained:
            return f"fitting made the planner worse, so it played without having learnt the change in {new}"
        if new and self.games < FEWEST_TRAINING_GAMES:
            return f"the planner had only {self.games:,} games to learn the change in {new}, {MORE_TIME}"
        low, high = self.last_gain.interval() if self.last_gain else (0, 1)
        if self.last_gain and high < 0 and not self.kept_start:
            return f"the planner's last stage of fitting lost {-100 * self.last_gain.value:.1f} points, {MORE_TIME}"
        if high < LEVELLED_OFF * self.par:
            return ""
        if self.last_gain and low > 0:
            gain = f"{100 * self.last_gain.value:.1f} points"
            return f"the planner has not levelled off: its last stage of fitting gained {gain}, {MORE_TIME}"
        return f"the games were too few to show that the planner has levelled off, {MORE_TIME}"


@dataclass(frozen=True)
class Fitter:
    """Trains into `folder`. Weights that have played are never trained again, since the clock would change them."""

    folder: Path
    journal: RunFolder
    seed: int
    workers: int | None

    def planner(self, name: str, games: Sequence[Game], start: Weights | None, seconds: float) -> Weights:
        path = self.folder / f"{name}.safetensors"
        if not self._is_done(path):
            share_name("training")
            from training.planner import adapt  # few studies train

            adapt(games[0], games=1, init=start, threads=self.workers)  # compiles, before the clock starts
            adapt(games, seconds, init=start, seed=self.seed, threads=self.workers, out=path)
            self._note(path)
        return read_planner(games[0], path)

    def policy(self, name: str, game: Game, start: str | None, minutes: float) -> Path:
        run = self.folder / name
        path = run / WEIGHTS_FILE
        if not self._is_done(path):
            share_name("training")
            from training.trainer import train

            settings: dict[str, Any] = {"minutes": minutes, "init": start, "curve_games": 0, "benchmark_games": 0}
            train(game, out=run, resume=True, seed=self.seed, workers=self.workers, **settings)
            self._note(path)
        return run

    def reseeded(self, stage: int) -> "Fitter":
        """A later stage must not train on the same deals."""
        return replace(self, seed=(self.seed + stage) % 2**63)

    def _is_done(self, path: Path) -> bool:
        digest = self.journal.noted(self._key(path))
        if digest and digest_of(path) != digest:
            raise DamagedFile(f"{path}: not the weights that this folder's games were played with")
        return bool(digest)

    def _note(self, path: Path) -> None:
        self.journal.note(self._key(path), digest_of(path))

    def _key(self, path: Path) -> str:
        return f"weights {path.relative_to(self.folder).as_posix()}"


def announce(text: str) -> None:
    print(f"{text} ...", file=sys.stderr)


def as_entrant(planner: Planner, label: str = PLANNER) -> Entrant:
    return Entrant(label, PLANNER, compiled=planner)
