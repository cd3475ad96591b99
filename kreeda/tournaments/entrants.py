"""From what a user names (agents, folders of bots, classes) to entrants that have loaded and can play."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agents.bots.naming import BotName
from agents.bots.submissions import Skipped, bots_in, is_run, label_of
from agents.names import AGENT_MODULES, Entrant, entrant, isolated_entrant, split_label
from agents.processes.pipes import Limits
from agents.processes.referee import refereeing
from agents.run_history import history_of
from agents.scripted import ScriptedAgent, styles_of
from agents.untrained import untrained_options
from gamecore.errors import InputError, shorten
from gamecore.game import Game
from gamecore.reading.settings_files import WINDOWS_SEPARATORS
from kreeda.jobs.fingerprints import fingerprint, fingerprint_of_data, fingerprint_of_entrant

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


@dataclass(frozen=True)
class Admitted:
    candidate: Candidate
    entrant: Entrant
    fingerprint: str  # changes when its code does, or a built-in agent's weights
    data: str  # changes when any file that a bot uses does
    untrained_for: Sequence[str] = ()  # the options whose values its weights never met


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
        own_label, name = split_label(os.fspath(one))
        label = own_label if label is None else label
        place = os.path.expanduser(name.translate(WINDOWS_SEPARATORS))
        path = Path(folder, place)
        if place.endswith("/") and ":" not in name and not os.path.isdir(path):
            raise InputError(f"{name}: there is no such folder")
        is_folder = bool(name) and name not in (*styles_of(game), *AGENT_MODULES) and os.path.isdir(path)
        if is_folder and whole_runs and is_run(path) and len(history := history_of(path)) > 1:
            for kept in history:
                method, _, file = kept.agent.partition(":")
                agent = f"{method}:{os.path.join(place, os.path.relpath(file, path))}"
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
    if faults := [result for result in results.values() if isinstance(result, str)]:
        raise InputError(_joined(faults))
    admitted, skipped = [], []
    for one in candidates:
        result = try_to_admit(one, game, limits) if one.found_as else results[one.label]
        if isinstance(result, Admitted):
            admitted.append(result)
        else:
            skipped.append(Skipped(one.found_as, as_text(result.removeprefix(f"{one.given}: "))))
    return admitted, skipped


def _joined(faults: Sequence[str]) -> str:
    more = [f"and {len(faults) - MOST_FAULTS_LISTED} more"] if len(faults) > MOST_FAULTS_LISTED else []
    return " | ".join([*faults[:MOST_FAULTS_LISTED], *more])


def try_to_admit(candidate: Candidate, game: Game, limits: Limits) -> Admitted | str:
    """Load an entrant, or say why it cannot be."""
    try:
        return _admit(candidate, game, limits)
    except ChildProcessError:
        raise
    except (InputError, OSError) as error:
        cause, given = str(error), candidate.given
        if isinstance(given, str) and given.partition(":")[0] not in cause:
            cause = f"{given}: {cause}"
        return cause if candidate.found_as or candidate.label in f"{cause} {given}" else f"{candidate.label}: {cause}"


def _admit(candidate: Candidate, game: Game, limits: Limits) -> Admitted:
    given, is_name = candidate.given, isinstance(candidate.given, str)
    folder = candidate.folder if os.path.isdir(candidate.folder) else "."  # a ladder may have been moved
    # The label is set afterwards, since it may hold any character.
    found = replace(isolated_entrant(f"_={given}" if is_name else given, game, folder), label=candidate.label)
    data = fingerprint_of_data(found, None if is_name else given)
    if not found.program:
        return Admitted(candidate, found, fingerprint_of_entrant(found), data, untrained_options(found, game, folder))
    with refereeing(game, limits) as referee:
        found = referee.admit(found)
    assert found.program
    name = BotName.parse(found.program.name)
    words = [os.path.basename(word) for word in found.program.command]
    identity = [found.program.fingerprint, name.class_name or "Bot", words, None if is_name else given]
    arguments = [BotName.parse(given).arguments] if name.arguments else []
    return Admitted(candidate, found, fingerprint([*identity, *arguments]), data)


def is_scripted(one: Entrant) -> bool:
    """Say whether this is a scripted agent that its name alone would give again."""
    return isinstance(one.compiled, ScriptedAgent) and one.name != type(one.compiled).__name__
