"""`tournament`: from a request to a ranking."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from agents.bots.submissions import Skipped
from agents.play.runner import Chunk, Progress
from agents.play.workers import worker_count
from agents.processes.launcher import shared_launcher
from agents.processes.pipes import Limits
from gamecore.errors import InputError, shorten
from gamecore.game import Game, count_within
from gamecore.records import GameRecord
from gamecore.registry import game_class, make_game
from gamecore.storage.checksums import Arrays
from gamecore.storage.files import StrPath
from gamecore.streams import checked_seed
from kreeda.tournaments.ladder.batches import BatchJob, judge_for, playing
from kreeda.tournaments.ladder.candidates import read_candidates, with_distinct_labels
from kreeda.tournaments.ladder.enrolment import admit, check_data, enrol
from kreeda.tournaments.ladder.manifest import Manifest, SkippedFile, game_of, read_manifest
from kreeda.tournaments.ladder.recovery import is_batch_file, recover
from kreeda.tournaments.ladder.state import Ladder
from kreeda.tournaments.ratings.standings import TournamentResult, standings
from kreeda.tournaments.settings import read_settings

MAX_GAMES = 2_000_000  # the ratings are fitted in memory
MAX_REVIEW_GAMES = 1000
KEPT_SETTINGS = {"games", "move_time", "memory", "review_games"}
WATCH_SECONDS = 1.0
WATCH_SHARE = 0.05  # of the time, at most, goes on interim ratings

Watcher = Callable[[TournamentResult], None]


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
    given = {"rules": rules, "games": games, "seed": seed, "out": out, "move_time": move_time, "memory": memory}
    settings, file, entrants = read_settings(game, entrants, given | {"review_games": review_games, "options": options})
    seed = settings.seed
    ladder = _ladder(settings.out, settings.game, settings.rules, settings.options, seed)
    kept = ladder.manifest
    asked = kept.model_dump(include=KEPT_SETTINGS) | settings.model_dump(include=KEPT_SETTINGS, exclude_none=True)
    games, review_games = count_within("games", asked["games"], MAX_GAMES), asked["review_games"]
    limits = Limits.checked(asked["move_time"], asked["memory"])
    worker_count(workers)  # a mistake shows before any bot is loaded
    if review_games is not None and review_games not in range(MAX_REVIEW_GAMES + 1):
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
            job = BatchJob(ladder.game, field, limits, judge_for(ladder.game, field.values()))
            if seed is not None and job.has_bots and ladder.manifest.stage is None:
                asked["seed_is_secret"] = True
            ladder.manifest = ladder.manifest.model_copy(update=asked | {"skipped": _stored(admission.skipped)})
            stage, chunks = ladder.plan(job, games)
            if seed is not None and job.has_bots and chunks and not ladder.manifest.seed_is_secret:
                notes.append(f"Bots could know seed {seed}, so the new games have deals that were drawn in secret")
            try:
                with playing(job, chunks, workers, scheduler, ladder.batches.of_stage(stage)) as batches:
                    new_games = _collect(ladder, chunks, batches, progress, watch)
            finally:
                notes += check_data(ladder, field)
                ladder.save()
            result = standings(ladder, new_games, notes)
            if ladder.folder:
                from kreeda.tournaments.report.output import write_output  # loads pyarrow and matplotlib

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
        ladder.add(chunk.arguments[0], batch)
        done += len(batch["numbers"])
        if progress:
            progress(done, total)
        if watch and done < total and (began := time.monotonic()) >= next_watch:
            watch(standings(ladder, done))
            next_watch = began + max(WATCH_SECONDS, (time.monotonic() - began) / WATCH_SHARE)
    return done
