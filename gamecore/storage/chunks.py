"""A folder of finished chunks of games, from which a stopped run goes on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gamecore.storage.checksums import Arrays, DamagedFile, load_arrays, store_arrays

OWNER_KEY, CONTENTS_KEY = "chunk owner", "chunk contents"


@dataclass(frozen=True)
class ChunkFolder:
    """Each file is sealed with its name and its `owner`, so that one from elsewhere is not taken for it."""

    folder: Path
    owner: str = ""  # without one, any run's chunk of that name will do
    refusal: str = ""  # why no more chunks may be played, if that is so

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.npz"

    def save(self, name: str, arrays: Arrays) -> None:
        seal = {CONTENTS_KEY: np.array([name, *arrays])} | ({OWNER_KEY: np.array(self.owner)} if self.owner else {})
        store_arrays(self.path(name), seal | arrays)

    def read(self, name: str) -> Arrays:
        arrays = load_arrays(self.path(name))
        if str(arrays.pop(OWNER_KEY, self.owner)) != self.owner and self.owner:
            raise DamagedFile(f"{self.path(name)}: belongs to another run")
        if CONTENTS_KEY in arrays and arrays.pop(CONTENTS_KEY).tolist() != [name, *arrays]:
            raise DamagedFile(f"{self.path(name)}: damaged: it holds another chunk, or only a part of this one")
        return arrays
