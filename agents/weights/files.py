"""The weights of a trained agent, by either method: safetensors, with what they were trained for as JSON."""

import contextlib
import logging
import multiprocessing
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from agents.weights import trained_for
from gamecore import __version__
from gamecore.compiler import Array
from gamecore.errors import InputError, muted
from gamecore.game import Game
from gamecore.pack import pack_of
from gamecore.reading.settings_files import check_format
from gamecore.storage import upgrades
from gamecore.storage.checksums import DamagedFile, checksum, load_tensors, store_tensors
from gamecore.storage.files import StrPath

FORMATS = {"ppo": 1, "planner": 2}  # the newest, for each method
WEIGHTS_FILE = "policy.safetensors"  # in a run's folder, whatever its method
SETTINGS_FILE = "settings.toml"
KINDS = {"ppo": "policy", "planner": "planner"}  # what a file calls itself, for each method
MAX_FILE_BYTES = 1_000_000_000

Tensors = dict[str, Array]

_warned_of: set[tuple[object, ...]] = set()
_untrained_log = logging.getLogger("kreeda.untrained")


class Weights(NamedTuple):
    path: Path
    tensors: Tensors
    facts: dict[str, Any]
    name: str = ""  # of the agent that plays them
    digest: str = ""  # of the tensors as the file holds them

    def options_seen(self, game: Game) -> trained_for.Seen:
        if "trained_on" in self.facts:
            return dict(self.facts["trained_on"])
        settings_file = self.path.with_name(SETTINGS_FILE)
        variants = upgrades.variants_trained_on(self.facts, settings_file, game.resolved_options(), game.data_options)
        return trained_for.values_seen(variants, game)

    def tables_met(self, game: Game, option: str, also: Sequence[Any] = ()) -> list[Any]:
        """List the hash of each board or deck that these weights or their forerunners met, forgotten or not."""
        earlier = self.facts.get("ever_trained_on", {}).get(option, ())
        return list(dict.fromkeys([*earlier, *self.options_seen(game).get(option, ()), *also]))

    def untrained_for(self, game: Game) -> list[str]:
        """Name the game's options whose values these weights never met in training."""
        return trained_for.unseen_options(self.options_seen(game), game)

    def warn_if_untrained(self, game: Game) -> None:
        """Say so once for each file and set of options. A worker leaves it to the process that started it."""
        if multiprocessing.parent_process() or not (unseen := self.untrained_for(game)):
            return
        if (notice := (self.path, *unseen)) in _warned_of:
            return
        _warned_of.add(notice)
        _untrained_log.warning(
            "kreeda: %s was not trained for this choice of %s, and may play weakly. To adapt it: %s",
            self.name,
            " and ".join(unseen),
            trained_for.adapting_command(self.name, game),
        )


def without_untrained_notice() -> contextlib.AbstractContextManager[None]:
    return muted(_untrained_log)


def shipped_weights(game: Game, method: str) -> Path | None:
    folder, suffix = pack_of(game).weights, "" if method == "ppo" else f"_{method}"
    file = folder and folder / f"{game.name}_v{game.version}{suffix}.safetensors"
    return file if file and file.exists() else None


def weights_path(game: Game, method: str, where: StrPath = "") -> Path:
    """Find weights from a run's folder or their own path, or the shipped ones from an empty name."""
    if where:
        return _file_in(where)
    if shipped := shipped_weights(game, method):
        return shipped
    raise InputError(f"no {KINDS[method]} is shipped for {game.name}: train one, and name it {method}:RUN_FOLDER")


def _file_in(where: StrPath) -> Path:
    path = Path(where).expanduser()
    return path / WEIGHTS_FILE if path.is_dir() else path


def _shown(where: StrPath) -> str:
    """Give a path below the working folder as a person would type it."""
    return os.fspath(where).removeprefix(os.path.join(os.getcwd(), ""))


def read_weights(game: Game, method: str, where: StrPath = "") -> Weights:
    """Read weights for this game. Whether their shapes fit its rules is for the method to check."""
    path = weights_path(game, method, where)
    tensors, facts = read_tensors(path, KINDS[method], FORMATS[method])
    made_for = f"{facts.get('game')}_v{facts.get('env_version')}"
    if made_for != f"{game.name}_v{game.version}":
        raise InputError(f"{path}: a {KINDS[method]} for {made_for} cannot play {game.name}_v{game.version}")
    return Weights(path, tensors, facts, f"{method}:{_shown(where)}" if where else method, checksum(None, tensors))


def write_weights(
    path: StrPath,
    method: str,
    tensors: Mapping[str, Array],
    games: Sequence[Game],
    start: Weights | None = None,
    **facts: Any,
) -> None:
    """`games` are the variants that were trained on, and `start` the weights that training began from."""
    game = games[0]
    seen = trained_for.values_seen([one.resolved_options() for one in games], game)
    known = {
        "kind": KINDS[method],
        "format": FORMATS[method],
        "version": __version__,
        "game": game.name,
        "env_version": game.version,
        "rules": game.rule_set,
        "options": game.resolved_options(),
        "ever_trained_on": {
            name: start.tables_met(game, name, seen[name]) if start else seen[name] for name in game.data_options
        },
        "trained_on": trained_for.joined(seen, start.options_seen(game), game) if start else seen,
    }
    store_tensors(path, tensors, known | facts)


def read_any_weights(where: StrPath) -> Weights:
    """Read a run's weights or a weight file, whichever game and method they are for."""
    path = _file_in(where)
    tensors, facts = _load(path, "policy")
    method = next((method for method, kind in KINDS.items() if kind == facts.get("kind")), None)
    if method is None:
        raise InputError(f"{path}: this is a {facts.get('kind')}, not a policy")
    return Weights(path, tensors, facts, f"{method}:{where}", checksum(None, tensors))


def method_of(where: StrPath) -> str:
    return read_any_weights(where).name.partition(":")[0]


def digest_of(where: StrPath) -> str:
    """Hash the weights alone, so that a copy with other facts or in another place is known."""
    return read_any_weights(where).digest


def read_tensors(path: Path, kind: str, newest_format: int) -> tuple[Tensors, dict[str, Any]]:
    tensors, facts = _load(path, kind)
    if facts.get("kind") != kind:
        names = [f"; name it {method}:{path}" for method, known in KINDS.items() if known == facts.get("kind")]
        raise InputError(f"{path}: this is a {facts.get('kind')}, not a {kind}{''.join(names)}")
    check_format(facts.get("format"), newest_format, path)
    return tensors, facts


def _load(path: Path, kind: str) -> tuple[Tensors, dict[str, Any]]:
    if not path.is_file():
        raise DamagedFile(f"{path}: there is no such {kind}")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES:,} bytes")
    return load_tensors(path)
