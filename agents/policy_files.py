"""Policy files: safetensors weights, with the game, its options and the training settings as JSON."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from agents.editions import edition_file, names_an_edition
from agents.network_shape import shapes_for as shapes_for
from agents.network_shape import widths_of as widths_of
from gamecore import __version__
from gamecore.compiler import Array
from gamecore.errors import InputError
from gamecore.files import StrPath, write_atomically
from gamecore.game import Game

POLICY_FORMAT = 1
POLICY_FILE = "policy.safetensors"
MAX_FILE_BYTES = 1_000_000_000

Tensors = dict[str, Array]


def write_tensors(path: StrPath, tensors: Mapping[str, Array], facts: Mapping[str, Any]) -> None:
    contiguous = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    write_atomically(path, save(contiguous, metadata={"kreeda": json.dumps(facts)}))


def read_tensors(path: Path, kind: str, newest_format: int) -> tuple[Tensors, dict[str, Any]]:
    if not path.is_file():
        raise InputError(f"{path}: there is no such {kind}")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES:,} bytes")
    try:
        with safe_open(path, "np") as file:
            facts = json.loads(file.metadata()["kreeda"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        found_kind, is_newer = facts["kind"], facts["format"] > newest_format
    except (SafetensorError, OSError, KeyError, TypeError, ValueError):
        raise InputError(f"{path}: damaged, or not a {kind} that Kreeda wrote") from None
    if found_kind != kind:
        raise InputError(f"{path}: this is a {found_kind}, not a {kind}")
    if is_newer:
        raise InputError(f"{path}: a newer Kreeda wrote it (format {facts['format']}); upgrade to open it")
    return tensors, facts


def write_policy(path: StrPath, tensors: Mapping[str, Array], game: Game, training: Mapping[str, Any]) -> None:
    facts = {
        "kind": "policy",
        "format": POLICY_FORMAT,
        "version": __version__,
        "game": game.name,
        "env_version": game.version,
        "rules": game.rule_set,
        "options": game.resolved_options(),
        **interface_of(game),
        "training": training,
    }
    write_tensors(path, tensors, facts)


def interface_of(game: Game) -> dict[str, str]:
    """Hash the names that a network is tied to: those of the board's sites, and all the others."""
    layout, features, actions = game.layout, game.observation_names, game.action_names
    first_site_feature = len(features) - layout.sites * layout.site_features
    end_of_site_actions = layout.first_site_action + layout.sites * layout.site_groups
    plain = (*features[:first_site_feature], *actions[: layout.first_site_action], *actions[end_of_site_actions:])
    return {"interface": _digest(plain), "sites": _digest(features[first_site_feature:])}


def _digest(names: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(names).encode()).hexdigest()[:16]


def policy_path(game: Game, where: StrPath) -> Path:
    """Find a policy file from a run's folder or its own path; a shipped one from an empty name or an edition's."""
    if where and not names_an_edition(where):
        path = Path(where).expanduser()
        return path / POLICY_FILE if path.is_dir() else path
    shipped = edition_file(game, "ppo", str(where))
    if shipped is None:
        raise InputError(f"no policy is shipped for {game.name}: train one, and name it as ppo:RUN_FOLDER")
    return shipped


def read_policy(game: Game, where: StrPath = "") -> Tensors:
    """Read weights that fit this game. On another board the sites lose their own embeddings."""
    path = policy_path(game, where)
    tensors, facts = read_tensors(path, "policy", POLICY_FORMAT)
    trained_for = f"{facts.get('game')}_v{facts.get('env_version')}"
    if trained_for != f"{game.name}_v{game.version}":
        raise InputError(f"{path}: a policy for {trained_for} cannot play {game.name}_v{game.version}")
    interface = interface_of(game)
    if facts.get("interface") != interface["interface"]:
        raise InputError(f"{path}: trained with other cards, observations or actions than these rules have")
    try:
        tensors = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
        if "site_embedding" in tensors and facts.get("sites") != interface["sites"]:
            tensors["site_embedding"] = np.tile(tensors["site_embedding"].mean(axis=0), (game.layout.sites, 1))
        fits = {name: tensor.shape for name, tensor in tensors.items()} == shapes_for(game, *widths_of(tensors))
    except (KeyError, IndexError, ValueError):
        fits = False
    if not fits or not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise InputError(f"{path}: its weights are damaged, or do not fit this game")
    return tensors
