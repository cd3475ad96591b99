"""A sweep's runs are ordinary ones, each in a folder of its own. One thread trains each, wherever that is."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agents.bots.batched import BatchedBot
from agents.play.runner import Chunk, Progress, Runner
from agents.policy.modules import CheckedModule, fingerprint_of_module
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
from training.run.settings import RunSettings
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
    """It always resumes, as a study does. Every setting is checked before any run is begun."""
    folder = RunFolder(out, KIND)
    seeds = count_within("seeds", folder.noted("seeds", SEEDS) if seeds is None else seeds, MAX_RUNS)
    varied = read_varied(vary)
    settings = [Setting(label, name, {}) for label, name in folder.manifest.get("settings", ())]
    if varied or not settings:
        settings = settings_of(varied, seeds)
    if scheduler is None:
        require_device(device)
    given = {key: value for key, value in keywords.items() if value is not None}
    names = list(varied) or folder.manifest.get("varied", [])
    if twice := set(names) & {*given, *given.get("options", ())}:
        raise InputError(f"{min(twice)}: is both set and varied")
    firsts = [_first_request(game, Path(out), config, setting, given) for setting in settings]
    requests = [[first, *(_later_request(first, later) for later in range(1, seeds))] for first in firsts]
    networks = list(map(_network_of, firsts))
    identity = {"version": __version__, "varied": names, "settings": [one[:2] for one in settings], "network": networks}
    with Runner(workers=workers, scheduler=scheduler, processes=True) as runner, folder.claimed(identity):
        folder.note("seeds", seeds)
        if any(first.extension for first in firsts):
            folder.note("was extended", True)
        failures = _train_all(requests, runner, device, progress)
        runs, failed = {}, {}
        for setting, own in zip(settings, requests, strict=True):
            if causes := [f"{one.folder.path}: {failures[one.folder]}" for one in own if one.folder in failures]:
                failed[setting.label] = causes  # without them, its figures would flatter it
            else:
                runs[setting.label] = list(map(_run_of, own))
        if not runs:
            raise InputError(next(iter(failed.values()))[0])
        sweep = Sweep(runs, Path(out).expanduser(), failed, folder.noted("was extended", False))
        store_json(sweep.out / RESULTS_FILE, sweep.to_json())
        sweep.page().save(sweep.report)
        list_checksums(sweep.out, [REPORT_FILE])
    return sweep


def _first_request(
    game: str | Game | None, out: Path, config: StrPath | None, setting: Setting, given: dict[str, Any]
) -> Request:
    home = out / setting.folder / "run1"
    is_spelt_out = bool(game or config) and (bool(setting.changes) or setting.label == UNVARIED)
    require(is_spelt_out or home.is_dir(), f"{home}: is missing; give the command that the sweep began with")
    first = checked_request(game, home, config, True, given | setting.changes)
    require(
        _settings_of(first).benchmark_games > 0,
        "benchmark_games: a sweep compares its runs on them, so it needs 1 or more",
    )
    return first


def _later_request(first: Request, later: int) -> Request:
    """It has the first run's settings, even those left unsaid this time, and its seed counts on from that one's."""
    settings, folder = _settings_of(first), TrainingFolder(first.folder.path.with_name(f"run{1 + later}"))
    if not (folder.settings_file.exists() or folder.has_results()):
        folder.require_unused()
        return Request(folder, first.objects, settings.model_copy(update={"seed": settings.seed + later}), {})
    longer = settings.model_dump(include={settings.unit, "keep_every"}, exclude_none=True)
    return Request(folder, first.objects, None, longer if folder.read_settings().length < settings.length else {})


def _settings_of(request: Request) -> RunSettings:
    return request.new or request.folder.read_settings().model_copy(update=request.extension)


def _network_of(request: Request) -> str | None:
    """A run keeps only the name of a user's network, and all seeds must have had the same one."""
    setup = set_up(_settings_of(request), request.objects)
    return setup.network and fingerprint_of_module(CheckedModule(setup.games[0], setup.network))


def _train_all(
    requests: Sequence[Sequence[Request]], runner: Runner, device: str, progress: Progress | None
) -> dict[TrainingFolder, str]:
    """Train each setting's first seed, then its second, and so on. Give the cause for each run that fails."""
    every = [one for row in zip(*requests, strict=True) for one in row]
    for request in every:
        with locked(request.folder.path):
            request.store()
    waiting = {one.folder.path.absolute(): one for one in every if not _is_finished(one.folder)}
    objects = {own[0].folder.path.absolute().parent: _portable_objects(own[0]) for own in requests}
    chunks = (Chunk(str(path), (path, _files_in(path) if runner.is_cluster else None)) for path in waiting)
    done, failures = len(every) - len(waiting), {}
    if progress:
        progress(done, len(every))
    for chunk, (files, failure) in runner.run(_Training(objects, device), chunks):
        folder = waiting[chunk.arguments[0]].folder
        for name in sorted(files, key=folder.benchmark_file.name.__eq__):  # that one marks a run as finished
            write_atomically(folder.path / name, files[name])
        if failure:
            failures[folder] = failure
        if progress:
            progress(done := done + 1, len(every))
    return failures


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
    spec = None if names_an_object(name) else AgentSpec.parse(name)
    identity = spec.with_weights(digest_of(spec.weights)) if spec and spec.weights else name
    # On a cluster, the run's own copy of an opponent had another path.
    played = against.get(name) or result.benchmark[len(styles_of(game))]
    yardstick = replace(played, name=yardstick_label(name)), identity
    return Run(here, checkpoint.rows if checkpoint else [], *yardstick, against[strongest_script(game)])


def _files_in(folder: Path) -> Files:
    files = [file for file in folder.rglob("[!.]*") if file.is_file()]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


@dataclass(frozen=True)
class _Training:
    """The runner's job. A cluster's worker may not share our disk, so it gets the run's files, and gives them back."""

    objects: Mapping[Path, Objects]  # by each setting's folder
    device: str

    def __call__(self, path: Path, files: Files | None) -> tuple[Files, str]:
        share_name("training")
        if files is None:
            with locked(path):
                return {}, self._train(path, self.objects[path.parent])
        require_device(self.device)
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in files.items():
                write_atomically(Path(scratch, name), content)
            failure = self._train(Path(scratch), self.objects[path.parent])
            return _files_in(Path(scratch)), failure

    def _train(self, path: Path, objects: Objects) -> str:
        """A run that diverges must not cost the others their report."""
        try:
            run_stored(TrainingFolder(path), objects, 1, self.device)
        except InputError as error:
            return str(error)
        return ""
