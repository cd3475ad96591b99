"""Damaging stored files as disks, full drives, sync tools and file managers do."""

import random
import shutil
from dataclasses import dataclass
from pathlib import Path

from gamecore import InputError

WAYS = ("cut short", "block zeroed", "bit flipped", "removed", "duplicated")
BLOCK = 4096


def damage(path, way, seed=0):
    luck = random.Random(f"{seed} {path.name} {way}")
    data = bytearray(path.read_bytes())
    place = luck.randrange(max(len(data), 1))
    if way == "cut short":
        path.write_bytes(data[:place])
    elif way == "block zeroed":
        size = min(BLOCK, len(data) // 4 + 1, len(data) - place)
        data[place : place + size] = bytes(size)
        path.write_bytes(data)
    elif way == "bit flipped":
        if data:
            data[place] ^= 1 << luck.randrange(8)
        path.write_bytes(data)
    elif way == "removed":
        path.unlink()
    elif way == "duplicated":
        for name in (f"{path.stem} (1){path.suffix}", f"{path.stem} copy{path.suffix}", f"._{path.name}"):
            path.with_name(name).write_bytes(data)
    else:
        raise ValueError(way)


@dataclass(frozen=True)
class Case:
    folder: Path
    file: Path
    way: str

    def check(self, reopen, expected):
        """`reopen()` gives the unbroken result, or else an error of one line names the file."""
        try:
            result = reopen()
        except InputError as error:
            said = str(error)
        except Exception as error:
            raise AssertionError(f"{self.file} ({self.way}) ends in a traceback") from error
        else:
            assert result == expected, f"{self.file} ({self.way}) changes the result to {result!r:.500}"
            return
        assert self.file.name in said, f"{self.file} ({self.way}) is not named in: {said}"
        assert "\n" not in said


def each_damage(folder, scratch, seed=0, pattern="**/*", ways=WAYS):
    """Yield a fresh copy of the folder for each of its files and each way, with that file damaged."""
    files = sorted(file for file in Path(folder).glob(pattern) if file.is_file() and not file.name.startswith("."))
    assert files, f"{folder} has no file to damage"
    names = [file.relative_to(folder) for file in files]
    copy = Path(scratch, f"damaged-{Path(folder).name}")
    for name in names:
        for way in ways:
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(folder, copy, ignore=shutil.ignore_patterns(copy.name))
            damage(copy / name, way, seed)
            yield Case(copy, copy / name, way)
