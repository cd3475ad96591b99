"""Who plays in this run of a ladder: those named now, and those of earlier runs that can still be loaded."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.bots.data import BotData
from agents.bots.submissions import Skipped
from agents.entrants import Entrant
from agents.processes.pipes import Limits
from agents.spec import KINDS
from gamecore.errors import InputError, unknown
from gamecore.game import Game
from kreeda.tournaments.ladder.candidates import Admitted, Candidate, admit_or_skip, as_text, try_to_admit
from kreeda.tournaments.ladder.manifest import Member
from kreeda.tournaments.ladder.state import Ladder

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
    rated = {member.label: member for member in ladder.members if not member.retired and member.label not in drop}
    wanted = [one for one in candidates if one.label not in drop]
    returning = [one for one in wanted if _is_built_in_of(rated.get(one.label), one)]
    admitted, failed = admit_or_skip([one for one in wanted if one not in returning], ladder.game, limits)
    skipped, notes = [*skipped, *failed], []
    if not any(one.found_as for one in candidates):  # no folder was read, so what was left out then still is
        back = {member.label for member in ladder.members} | set(known)
        skipped = [Skipped(one.name, one.reason) for one in ladder.manifest.skipped if one.name not in back]
    named = {one.label for one in wanted}
    for candidate in (*returning, *(ladder.candidate(one) for label, one in rated.items() if label not in named)):
        found = _readmitted(candidate, rated[candidate.label], ladder.game, limits)
        if isinstance(found, Admitted):
            admitted.append(found)
        else:
            notes.append(f"{candidate.label} keeps its results but cannot play on: {found}")
            skipped.append(Skipped(candidate.label, as_text(f"keeps its results but cannot play on: {found}")))
    if len(admitted) < 2 and not notes:
        left_out = (f"{one.name}: {one.reason}" for one in skipped[:MOST_LISTED])
        raise InputError(" | ".join(["a tournament needs two entrants or more", *left_out]))
    order = list(known)
    admitted.sort(key=lambda one: order.index(one.candidate.label))
    return Admission(admitted, sorted(skipped, key=lambda one: one.name.casefold()), notes)


def _is_built_in_of(member: Member | None, candidate: Candidate) -> bool:
    """Whether this is a built-in agent that the ladder has rated under the same name."""
    return member is not None and member.name == candidate.given and member.name.partition(":")[0] in KINDS


def _readmitted(candidate: Candidate, member: Member, game: Game, limits: Limits) -> Admitted | str:
    """A name such as `ppo` passes on to better players. The one that the ladder has rated then sits out."""
    found = try_to_admit(candidate, game, limits) if member.name else "it was a Python object"
    if not isinstance(found, Admitted):
        return str(found)
    if not found.is_version(member) and candidate.spec().changes_with_releases:
        return f"{member.name} now names another player; to enter that one, give it a label, as in new={member.name}"
    return found


def enrol(ladder: Ladder, admitted: Sequence[Admitted], notes: list[str]) -> dict[int, Entrant]:
    """Give the field, by the members' numbers."""
    field = {}
    for one in admitted:
        number, replaced = ladder.enrol(one)
        field[number] = one.entrant
        if replaced:
            files = f" ({_listed(changes)})" if (changes := one.changes_since(replaced)) else ""
            notes.append(f"{one.candidate.label} has changed{files}: it is rated on this version's games only")
    return field


def check_data(ladder: Ladder, field: dict[int, Entrant]) -> list[str]:
    """After the games, give a note for each bot whose data has changed.

    A bot may write its own files, so such a change cannot stop everyone's run as one in its code does.
    """
    notes = []
    for number, one in field.items():
        noted = {name: digest for name, digest in (ladder.members[number].files or {}).items() if name[0] != "<"}
        if not one.program or not noted:
            continue
        now = BotData.of(one.program.home, one.program.whole_folder() if one.program.command else ())
        changes = now.changes_since(noted)
        if one.program.command:  # what it writes cannot be told from what it reads
            ladder.set_files(number, now.files)
            outcome = "they are taken for its output, and if it reads them its games may be of two versions"
        else:
            outcome = "its games may be of two versions, and the next run starts it afresh"
        if changes := [name for name in changes if name in noted]:
            notes.append(f"{one.label}: files changed during this run ({_listed(changes)}); {outcome}")
    return notes


def _listed(names: Sequence[str]) -> str:
    return as_text(", ".join([*names[:MOST_LISTED], *(["…"] if len(names) > MOST_LISTED else [])]))
