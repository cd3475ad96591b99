"""From what a user names (agents, folders of bots, classes) to entrants that have loaded and can play."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agents.bots.data import BotData
from agents.bots.naming import BotName
from agents.bots.submissions import Skipped, bots_in, is_run, label_of
from agents.entrants import Entrant, entrant, isolated_entrant
from agents.identity import data_of, fingerprint, fingerprint_of_entrant
from agents.processes.pipes import Limits
from agents.processes.referee import refereeing
from agents.released_hashes import is_released_data, released_hash
from agents.scripted import ScriptedAgent, styles_of
from agents.spec import KINDS, AgentSpec, split_label, split_network
from agents.weights.history import history_of
from gamecore.errors import FaultIn, InputError, shorten
from gamecore.game import Game
from gamecore.reading.settings_files import WINDOWS_SEPARATORS
from kreeda.tournaments.ladder.manifest import Member

MAX_ENTRANTS = 500
MAX_LABEL = 500
MOST_FAULTS_LISTED = 5


@dataclass(frozen=True)
class Candidate:
    """An entrant as it was asked for. Paths in its name start from `folder`."""

    label: str
    given: Any  # a name, a bot's class or an agent
    folder: str
    found_as: str = ""  # its file's name, if it was found in a folder of bots and not named itself

    def spec(self) -> AgentSpec:
        folder = self.folder if os.path.isdir(self.folder) else "."  # a ladder may have been moved
        return AgentSpec.parse(self.given, folder, self.label)


@dataclass(frozen=True)
class Admitted:
    candidate: Candidate
    entrant: Entrant
    fingerprint: str  # changes when its code does, or a built-in agent's weights
    data: BotData | None = None  # of a user's bot
    untrained_for: Sequence[str] = ()  # the options whose values its weights never met
    released: str = ""  # the fingerprint that 0.3.0 gave it, where that is another

    def is_version(self, member: Member) -> bool:
        if member.fingerprint not in (self.fingerprint, self.released):
            return False
        if self.data and member.files is None:
            return is_released_data(self.data, member.data)
        return not self.changes_since(member)

    def changes_since(self, member: Member) -> list[str]:
        return self.data.changes_since(member.files) if self.data and member.files is not None else []


def read_candidates(
    given: Iterable[Any] | Mapping[str, Any], game: Game, folder: str = ".", whole_runs: bool = False
) -> tuple[list[Candidate], list[Skipped]]:
    """List the entrants, each folder's bots among them, and what else those hold. A mapping's keys are labels.

    With `whole_runs`, a training run enters all the weights that it kept, and not only its latest.
    """
    folder = os.path.abspath(folder)
    if isinstance(given, str | os.PathLike):
        given = [given]
    candidates, skipped = [], []
    for label, one in given.items() if isinstance(given, Mapping) else ((None, one) for one in given):
        if not isinstance(one, str | os.PathLike):
            candidates.append(Candidate(entrant(one, game).label if label is None else label, one, folder))
            continue
        own_label, name = split_label(os.fspath(one), folder)
        label = own_label if label is None else label
        place = os.path.expanduser(name.translate(WINDOWS_SEPARATORS))
        run, network = split_network(place, folder)
        if is_run(Path(folder, run)) and network:  # its weights are for a user's network
            place, name = run, f"ppo:{name}"
        else:
            network = ""
        path = Path(folder, place)
        if place.endswith("/") and ":" not in name and not os.path.isdir(path):
            raise InputError(f"{name}: there is no such folder")
        is_folder = bool(name) and name not in (*styles_of(game), *KINDS) and os.path.isdir(path)
        if is_folder and whole_runs and is_run(path) and len(history := history_of(path)) > 1:
            for kept in history:
                method, _, file = kept.agent.partition(":")
                agent = AgentSpec.parse(method).with_weights(os.path.join(place, os.path.relpath(file, path)), network)
                candidates.append(Candidate(f"{label.rstrip('/')} at {kept.steps:,}", agent, folder))
            continue
        if not is_folder or is_run(path):
            candidates.append(Candidate(label, name, folder))
            continue
        prefix = "" if label == name else f"{label}/"
        bots, others = bots_in(path)
        others = [Skipped(as_text(prefix + other.name), as_text(other.reason)) for other in others]
        if not bots:
            raise InputError(_joined([f"{name}: holds no bot", *(f"{one.name}: {one.reason}" for one in others)]))
        for bot in bots:
            found_as = as_text(prefix + bot.name)
            candidates.append(Candidate(prefix + label_of(bot), os.path.join(place, bot.name), folder, found_as))
        skipped += others
    return candidates, skipped


def with_distinct_labels(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Check the labels, and number those that repeat: `greedy`, `greedy #2`."""
    if len(candidates) > MAX_ENTRANTS:
        raise InputError(f"{len(candidates):,} entrants are more than the limit of {MAX_ENTRANTS}")
    labelled: dict[str, Candidate] = {}
    for candidate in candidates:
        text = as_text(candidate.label).strip() or candidate.found_as
        if not 0 < len(text) <= MAX_LABEL:
            raise InputError(f"an entrant's name should have 1 to {MAX_LABEL} characters, not {shorten(text)}")
        label, copy = text, 1
        while label in labelled:
            copy += 1
            label = f"{text} #{copy}"
        labelled[label] = replace(candidate, label=label)
    return list(labelled.values())


def as_text(name: object) -> str:
    """A file's name may hold bytes that are no text, which no report can."""
    return str(name).encode(errors="replace").decode()


def admit_all(candidates: Sequence[Candidate], game: Game, limits: Limits) -> list[Admitted]:
    """Load every entrant, or name those that cannot be loaded."""
    return admit_or_skip([replace(one, found_as="") for one in candidates], game, limits)[0]


def admit_or_skip(candidates: Sequence[Candidate], game: Game, limits: Limits) -> tuple[list[Admitted], list[Skipped]]:
    """Load every entrant. One that cannot be loaded is skipped if it was found in a folder, and an error if named."""
    results = {one.label: try_to_admit(one, game, limits) for one in candidates if not one.found_as}
    if faults := [_told(label, result) for label, result in results.items() if isinstance(result, FaultIn)]:
        raise InputError(_joined(faults))
    admitted, skipped = [], []
    for one in candidates:
        result = try_to_admit(one, game, limits) if one.found_as else results[one.label]
        if isinstance(result, Admitted):
            admitted.append(result)
        else:
            skipped.append(Skipped(one.found_as, as_text(result.cause)))
    return admitted, skipped


def _told(label: str, fault: FaultIn) -> str:
    return str(fault if label == fault.source else FaultIn(label, fault))


def _joined(faults: Sequence[str]) -> str:
    more = [f"and {len(faults) - MOST_FAULTS_LISTED} more"] if len(faults) > MOST_FAULTS_LISTED else []
    return " | ".join([*faults[:MOST_FAULTS_LISTED], *more])


def try_to_admit(candidate: Candidate, game: Game, limits: Limits) -> Admitted | FaultIn:
    """Load an entrant, or say why it cannot be."""
    name = candidate.given if isinstance(candidate.given, str) else candidate.label
    try:
        return _admit(candidate, game, limits)
    except ChildProcessError:
        raise
    except (InputError, OSError) as error:
        return error if isinstance(error, FaultIn) and error.source == name else FaultIn(name, error)


def _admit(candidate: Candidate, game: Game, limits: Limits) -> Admitted:
    given, is_name = candidate.given, isinstance(candidate.given, str)
    found = replace(isolated_entrant(candidate.spec() if is_name else given, game), label=candidate.label)
    if not (program := found.program):
        released = released_hash(game, found.compiled)
        return Admitted(candidate, found, fingerprint_of_entrant(found), None, found.untrained_for(game), released)
    # Before it starts, since a command may write to its folder.
    unwatched = BotData.of(program.home, program.whole_folder()) if program.command else None
    with refereeing(game, limits) as referee:
        found = referee.admit(found, on_trial=True)
    assert found.program
    name = BotName.parse(program.name)
    words = [os.path.basename(word) for word in program.command]
    identity = [found.program.fingerprint, name.class_name or "Bot", words, None if is_name else given]
    arguments = [BotName.parse(given).arguments] if name.arguments else []
    data = unwatched or data_of(given, program.home, referee.files[found.label])
    return Admitted(candidate, found, fingerprint([*identity, *arguments]), data)


def is_scripted(one: Entrant) -> bool:
    """Say whether this is a scripted agent that its name alone would give again."""
    return isinstance(one.compiled, ScriptedAgent) and one.name != type(one.compiled).__name__
