"""Files that Kreeda stores and reads back, each with a checksum of its content.

The checksum lies inside the file, so it is written in the same atomic step and travels with every
copy. A file from a release that wrote none opens unchecked.
"""

import contextlib
import hashlib
import io
import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamecore.errors import InputError
from gamecore.storage.files import MAX_FILE_BYTES, StrPath, read_json, read_text, write_atomically

CHECKSUM_KEY = "checksum"
TOML_COMMENT = "# checksum "
FACTS_KEY = "kreeda"  # in a safetensors file's metadata
CHECKSUM_LIST = "SHA256SUMS"

Arrays = dict[str, NDArray[Any]]

log = logging.getLogger("kreeda")


class DamagedFile(InputError):
    """A stored file is missing, unreadable, or not as it was written."""


def checksum(data: object, arrays: Mapping[str, NDArray[Any]] | None = None) -> str:
    """Hash JSON-ready data and arrays. Neither the order of keys nor a file's layout counts."""
    digest = hashlib.sha256(json.dumps(json.loads(json.dumps(data)), sort_keys=True).encode())
    for name, array in sorted((arrays or {}).items()):
        digest.update(json.dumps([name, array.dtype.str, array.shape]).encode())
        digest.update(array.tobytes())
    return f"sha256:{digest.hexdigest()}"


def _report_change(source: object, editable: bool = False) -> None:
    if not editable:
        raise DamagedFile(f"{source}: damaged: it does not match its checksum")
    log.warning("kreeda: %s: edited or damaged since it was written; if you edited it, delete its checksum", source)


@contextlib.contextmanager
def _reading(path: StrPath) -> Iterator[Path]:
    """Turn every failure to read into one line. A parser that is fed damaged bytes can raise anything."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise DamagedFile(f"{path}: is missing")
    try:
        yield file
    except InputError as error:
        raise DamagedFile(str(error)) from None
    except PermissionError as error:
        raise DamagedFile(f"{path}: cannot be read ({error.strerror or error})") from None
    except Exception:
        raise DamagedFile(f"{path}: damaged, or not a file that Kreeda wrote") from None


def with_checksum(data: Mapping[str, Any]) -> dict[str, Any]:
    content = {key: value for key, value in data.items() if key != CHECKSUM_KEY}
    return content | {CHECKSUM_KEY: checksum(content)}


def without_checksum(data: Any, source: object, editable: bool = False) -> Any:
    """Check the data's checksum, if it has one, and take it out. A change to `editable` data only warns."""
    if not isinstance(data, Mapping) or CHECKSUM_KEY not in data:
        return data
    content = dict(data)
    if content.pop(CHECKSUM_KEY) != checksum(content):
        _report_change(source, editable)
    return content


def store_json(path: StrPath, data: Mapping[str, Any]) -> None:
    write_atomically(path, json.dumps(with_checksum(data), indent=1, ensure_ascii=False) + "\n")


def load_json(path: StrPath, limit: int = MAX_FILE_BYTES, editable: bool = False) -> Any:
    with _reading(path):
        return without_checksum(read_json(path, limit), path, editable)


def store_arrays(path: StrPath, arrays: Mapping[str, Any]) -> None:
    """Write an npz file. It is a zip, which has checksums of its own."""
    content = io.BytesIO()
    if any(np.asarray(array).dtype.hasobject for array in arrays.values()):
        raise TypeError("stored arrays hold numbers and strings only: objects would need a pickle")
    np.savez_compressed(content, **arrays)
    write_atomically(path, content.getvalue())


def load_arrays(path: StrPath) -> Arrays:
    with _reading(path) as file, file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
        return dict(stored)


def store_tensors(path: StrPath, tensors: Mapping[str, NDArray[Any]], facts: Mapping[str, Any]) -> None:
    """Write a safetensors file, with JSON-ready `facts` in its metadata."""
    from safetensors.numpy import save

    contiguous = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    checked = {**facts, CHECKSUM_KEY: checksum(dict(facts), contiguous)}
    write_atomically(path, save(contiguous, metadata={FACTS_KEY: json.dumps(checked)}))


def load_tensors(path: StrPath) -> tuple[Arrays, dict[str, Any]]:
    from safetensors import safe_open

    with _reading(path) as file, safe_open(file, "np") as stored:
        facts = dict(json.loads(stored.metadata()[FACTS_KEY]))
        tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        if CHECKSUM_KEY in facts and facts.pop(CHECKSUM_KEY) != checksum(facts, tensors):
            _report_change(path)
        return tensors, facts


def store_toml(path: StrPath, text: str) -> None:
    """The checksum comes first, where a file that is cut short still has it."""
    write_atomically(path, f"{TOML_COMMENT}{checksum(text.strip())}\n{text}")


def check_toml(path: StrPath, editable: bool = False) -> None:
    with _reading(path):
        first_line, _, text = read_text(path).partition("\n")
        if first_line.startswith(TOML_COMMENT) and first_line.strip() != TOML_COMMENT + checksum(text.strip()):
            _report_change(path, editable)


def list_checksums(folder: StrPath, names: Iterable[StrPath]) -> None:
    """Note files that have no room for a checksum in the folder's list, which `sha256sum -c` reads."""
    home = Path(folder).expanduser()
    listed = _listed_in(home) | {Path(name).as_posix(): sha256_of(home / name) for name in names}
    lines = [f"{digest}  {name}\n" for name, digest in sorted(listed.items()) if os.path.isfile(home / name)]
    write_atomically(home / CHECKSUM_LIST, "".join(lines))


def check_listed(path: StrPath) -> None:
    """Check a file against its folder's list, if it is listed there."""
    with _reading(path) as file:
        listed = _listed_in(file.parent)
        if file.name in listed and listed[file.name] != sha256_of(file):
            raise DamagedFile(f"{path}: damaged: it does not match its checksum in {CHECKSUM_LIST}")


def _listed_in(folder: Path) -> dict[str, str]:
    try:
        lines = (folder / CHECKSUM_LIST).read_text("utf-8", errors="replace").splitlines()
    except FileNotFoundError:
        return {}
    return {name: digest for digest, _, name in (line.partition("  ") for line in lines) if name}


def sha256_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
