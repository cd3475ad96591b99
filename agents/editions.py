"""The weights that a game ships. Those of earlier releases stay, so that stored runs and studies can go on."""

import os
import re
from pathlib import Path

from gamecore.errors import unknown
from gamecore.files import StrPath
from gamecore.game import Game
from gamecore.pack import pack_of

THIS_EDITION = 3  # edition N is what Kreeda 0.N shipped
FIRST_EDITION = {"ppo": 1, "planner": 3}


def shipped_weights(game: Game, method: str) -> dict[str, Path]:
    """Give each file by what follows the colon in its agent's name: nothing for today's, or such as "edition1".

    Weights that several releases shipped are stored once, under the name of the last of them.
    """
    folder = pack_of(game).weights
    stem = f"{game.name}_v{game.version}" + ("" if method == "ppo" else f"_{method}")
    if folder is None:
        return {}
    files = [*folder.glob(f"{stem}.safetensors"), *sorted(folder.glob(f"{stem}_edition*.safetensors"))]
    return {file.stem[len(stem) + 1 :]: file for file in files}


def edition_file(game: Game, method: str, edition: str) -> Path | None:
    """Find an edition's file, or today's for an empty name. A game that ships no weights has none."""
    names = [f"edition{number}" for number in range(FIRST_EDITION[method], THIS_EDITION + 1)]
    if edition and edition not in names:
        raise unknown(f"edition of {method}", edition, names)
    stored = shipped_weights(game, method)
    this_or_later = names[names.index(edition) :] if edition else []
    return next((stored[name] for name in (*this_or_later, "") if name in stored), None)


def names_an_edition(where: StrPath, folder: StrPath = ".") -> bool:
    """A file or folder of that name comes first."""
    return bool(re.fullmatch(r"edition\d+", str(where))) and not os.path.exists(Path(folder, where))
