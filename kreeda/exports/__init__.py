"""`export`: a game's compiled rules and one agent, as an ES module that needs no server."""

import json
import re
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gamecore import __version__
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.registry import make_game
from gamecore.storage.files import StrPath, read_json, write_atomically
from gamecore.storage.locks import locked
from kreeda.exports.calls import Calls, exported_agent
from kreeda.exports.description import describe
from kreeda.exports.sight import sight_of
from kreeda.exports.webassembly import build_module, find_linker

PACKAGE = Path(__file__).with_name("package")
PACKAGE_FILE = "package.json"
MAX_PACKAGE_BYTES = 1_000_000


@dataclass(frozen=True)
class ExportResult:
    game: str
    rules: str
    agent: str
    out: str
    files: dict[str, int]  # their bytes
    options: dict[str, Any]
    version: str = __version__

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def export(
    game: str | Game, *, out: StrPath, agent: str | None = None, rules: StrPath | None = None, **options: Any
) -> ExportResult:
    """Write the module, its types, a README and a page that plays it into `out`, which may hold an earlier export.

    The `agent` is `planner`, a level, `expert`, `ppo` or a script. By default it is the strongest kind that ships.
    """
    played, folder = make_game(game, rules, **options), Path(out).expanduser()
    _require_free(folder)
    player, linker = exported_agent(played, agent), find_linker()
    calls, sight = Calls(played, player), sight_of(played)
    binaries = {"rules.wasm": build_module(played, calls.kernels, linker), "data.bin": calls.memory.content()}
    checksums = {"checksums": {name: zlib.adler32(content) for name, content in binaries.items()}}
    package = {
        "name": f"kreeda-{re.sub(r'[^a-z0-9]+', '-', played.name.lower())}",
        "version": __version__,
        "description": f"The rules of {played.name} and an opponent, exported by Kreeda",
        "type": "module",
        "main": "index.js",
        "types": "index.d.ts",
        "kreeda": {"game": played.name},
    }
    files: dict[str, str | bytes] = {
        PACKAGE_FILE: json.dumps(package, indent=2) + "\n",  # first, since it marks the folder as ours
        **{file.name: file.read_bytes() for file in sorted(PACKAGE.iterdir())},
        **binaries,
        "description.js": f"export default {json.dumps(describe(played, calls, sight) | checksums)};\n",
        "board.svg": sight.board,
        "pieces.js": f"export const places = {json.dumps(sight.places)};\n\n{sight.pieces.strip()}\n",
    }
    with locked(folder):
        for name, content in files.items():
            write_atomically(folder / name, content)
    sizes = {name: (folder / name).stat().st_size for name in files}
    return ExportResult(played.name, played.rule_set, player.label, str(folder), sizes, played.resolved_options())


def _require_free(folder: Path) -> None:
    """An app's own folder has an index.js and a package.json too."""
    package = read_json(folder / PACKAGE_FILE, MAX_PACKAGE_BYTES) if (folder / PACKAGE_FILE).is_file() else None
    is_ours = isinstance(package, dict) and "kreeda" in package
    if folder.is_file() or (any(folder.glob("[!.]*")) and not is_ours):
        raise InputError(f"{folder} is neither empty nor an earlier export: choose another --out")
