"""Playing again the batches of a ladder whose files are missing or damaged."""

import os
from collections.abc import Sequence

from agents.entrants import Entrant
from agents.processes.pipes import Limits
from gamecore.errors import InputError
from kreeda.tournaments.ladder.batch_files import NAME, stage_of
from kreeda.tournaments.ladder.batches import BatchJob, judge_for, playing
from kreeda.tournaments.ladder.candidates import Admitted, try_to_admit
from kreeda.tournaments.ladder.state import Ladder


def is_batch_file(name: object) -> bool:
    return isinstance(name, str) and bool(NAME.fullmatch(os.path.basename(name)))


def recover(
    ladder: Ladder, admitted: Sequence[Admitted], dropped: Sequence[str], workers: int | None, scheduler: str | None
) -> list[str]:
    """Replay each lost batch but those whose files are `dropped`, or name the first that cannot be. Give notes."""
    batches, notes = ladder.batches, []
    lost = {batches.path(first).name: first for first in batches.lost}
    for name in map(os.path.basename, dropped):
        if name not in lost:
            raise InputError(f"{name}: only a batch that is missing or damaged can be dropped")
        batches.lost.pop(lost[name], None)
        notes.append(f"The ladder goes on without the games of {name}")
    for first, fault in sorted(batches.lost.items()):
        try:
            _replay(ladder, first, admitted, workers, scheduler)
        except _CannotReplayError as error:
            way_out = f"restore it, or go on without it with --drop {batches.path(first).name}"
            raise InputError(f"{fault}; its games cannot be played again, since {error}; {way_out}") from None
        notes.append(f"{fault}; its games were played again")
    return notes


class _CannotReplayError(Exception):
    pass


def _replay(
    ladder: Ladder, first: int, admitted: Sequence[Admitted], workers: int | None, scheduler: str | None
) -> None:
    stage = stage_of(ladder.manifest, first)
    if stage is None:
        raise _CannotReplayError("an earlier release did not note who played them")
    limits = Limits(ladder.manifest.move_time, ladder.manifest.memory)
    is_secret = ladder.dealer(first).secret is not None

    def job_of(members: Sequence[int]) -> BatchJob:
        entrants = {number: _as_it_was(ladder, number, admitted, limits) for number in members}
        return BatchJob(ladder.game, entrants, limits, judge_for(ladder.game, entrants.values()) if is_secret else None)

    tables = ladder.tables_of(stage)
    chunk = ladder.chunk(stage, tables, first, stage.batch_size or job_of(stage.field).batch_size(len(tables)))
    if not chunk.arguments[1].size:
        raise _CannotReplayError("ladder.json does not say who played them")
    job = job_of(sorted(set(chunk.arguments[1].ravel().tolist())))
    with playing(job, [chunk], workers, scheduler) as results:
        _, batch = next(results)
    if kept := ladder.batches.of_stage(stage):
        kept.save(chunk.name, batch)
    ladder.batches.add(first, batch)


def _as_it_was(ladder: Ladder, number: int, admitted: Sequence[Admitted], limits: Limits) -> Entrant:
    member = ladder.members[number]
    found: object = next((one for one in admitted if one.candidate.label == member.label), None)
    if member.name and not (isinstance(found, Admitted) and found.is_version(member)):
        found = try_to_admit(ladder.candidate(member), ladder.game, limits)
    if not isinstance(found, Admitted) or not found.is_version(member):
        raise _CannotReplayError(f"{member.label} has changed or gone")
    return found.entrant
