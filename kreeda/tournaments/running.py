"""`tournament`: from a request to a ranking."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from agents.bots.submissions import Skipped
from agents.matches import Progress, worker_count
from agents.processes.launcher import shared_launcher
from agents.processes.pipes import Limits
from gamecore.errors import InputError, shorten
from gamecore.files import StrPath
from gamecore.game import Game, action_number, count_within
from gamecore.records import GameRecord
from gamecore.registry import game_class, make_game
from gamecore.streams import checked_seed
from kreeda.runner import Arrays, Chunk
from kreeda.tournaments.batches import BatchJob, judge_for, playing
from kreeda.tournaments.enrolment import admit, enrol, notes_on_changed_data
from kreeda.tournaments.entrants import read_candidates, with_distinct_labels
from kreeda.tournaments.ladder import Ladder
from kreeda.tournaments.manifest import Manifest, SkippedFile, game_of, read_manifest
from kreeda.tournaments.recovery import is_batch_file, recover
from kreeda.tournaments.settings import Settings, is_settings_file, read_settings
from kreeda.tournaments.standings import TournamentResult, standings

MAX_GAMES = 2_000_000  # the ratings are fitted in memory
MAX_REVIEW_GAMES = 1000
WATCH_SECONDS = 1.0
WATCH_SHARE = 0.05  # of the time, at most, goes on interim ratings

Watcher = Callable[[TournamentResult], None]
Value = TypeVar("Value")


def tournament(
    game: StrPath | Game,
    entrants: Iterable[Any] | Mapping[str, Any] = (),
    *,
    rules: StrPath | None = None,
    games: int | None = None,
    seed: int | None = None,
    out: StrPath | None = None,
    move_time: float | None = None,
    memory: int | None = None,
    drop: Iterable[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    watch: Watcher | None = None,
    review_games: int | None = None,
    **options: Any,
) -> TournamentResult:
    """Rank `entrants`: agents' names, folders of bots, bots' classes, or a mapping from labels to these.

    `game` may be a tournament's TOML file. With `out`, the tournament is a standing ladder that
    resumes, keeps its earlier entrants and plays only what is missing. What is left as None comes
    from the file, else from the ladder, else is 1,000 games, 2 s a move and 2,048 MB. Without a
    `seed`, built-in agents play seed 0, and a field with a user's bot plays deals that are drawn in secret.
    `watch` is given the standings from time to time. For the report, `planner` looks for mistakes
    in `review_games` games of each entrant; by default in up to 12.
    """
    settings, file, entrants = _with_file(game, entrants)
    out = _first(out, settings.out)
    options = settings.options | options
    given = game if isinstance(game, Game) else settings.game or os.fspath(game)
    seed = _first(seed, settings.seed)
    ladder = _ladder(out, given, _first(rules, settings.rules), options, seed)
    kept = ladder.manifest
    games = count_within("games", _first(games, settings.games, kept.games), MAX_GAMES)
    limits = Limits.checked(
        _first(move_time, settings.move_time, kept.move_time), _first(memory, settings.memory, kept.memory)
    )
    worker_count(workers)  # a mistake shows before any bot is loaded
    review_games = _first(review_games, settings.review_games, kept.review_games)
    if review_games is not None and action_number(review_games) not in range(MAX_REVIEW_GAMES + 1):
        raise InputError(f"review_games: should be from 0 to {MAX_REVIEW_GAMES:,}, not {shorten(review_games)}")
    home = str(Path(file or "").expanduser().parent)
    in_file, skipped_by_file = read_candidates(settings.entrants, ladder.game, home, whole_runs=True)
    named, skipped = read_candidates(entrants, ladder.game, whole_runs=True)
    candidates = with_distinct_labels(in_file + named)
    skipped = [one for one in skipped_by_file + skipped if not file or one.name != Path(file).name]
    drop = [drop] if isinstance(drop, str) else list(drop)
    dropped_files, drop = list(filter(is_batch_file, drop)), [one for one in drop if not is_batch_file(one)]

    with shared_launcher():
        admission = admit(ladder, candidates, skipped, drop, limits)
        with ladder.claimed():
            notes = admission.notes + recover(ladder, admission.admitted, dropped_files, workers, scheduler)
            for label in drop:
                ladder.retire(label)
            field = enrol(ladder, admission.admitted, notes)
            if ladder.has_games and limits != Limits(kept.move_time, kept.memory):
                notes.append(
                    f"The earlier games, and their forfeits, stand as played with {kept.move_time:g} s a move and"
                    f" {kept.memory:,} MB; for one limit throughout, use a new folder"
                )
            request: dict[str, Any] = {"games": games, "move_time": limits.move_time, "memory": limits.memory}
            request["review_games"] = None if review_games is None else action_number(review_games)
            job = BatchJob(ladder.game, field, limits, judge_for(ladder.game, field.values()))
            if seed is not None and job.has_bots and ladder.manifest.stage is None:
                request["seed_is_secret"] = True
            ladder.manifest = ladder.manifest.model_copy(update=request | {"skipped": _stored(admission.skipped)})
            stage, chunks = ladder.plan(job, games)
            if seed is not None and job.has_bots and chunks and not ladder.manifest.seed_is_secret:
                notes.append(f"Bots could know seed {seed}, so the new games have deals that were drawn in secret")
            try:
                with playing(job, chunks, workers, scheduler, ladder.batches.folder, stage.owner) as batches:
                    new_games = _collect(ladder, chunks, batches, progress, watch)
            finally:
                ladder.save()
            result = standings(ladder, new_games, notes + notes_on_changed_data(admission.admitted))
            if ladder.folder:
                from kreeda.tournaments.output import write_output  # loads pyarrow and matplotlib

                write_output(ladder, result, ladder.folder, review_games, workers)
    return result


def _stored(skipped: Iterable[Skipped]) -> list[SkippedFile]:
    return [SkippedFile(name=one.name, reason=one.reason) for one in skipped]


def game_record(out: StrPath, number: int, house_rules: StrPath | None = None) -> GameRecord:
    """Give the record of any game of the tournament in the folder `out`, which may need its `house_rules` file."""
    manifest = read_manifest(out)
    if manifest is None:
        raise InputError(f"{out}: holds no tournament")
    return Ladder(out, manifest, game_of(manifest, house_rules)).load().record(number)


def _first(*values: Value | None) -> Value | None:
    return next((value for value in values if value is not None), None)


def _with_file(game: StrPath | Game, entrants: Any) -> tuple[Settings, StrPath | None, Any]:
    """Find the TOML file, which stands in the game's place or among the entrants."""
    if not isinstance(game, Game) and is_settings_file(game):
        return read_settings(game, None), game, entrants
    if isinstance(entrants, Mapping):
        return Settings(), None, entrants
    listed = [entrants] if isinstance(entrants, str | os.PathLike) else list(entrants)
    files = list(filter(is_settings_file, listed))
    if len(files) > 1:
        raise InputError(f"a tournament has one TOML file, not {len(files)}")
    if not files:
        return Settings(), None, listed
    name = game.name if isinstance(game, Game) else os.fspath(game)
    return read_settings(files[0], name), files[0], [one for one in listed if one is not files[0]]


def _ladder(
    out: StrPath | None, game: str | Game, rules: StrPath | None, options: dict[str, Any], seed: int | None
) -> Ladder:
    """Open the ladder in `out`, whose rules and seed must stay as they are, or describe a new one."""
    kept = read_manifest(out)
    if kept is None and out is not None and any(Path(out, "batches").expanduser().glob("deal-*.npz")):
        raise InputError(f"{Path(out, 'ladder.json')}: is missing; restore it, or choose a new folder")
    if kept is None:
        played = make_game(game, rules, **options)
        seed = checked_seed(0 if seed is None else seed)
        manifest = Manifest(game=played.name, rules=played.rule_set, options=played.resolved_options(), seed=seed)
        return Ladder(out, manifest, played)
    name = game.name if isinstance(game, Game) else game_class(game).name
    if name != kept.game:
        raise InputError(f"{out}: holds a tournament of {kept.game}; choose another folder")
    ours = game_of(kept, options.get("house_rules"))
    if ours.house_rules and rules is None:  # it goes on with the constants that it had
        options = {key: value for key, value in options.items() if key != "house_rules"}
    if rules is not None or isinstance(game, Game):
        asked = make_game(game, rules, **({} if isinstance(game, Game) else {"players": ours.players}) | options)
    else:
        asked = make_game(ours, **options)
    before = ours.resolved_options() | {"seed": kept.seed}
    now = asked.resolved_options() | {"seed": kept.seed if seed is None else checked_seed(seed)}
    if different := [key for key in now | before if now.get(key) != before.get(key)]:
        raise InputError(f"{out}: holds a tournament that differs in {', '.join(different)}; choose another folder")
    return Ladder(out, kept, ours)


def _collect(
    ladder: Ladder,
    chunks: Sequence[Chunk],
    batches: Iterable[tuple[Chunk, Arrays]],
    progress: Progress | None,
    watch: Watcher | None,
) -> int:
    total = sum(chunk.arguments[1].size for chunk in chunks)
    done, next_watch = 0, 0.0
    if progress and total:
        progress(0, total)
    for chunk, batch in batches:
        ladder.batches.add(chunk.arguments[0], batch)
        done += len(batch["numbers"])
        if progress:
            progress(done, total)
        if watch and done < total and (began := time.monotonic()) >= next_watch:
            watch(standings(ladder, done))
            next_watch = began + max(WATCH_SECONDS, (time.monotonic() - began) / WATCH_SHARE)
    return done
