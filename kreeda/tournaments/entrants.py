"""From what a user names (agents, folders of bots, classes) to entrants that have loaded and can play."""

import contextlib
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agents.bots import bot_source
from agents.names import AGENT_MODULES, Entrant, entrant, isolated_entrant, split_label
from agents.policy_files import POLICY_FILE
from agents.processes.pipes import Limits
from agents.processes.referee import refereeing
from agents.scripted import ScriptedAgent, styles_of
from gamecore.errors import InputError, shorten
from gamecore.game import Game
from kreeda.jobs.fingerprints import fingerprint, fingerprint_of_entrant

MAX_ENTRANTS = 500
MAX_LABEL = 500
MOST_FAULTS_LISTED = 5
PROGRAM_MARKS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


@dataclass(frozen=True)
class Entry:
    """An entrant as it was asked for. Paths in its name start from `folder`."""

    label: str
    given: Any  # a name, a bot's class or an agent
    folder: str


@dataclass(frozen=True)
class Admitted:
    entry: Entry
    entrant: Entrant
    fingerprint: str  # changes when its code or weights do


def read_entries(given: Iterable[Any] | Mapping[str, Any], game: Game, folder: str = ".") -> list[Entry]:
    """List the entrants, each folder's bots among them. A mapping's keys are labels."""
    folder = os.path.abspath(folder)
    if isinstance(given, str | os.PathLike):
        given = [given]
    entries = []
    for label, one in given.items() if isinstance(given, Mapping) else ((None, one) for one in given):
        if not isinstance(one, str | os.PathLike):
            entries.append(Entry(entrant(one, game).label if label is None else label, one, folder))
            continue
        own_label, name = split_label(os.fspath(one))
        label = own_label if label is None else label
        path = Path(folder, os.path.expanduser(name))
        if name.endswith(("/", os.sep)) and ":" not in name and not os.path.isdir(path):
            raise InputError(f"{name}: there is no such folder")
        if not name or name in (*styles_of(game), *AGENT_MODULES) or not os.path.isdir(path):
            entries.append(Entry(label, name, folder))
        elif (path / POLICY_FILE).is_file() and not any(path.glob("*.py")):
            entries.append(Entry(label, f"ppo:{name}", folder))
        else:
            prefix = "" if label == name else f"{label}/"
            entries += [Entry(prefix + short, found, folder) for short, found in _bots_in(path, Path(name))]
    return entries


def _bots_in(path: Path, named: Path) -> list[tuple[str, str]]:
    """Give (label, name) for each bot, program and checkpoint in a folder."""
    items = sorted(item for item in path.iterdir() if not item.name.startswith(("_", ".")))
    sources = {item: item.read_text(errors="replace") for item in items if item.suffix == ".py" and item.is_file()}
    found = []
    for item in items:
        place = named / item.name
        if item in sources:
            if not _is_helper(item, sources):
                found.append((item.stem, str(place)))
        elif (item / "bot.py").is_file():
            found.append((item.name, str(place / "bot.py")))
        elif (item / POLICY_FILE).is_file() or item.suffix == ".safetensors":
            found.append((item.name.removesuffix(".safetensors"), f"ppo:{place}"))
        elif item.is_file() and os.access(item, os.X_OK) and _is_program(item):
            found.append((item.stem, f"cmd:{shlex.quote(os.path.join('.', os.path.expanduser(place)))}"))
    if not found:
        raise InputError(f"{named}: holds no bot: no .py file, program or checkpoint")
    return found


def _is_helper(file: Path, sources: Mapping[Path, str]) -> bool:
    """A file that a neighbour imports and that has no `act` is a module of theirs, not a broken bot."""
    imported = re.compile(rf"^\s*(from|import)\s.*\b{re.escape(file.stem)}\b", re.MULTILINE)
    others = (text for other, text in sources.items() if other != file)
    return not re.search(r"\bdef act\b", sources[file]) and any(map(imported.search, others))


def _is_program(file: Path) -> bool:
    with file.open("rb") as content:
        return content.read(4).startswith(PROGRAM_MARKS)


def with_distinct_labels(entries: Sequence[Entry]) -> list[Entry]:
    """Check the labels, and number those that repeat: `greedy`, `greedy #2`."""
    if len(entries) > MAX_ENTRANTS:
        raise InputError(f"{len(entries):,} entrants are more than the limit of {MAX_ENTRANTS}")
    labelled: dict[str, Entry] = {}
    for entry in entries:
        text = str(entry.label).encode(errors="replace").decode().strip()
        if not 0 < len(text) <= MAX_LABEL:
            raise InputError(f"an entrant's name should have 1 to {MAX_LABEL} characters, not {shorten(text)}")
        label, copy = text, 1
        while label in labelled:
            copy += 1
            label = f"{text} #{copy}"
        labelled[label] = replace(entry, label=label)
    return list(labelled.values())


def admit_all(entries: Sequence[Entry], game: Game, limits: Limits) -> list[Admitted]:
    """Load every entrant, or name those that cannot be loaded."""
    results = list(try_to_admit(entries, game, limits))
    faults = [str(result) for result in results if isinstance(result, InputError)]
    if faults:
        more = [f"and {len(faults) - MOST_FAULTS_LISTED} more"] if len(faults) > MOST_FAULTS_LISTED else []
        raise InputError(" | ".join(faults[:MOST_FAULTS_LISTED] + more))
    return [result for result in results if isinstance(result, Admitted)]


def try_to_admit(entries: Sequence[Entry], game: Game, limits: Limits) -> Iterator[Admitted | InputError]:
    for entry in entries:
        try:
            yield _admit(entry, game, limits)
        except (InputError, FileNotFoundError, NotADirectoryError) as error:
            cause = str(error)
            if isinstance(entry.given, str) and entry.given.partition(":")[0] not in cause:
                cause = f"{entry.given}: {cause}"
            yield InputError(cause if entry.label in f"{cause} {entry.given}" else f"{entry.label}: {cause}")


def _admit(entry: Entry, game: Game, limits: Limits) -> Admitted:
    is_name = isinstance(entry.given, str)
    with contextlib.chdir(entry.folder if os.path.isdir(entry.folder) else "."):  # a ladder may have been moved
        # The label is set afterwards, since it may hold any character.
        found = replace(isolated_entrant(f"_={entry.given}" if is_name else entry.given, game), label=entry.label)
        if not found.program:
            return Admitted(entry, found, fingerprint_of_entrant(found))
        with refereeing(game, limits) as referee:
            found = referee.admit(found)
        assert found.program
        class_name = found.program.name[len(bot_source(found.program.name)) + 1 :] if found.program.name else ""
    words = [os.path.basename(word) for word in found.program.command]
    identity = [found.program.fingerprint, class_name or "Bot", words, None if is_name else entry.given]
    return Admitted(entry, found, fingerprint(identity))


def is_scripted(one: Entrant) -> bool:
    """Say whether this is a scripted agent that its name alone would give again."""
    return isinstance(one.compiled, ScriptedAgent) and one.name != type(one.compiled).__name__
