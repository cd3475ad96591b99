"""`train`: check the settings, run or resume the loop, then benchmark the agent."""

import contextlib
import math
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch

from agents.play.matches import AgentResult
from agents.play.workers import worker_count
from agents.scripted import styles_of
from agents.stats.wording import rules_played
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.storage.checksums import check_toml, list_checksums, store_json
from gamecore.storage.files import StrPath
from gamecore.storage.locks import locked
from gamecore.view import CompiledAgent
from training.run.curves import draw_curve
from training.run.folder import TrainingFolder
from training.run.lineup import Objects, agent_name, name_objects, opponent_names, set_up, yardstick_label
from training.run.loop import Progress, TrainingLoop, log
from training.run.method import learner_class
from training.run.resuming import extend, extension_asked
from training.run.settings import RunSettings
from training.run.settings_files import read_settings

BENCHMARK_SEED = 1_000_002

_torch_lock = threading.RLock()


@dataclass(frozen=True)
class TrainResult:
    """`benchmark` has the agent's win rate in one seat against copies of each opponent named.

    `start` has the same for the weights that the run began from, if it was given any.
    """

    game: str
    rules: str
    out: str
    agent: str  # its name, for a match
    curve: str  # empty if the run measured none
    steps: int
    seconds: float
    par: float
    benchmark_games: int
    benchmark: list[AgentResult]
    seed: int
    options: dict[str, Any]
    version: str = __version__
    method: str = "ppo"
    start: list[AgentResult] = field(default_factory=list)
    weaker_against: list[str] = field(default_factory=list)  # opponents, beyond what chance explains

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        played = {key: [AgentResult(**one) for one in data.get(key, ())] for key in ("benchmark", "start")}
        return cls(**{**data, **played})


def train(
    game: str | Game | None = None,
    *,
    out: StrPath,
    config: StrPath | None = None,
    resume: bool = False,
    workers: int | None = None,
    device: str = "cpu",
    progress: Progress | None = None,
    **settings: Any,
) -> TrainResult:
    """Train an agent into the folder `out`. With `resume`, go on from its last checkpoint, and for
    longer than was first asked if more `minutes` or `steps` are given.

    A keyword is a training setting (`method`, `minutes`, `steps`, `seed`, `init`, `network`, `rules`, ...)
    or else an option of the game. Keywords outrank the TOML file `config`.
    """
    threads = worker_count(workers)
    require_device(device)
    request = checked_request(game, out, config, resume, settings)
    with locked(request.folder.path):
        request.store()
        return run_stored(request.folder, request.objects, threads, device, progress)


class Request(NamedTuple):
    """A run that was asked for and found sound. Nothing is written yet."""

    folder: TrainingFolder
    objects: Objects
    new: RunSettings | None
    extension: dict[str, float]  # of a stored run

    def store(self) -> None:
        if self.new:
            self.folder.create(self.new.resolved(), self.new.games()[0])
        elif self.extension:
            self.folder.read_checkpoint()  # a run that cannot go on keeps its settings
            extend(self.folder, self.extension)


def checked_request(
    game: str | Game | None, out: StrPath, config: StrPath | None, resume: bool, settings: Mapping[str, Any]
) -> Request:
    folder, (given, objects) = TrainingFolder(out), name_objects(settings)
    given = given if game is None else given | {"game": game}
    if isinstance(given.get("init"), os.PathLike):
        given["init"] = os.path.join(os.curdir, given["init"])  # a path, even if it is called "planner"
    if config and Path(config).expanduser().is_file():
        check_toml(config, editable=True)
    if resume and (folder.settings_file.exists() or folder.has_results() or not (config or game)):
        return Request(folder, objects, None, extension_asked(folder, config, given))
    folder.require_unused()
    chosen = read_settings(config, given)
    check_setup(chosen, objects)
    return Request(folder, objects, chosen, {})


def run_stored(
    folder: TrainingFolder, objects: Objects, threads: int, device: str, progress: Progress | None = None
) -> TrainResult:
    """Take the run in a folder, which the caller has locked, to its end."""
    with _torch_to_itself(max(1, threads // 2)):
        stored = folder.read_settings()
        loop = TrainingLoop(folder, stored, set_up(stored, objects)._replace(threads=threads, device=device))
        loop.run(progress)
        return _report(loop, agent_name(stored, objects, folder.path), is_watched=progress is not None)


def check_setup(settings: RunSettings, objects: Objects) -> None:
    learner_class(settings.method).check(settings, set_up(settings, objects))


def require_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).cpu()
    except (AssertionError, ImportError, NotImplementedError, RuntimeError) as error:
        raise InputError(f"device {device!r} cannot be used: {str(error).splitlines()[0][:160]}") from None


@contextlib.contextmanager
def _torch_to_itself(threads: int) -> Iterator[None]:
    """Torch's threads and random state belong to the whole process, so runs take turns, and leave them as they were."""
    with _torch_lock, torch.random.fork_rng(devices=[]):
        before = torch.get_num_threads()
        torch.set_num_threads(threads)
        torch.set_flush_denormal(True)  # the gradients of unlikely actions are tiny, and slow to compute with
        try:
            yield
        finally:
            torch.set_num_threads(before)
            torch.set_flush_denormal(False)


def _report(loop: TrainingLoop, agent: str, is_watched: bool) -> TrainResult:
    """Play the closing benchmark and draw the curve."""
    folder, settings, game = loop.folder, loop.settings, loop.game
    opponents: dict[str, object] = {name: name for name in styles_of(game)}
    opponents |= zip(opponent_names(settings, game), loop.setup.opponents, strict=True)

    def measure(player: CompiledAgent, weights: str) -> list[AgentResult]:
        if is_watched:
            games = f"{settings.benchmark_games:,} games against each of {len(opponents)} opponents"
            print(f"Measuring the {weights} weights, in {games} ...", file=sys.stderr)
        return [
            replace(loop.play(player, opponent, settings.benchmark_games, BENCHMARK_SEED), name=name)
            for name, opponent in opponents.items()
        ]

    benchmark = measure(loop.learner.agent(), "new") if settings.benchmark_games else []
    start = measure(loop.starting_agent(), "starting") if benchmark and settings.init else []
    weaker_against = [end.name for began, end in zip(start, benchmark, strict=False) if _has_fallen(began, end)]
    if weaker_against:
        log.warning(
            "kreeda: %s ended weaker than it began, against %s. Its starting weights are %s",
            folder.path,
            " and ".join(weaker_against),
            settings.init,
        )
    if settings.curve_games:
        draw_curve(folder.curve_file, loop.rows, _curve_title(settings, game), 1 / game.players)
    result = TrainResult(
        game=game.name,
        rules=game.rule_set,
        out=str(folder.path),
        agent=agent,
        curve=str(folder.curve_file) if settings.curve_games else "",
        steps=loop.counters.steps,
        seconds=loop.counters.seconds,
        par=1 / game.players,
        benchmark_games=-(-settings.benchmark_games // game.players) * game.players,
        benchmark=benchmark,
        seed=settings.seed,
        options=game.resolved_options(),
        method=settings.method,
        start=start,
        weaker_against=weaker_against,
    )
    store_json(folder.benchmark_file, result.to_json())
    list_checksums(folder.path, [file.name for file in (folder.progress_file, folder.curve_file) if file.exists()])
    return result


def _has_fallen(start: AgentResult, end: AgentResult) -> bool:
    """Newcombe's interval for the difference lies below 0."""
    return start.win_rate - end.win_rate > math.hypot(start.win_rate - start.low, end.high - end.win_rate)


def _curve_title(settings: RunSettings, game: Game) -> str:
    table = f"one seat against {game.players - 1} × {yardstick_label(opponent_names(settings, game)[0])}"
    rules = rules_played(game.name, game.rule_set, game.resolved_options())
    return f"{settings.method} in {game.name}, {rules}\n{table}, {settings.curve_games:,} games a point"
