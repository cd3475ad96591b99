"""`train`: check the settings, run or resume the loop, then benchmark the policy."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from agents.editions import shipped_policies
from agents.matches import AgentResult, worker_count
from agents.names import policy_in, split_label
from agents.policy_files import policy_path, shapes_for
from agents.scripted import strongest_script, styles_of
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.files import StrPath, write_json
from gamecore.game import Game
from gamecore.schema import plain_name
from training.curves import draw_curve
from training.loop import Progress, TrainingLoop, opponents_of, starting_weights, teacher_of
from training.rollouts import require_choices
from training.run_folder import RunFolder
from training.settings import Settings
from training.settings_files import as_policy_name, read_settings

BENCHMARK_SEED = 1_000_002


@dataclass(frozen=True)
class TrainResult:
    """`benchmark` has the policy's win rate in one seat against copies of each opponent named."""

    game: str
    rules: str
    out: str
    agent: str  # the policy's name, for a match
    curve: str
    steps: int
    seconds: float
    par: float
    benchmark_games: int
    benchmark: list[AgentResult]
    seed: int
    options: dict[str, Any]
    version: str = __version__

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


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
    """Train a policy into the folder `out`, or with `resume` go on from its last checkpoint.

    A keyword is a training setting (`minutes`, `steps`, `seed`, `init`, `rules`, `players`, ...) or
    else an option of the game. Keywords outrank the TOML file `config`.
    """
    folder = RunFolder(out)
    threads = worker_count(workers)
    _require_device(device)
    given = _as_settings(game, settings)
    is_new = not (resume and (folder.settings_file.exists() or not (config or game)))
    if is_new:
        folder.require_unused()
        chosen = _checked(read_settings(config, given))
    else:
        _require_same_run(folder, config, given)
    with folder.locked(), _torch_threads(max(1, threads // 2)):
        if is_new:
            folder.create(chosen, chosen.games()[0])
        stored = folder.read_settings()
        loop = TrainingLoop(folder, stored, stored.games(), device, threads)
        loop.run(progress)
        return _benchmark(loop)


def _as_settings(game: str | Game | None, keywords: dict[str, Any]) -> dict[str, Any]:
    given = {key: value for key, value in keywords.items() if key in Settings.model_fields and value is not None}
    options = {key: value for key, value in keywords.items() if key not in Settings.model_fields}
    if isinstance(game, Game):
        if "rules" not in given:
            options = game.resolved_options() | options
            given["rules"] = game.rule_set
        game = game.name
    if options:
        given["options"] = given.get("options", {}) | options
    if isinstance(given.get("init"), os.PathLike):
        given["init"] = os.fspath(given["init"])
    return given if game is None else given | {"game": plain_name(game)}


def _checked(settings: Settings) -> Settings:
    """Find every fault before the folder is made."""
    games = settings.games()
    opponents_of(settings, games[0])
    teacher_of(settings, games[0])
    if not starting_weights(settings, games[0]):
        shapes_for(games[0], settings.widths, settings.site_width)
    require_choices(games)
    return settings.resolved()


def _require_same_run(folder: RunFolder, config: StrPath | None, given: dict[str, Any]) -> None:
    """The command that began a run may be repeated with --resume, but not changed."""
    stored = folder.read_settings()
    asked = read_settings(config, {"game": stored.game} | given)
    keys = asked.model_fields_set - {"rules", "players", "options"}
    if plain_name(asked.game) != plain_name(stored.game):
        keys = {"game"}
    elif asked.rules or asked.players or asked.options or asked.variants:
        asked, keys = asked.resolved(), keys | {"variants"}
    game = stored.games()[0]
    for key in sorted(keys):
        if _essence(asked, key, game) != _essence(stored, key, game):
            what = "rules" if key == "variants" else key
            raise InputError(f"{folder.path} was begun with other {what}; --resume goes on with the run's own settings")


def _essence(settings: Settings, key: str, game: Game) -> object:
    """A run has its own copy of each policy, so those are compared by their contents. What was
    shipped when the run began still counts as the shipped policy."""
    shipped = {file.read_bytes() for file in shipped_policies(game).values()}

    def agent(name: str) -> object:
        if not (policy := policy_in(name)):
            return plain_name(split_label(name)[1])
        content = policy_path(game, policy[1]).read_bytes()
        return policy[0], "shipped" if content in shipped else content

    match key:
        case "game":
            return plain_name(settings.game)
        case "init":
            return settings.init and agent(as_policy_name(settings.init))
        case "teacher":
            return settings.teacher and agent(settings.teacher)
        case "opponents":
            return [agent(name) for name in settings.opponents or [strongest_script(game)]]
    return getattr(settings, key)


def _require_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).cpu()
    except (AssertionError, ImportError, NotImplementedError, RuntimeError) as error:
        raise InputError(f"device {device!r} cannot be used: {str(error).splitlines()[0][:160]}") from None


@contextlib.contextmanager
def _torch_threads(threads: int) -> Iterator[None]:
    """Leave torch's threads and random state as the caller had them."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # the gradients of unlikely actions are tiny, and slow to compute with
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(before)
        torch.set_flush_denormal(False)


def _benchmark(loop: TrainingLoop) -> TrainResult:
    folder, settings, game = loop.folder, loop.settings, loop.game
    names = dict.fromkeys([*styles_of(game), *settings.opponents])
    results = [replace(loop.play(name, settings.benchmark_games, BENCHMARK_SEED), name=name) for name in names]
    yardstick = _short_name(settings.opponents) if settings.opponents else strongest_script(game)
    title = f"{game.name}, {game.rule_set} rules: one seat against {game.players - 1} × {yardstick}"
    draw_curve(folder.curve_file, loop.rows, f"{title}, {settings.curve_games:,} games a point", 1 / game.players)
    result = TrainResult(
        game=game.name,
        rules=game.rule_set,
        out=str(folder.path),
        agent=f"ppo:{folder.path}",
        curve=str(folder.curve_file),
        steps=loop.counters.steps,
        seconds=loop.counters.seconds,
        par=1 / game.players,
        benchmark_games=-(-settings.benchmark_games // game.players) * game.players,
        benchmark=results,
        seed=settings.seed,
        options=game.resolved_options(),
    )
    write_json(folder.benchmark_file, result.to_json())
    return result


def _short_name(opponents: Sequence[str]) -> str:
    return "a frozen policy" if Path(opponents[0]).suffix == ".safetensors" else opponents[0]
