"""A sweep's runs are ordinary ones, each in a folder of its own. One thread trains each, wherever that is."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agents.bots.batched import BatchedBot
from agents.play.runner import Chunk, Progress, Runner
from agents.scripted import strongest_script, styles_of
from agents.spec import AgentSpec
from agents.weights.files import digest_of
from gamecore import __version__
from gamecore.errors import InputError, require
from gamecore.game import Game, count_within
from gamecore.namesakes import share_name
from gamecore.storage.checksums import DamagedFile, list_checksums, load_json, store_json
from gamecore.storage.files import StrPath, write_atomically
from gamecore.storage.locks import locked
from kreeda.store.folders import RunFolder
from kreeda.sweeps.planning import KIND, MAX_RUNS, SEEDS, UNVARIED, Setting, read_varied, settings_of
from kreeda.sweeps.results import REPORT_FILE, RESULTS_FILE, Run, Sweep
from training.run.folder import TrainingFolder
from training.run.lineup import NETWORK, Objects, agent_name, names_an_object, opponent_names, set_up, yardstick_label
from training.trainer import Request, TrainResult, checked_request, require_device, run_stored

Files = dict[str, bytes]  # of a run's folder, by their paths in it


def run_sweep(
    game: str | Game | None,
    out: StrPath,
    seeds: int | None,
    vary: object,
    scheduler: str | None,
    *,
    config: StrPath | None = None,
    resume: bool = True,
    workers: int | None = None,
    device: str = "cpu",
    progress: Progress | None = None,
    **keywords: Any,
) -> Sweep:
    """It always resumes, as a study does. Every run is checked before any is begun."""
    folder = RunFolder(out, KIND)
    seeds = count_within("seeds", folder.noted("seeds", SEEDS) if seeds is None else seeds, MAX_RUNS)
    settings = [Setting(label, name, {}) for label, name in folder.manifest.get("settings", ())]
    if vary or not settings:
        settings = settings_of(read_varied(vary), seeds)
    if scheduler is None:
        require_device(device)
    requests = [_requests(game, Path(out), config, setting, seeds, keywords) for setting in settings]
    identity = {"version": __version__, "settings": [one[:2] for one in settings]}
    with Runner(workers=workers, scheduler=scheduler, processes=True) as runner, folder.claimed(identity):
        folder.note("seeds", seeds)
        _train_all([one for row in zip(*requests, strict=True) for one in row], runner, device, progress)
        runs = {setting.label: list(map(_run_of, own)) for setting, own in zip(settings, requests, strict=True)}
        sweep = Sweep(runs, Path(out).expanduser())
        store_json(sweep.out / RESULTS_FILE, sweep.to_json())
        sweep.page().save(sweep.report)
        list_checksums(sweep.out, [REPORT_FILE])
    return sweep


def _requests(
    game: str | Game | None, out: Path, config: StrPath | None, setting: Setting, seeds: int, keywords: dict[str, Any]
) -> list[Request]:
    """The seeds count on from the first run's."""
    given = {key: value for key, value in keywords.items() if value is not None}
    if twice := setting.changes.keys() & (given.keys() | given.get("options", {}).keys()):
        raise InputError(f"{min(twice)}: is both set and varied")

    is_spelt_out = bool(setting.changes) or setting.label == UNVARIED

    def request(number: int, **seed: int) -> Request:
        home = out / setting.folder / f"run{number}"
        is_known = TrainingFolder(home).settings_file.exists() or (bool(game or config) and is_spelt_out)
        require(is_known, f"{out}: to add runs, give the game and the settings that the sweep began with")
        return checked_request(game, home, config, True, given | setting.changes | seed)

    first = request(1)
    settings = first.new or first.folder.read_settings()
    require(settings.benchmark_games > 0, "benchmark_games: a sweep compares its runs on them, so it needs at least 1")
    if "options" in given:  # where `--set seed=...` puts it
        given["options"] = {key: value for key, value in given["options"].items() if key != "seed"}
    return [first, *(request(1 + later, seed=settings.seed + later) for later in range(1, seeds))]


def _train_all(requests: Sequence[Request], runner: Runner, device: str, progress: Progress | None) -> None:
    for request in requests:
        with locked(request.folder.path):
            request.store()
    waiting = {one.folder.path.absolute(): one for one in requests if not _is_finished(one.folder)}
    job = _Training({path: _portable_objects(one) for path, one in waiting.items()}, device)
    chunks = (Chunk(str(path), (path, _files_in(path) if runner.is_cluster else None)) for path in waiting)
    done = len(requests) - len(waiting)
    if progress:
        progress(done, len(requests))
    for chunk, files in runner.run(job, chunks):
        request = waiting[chunk.arguments[0]]
        last = request.folder.benchmark_file.name  # which marks a run as finished
        for name in sorted(files, key=lambda name: name == last):
            write_atomically(request.folder.path / name, files[name])
        if progress:
            progress(done := done + 1, len(requests))


def _portable_objects(request: Request) -> Objects:
    """Load the user's network and bots here, so that they travel with their files."""
    settings = request.folder.read_settings()
    setup = set_up(settings, request.objects)
    names = *opponent_names(settings, setup.games[0]), settings.teacher
    named = zip(names, (*setup.opponents, setup.teacher), strict=True)
    bots = {str(name): one for name, one in named if isinstance(one, BatchedBot)}
    return {**request.objects, **bots, NETWORK: setup.network}


def _is_finished(folder: TrainingFolder) -> bool:
    try:
        result, settings = load_json(folder.benchmark_file), folder.read_settings()
    except DamagedFile:
        return False
    return bool((result["steps"] if settings.steps else result["seconds"] / 60) >= settings.length)


def _run_of(request: Request) -> Run:
    """A worker knew the folder by another path, so its result is stored again under ours."""
    folder, settings = request.folder, request.folder.read_settings()
    result = TrainResult.from_json(load_json(folder.benchmark_file))
    curve = str(folder.curve_file) if result.curve else ""
    here = replace(result, out=str(folder.path), agent=agent_name(settings, request.objects, folder.path), curve=curve)
    if here != result:
        store_json(folder.benchmark_file, here.to_json())
    game, checkpoint = settings.games()[0], folder.read_checkpoint()
    against = {one.name: one for one in result.benchmark}
    name = opponent_names(settings, game)[0]
    weights = None if names_an_object(name) else AgentSpec.parse(name).weights
    # On a cluster, the run's own copy of an opponent had another path.
    played = against.get(name) or result.benchmark[len(styles_of(game))]
    yardstick = replace(played, name=yardstick_label(name)), digest_of(weights) if weights else ""
    return Run(here, checkpoint.rows if checkpoint else [], *yardstick, against[strongest_script(game)])


def _files_in(folder: Path) -> Files:
    files = [file for file in folder.rglob("[!.]*") if file.is_file()]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


@dataclass(frozen=True)
class _Training:
    """The runner's job. A cluster's worker may not share our disk, so it gets the run's files, and gives them back."""

    objects: Mapping[Path, Objects]
    device: str

    def __call__(self, path: Path, files: Files | None) -> Files:
        share_name("training")
        if files is None:
            with locked(path):
                run_stored(TrainingFolder(path), self.objects[path], 1, self.device)
            return {}
        require_device(self.device)
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in files.items():
                write_atomically(Path(scratch, name), content)
            run_stored(TrainingFolder(scratch), self.objects[path], 1, self.device)
            return _files_in(Path(scratch))
