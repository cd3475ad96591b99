"""Shipped policies of earlier releases, which stay so that stored runs and studies can go on with them."""

import os
import re
from pathlib import Path

from gamecore.files import StrPath
from gamecore.game import Game
from gamecore.pack import pack_of


def shipped_policies(game: Game) -> dict[str, Path]:
    """Give each file by what follows "ppo:" in its name: nothing for today's, or such as "edition1"."""
    folder, stem = pack_of(game).weights, f"{game.name}_v{game.version}"
    if folder is None:
        return {}
    files = [*folder.glob(f"{stem}.safetensors"), *sorted(folder.glob(f"{stem}_edition*.safetensors"))]
    return {file.stem[len(stem) + 1 :]: file for file in files}


def names_an_edition(where: StrPath, folder: StrPath = ".") -> bool:
    """A file or folder of that name comes first."""
    return bool(re.fullmatch(r"edition\d+", str(where))) and not os.path.exists(Path(folder, where))
