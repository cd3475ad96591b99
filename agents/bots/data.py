"""A bot's data: its files with their digests, by which a ladder or a study later tells whether it has changed."""

import functools
import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from agents.bots.folders import is_clutter

SMALLEST_REMEMBERED = 10_000_000  # bytes; a smaller file is hashed anew, whatever its time of change says
DIGITS = 16

Digests = dict[str, str]


@dataclass(frozen=True)
class BotData:
    folder: Path  # the files are named from here, so that they may be moved together
    files: Digests
    arrays: tuple[str, ...] = ()  # the hashes of weights that a Python object holds in memory

    @classmethod
    def of(cls, folder: Path, files: Iterable[Path], arrays: Iterable[str] = ()) -> "BotData":
        names = sorted({Path(os.path.relpath(file, folder)).as_posix() for file in files})
        return cls(folder, {name: short_digest(folder / name) for name in names}, tuple(sorted(arrays)))

    @property
    def digests(self) -> Digests:
        return self.files | {f"<array {number}>": one[:DIGITS] for number, one in enumerate(self.arrays)}

    def changes_since(self, noted: Mapping[str, str]) -> list[str]:
        """Name what is new or different. `noted` may hold more files than these, which the bot read later in play."""
        now = self.digests
        now |= {name: short_digest(self.folder / name) for name in noted if name not in now}
        return sorted(name for name, digest in now.items() if noted.get(name) != digest)


def short_digest(file: Path) -> str:
    return digest_of(Path(os.path.normpath(file))).hex()[:DIGITS]


def fingerprint_of_files(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(map(digest_of, files))).hexdigest()


def digest_of(file: Path) -> bytes:
    """Hash a file, or the names in a folder. What cannot be read is of no use to a bot either, and counts as empty."""
    try:
        if file.is_dir():
            return hashlib.sha256(repr(sorted(x for x in os.listdir(file) if not is_clutter(x))).encode()).digest()
        facts = file.stat()
        hashed = _hashed if facts.st_size >= SMALLEST_REMEMBERED else _hashed.__wrapped__
        return hashed(file, facts.st_size, facts.st_ctime_ns, facts.st_mtime_ns)
    except OSError:
        return b""


@functools.lru_cache(64)
def _hashed(file: Path, *_version: int) -> bytes:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()
