"""Who plays in this run of a ladder: those named now, and those of earlier runs that can still be loaded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agents.bots.submissions import Skipped
from agents.names import Entrant
from agents.processes.pipes import Limits
from gamecore.errors import InputError, unknown
from kreeda.jobs.fingerprints import fingerprint_of_data, stored_edition
from kreeda.tournaments.entrants import Admitted, Candidate, admit_or_skip, as_text, try_to_admit
from kreeda.tournaments.ladder import Ladder

MOST_LISTED = 5


@dataclass(frozen=True)
class Admission:
    admitted: list[Admitted]
    skipped: list[Skipped]
    notes: list[str]


def admit(
    ladder: Ladder, candidates: Sequence[Candidate], skipped: Sequence[Skipped], drop: Sequence[str], limits: Limits
) -> Admission:
    """Load those who are named, which must succeed, and then those of folders and earlier runs, which may sit out."""
    known = dict.fromkeys([*(one.label for one in candidates), *(member.label for member in ladder.members)])
    for label in drop:
        if label not in known:
            raise unknown("entrant", label, known)
    notes: list[str] = []
    wanted = [_in_its_edition(ladder, one, notes) for one in candidates if one.label not in drop]
    admitted, failed = admit_or_skip(wanted, ladder.game, limits)
    skipped = [*skipped, *failed]
    if not any(one.found_as for one in candidates):  # no folder was read, so what was left out then still is
        back = {member.label for member in ladder.members} | set(known)
        skipped = [Skipped(one.name, one.reason) for one in ladder.manifest.skipped if one.name not in back]
    named = {one.label for one in candidates} | set(drop)
    for member in ladder.members:
        if not member.retired and member.label not in named:
            candidate = _in_its_edition(ladder, ladder.candidate(member), notes)
            found = try_to_admit(candidate, ladder.game, limits) if member.name else "it was a Python object"
            if isinstance(found, Admitted):
                admitted.append(found)
            else:
                notes.append(f"{member.label} keeps its results but cannot play on: {found}")
                skipped.append(Skipped(member.label, as_text(f"keeps its results but cannot play on: {found}")))
    if len(admitted) < 2:
        left_out = (f"{one.name}: {one.reason}" for one in skipped[:MOST_LISTED])
        raise InputError(" | ".join(["a tournament needs two entrants or more", *left_out]))
    return Admission(admitted, sorted(skipped, key=lambda one: one.name.casefold()), notes)


def _in_its_edition(ladder: Ladder, candidate: Candidate, notes: list[str]) -> Candidate:
    """A name such as `ppo` passes on to better players. A ladder goes on with the one that it has rated."""
    members = [one for one in ladder.members if one.label == candidate.label and not one.retired]
    if not members or not isinstance(candidate.given, str):
        return candidate
    earlier = stored_edition(f"_={candidate.given}", ladder.game, [members[0].fingerprint])
    if earlier is None:
        return candidate
    if members[0].name != earlier.name:
        notes.append(
            f"{candidate.label} goes on as {earlier.name}, which it was when this ladder rated it;"
            f" to enter today's too, give it a label, as in new={candidate.given}"
        )
    return replace(candidate, given=earlier.name)


def enrol(ladder: Ladder, admitted: Sequence[Admitted], notes: list[str]) -> dict[int, Entrant]:
    """Give the field, by the members' numbers."""
    field = {}
    for one in admitted:
        number, replaced = ladder.enrol(one)
        field[number] = one.entrant
        if replaced:
            notes.append(f"{one.candidate.label} has changed: it is rated on this version's games only")
    return field


def notes_on_changed_data(admitted: Sequence[Admitted]) -> list[str]:
    """A bot may write its own files, so a change in them cannot stop everyone's run as one in its code does."""
    return [
        f"{one.candidate.label}: files that it uses changed during this run, so its games may be of two versions;"
        " the next run starts it afresh"
        for one in admitted
        if isinstance(one.candidate.given, str) and _data_now(one) != one.data
    ]


def _data_now(one: Admitted) -> str | None:
    try:
        return fingerprint_of_data(one.entrant)
    except InputError:
        return None
