"""Reading files as people save them, and writing files so that a crash leaves no half."""

import contextlib
import json
import logging
import os
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from gamecore.errors import InputError, faults_in, shorten
from gamecore.reading.typed_toml import parse_toml, refuse_deep_nesting

MAX_FILE_BYTES = 1_000_000
RENAME_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6, 1.0)  # seconds

StrPath = str | os.PathLike[str]

log = logging.getLogger("kreeda")
_unwritable: set[str] = set()


def write_atomically(path: StrPath, content: str | bytes) -> None:
    """Write a whole file under a temporary name, then rename it into place. An OSError names `path`."""
    with open_atomically(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextlib.contextmanager
def open_atomically(path: StrPath, sole_writer: bool = False) -> Iterator[BinaryIO]:
    """Give a stream whose content gets the name `path` once the `with` block succeeds.

    A `sole_writer` always uses the same temporary name, so that a large file left by a kill is reused.
    """
    target = Path(os.path.expanduser(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name[:40]}{'' if sole_writer else '.' + secrets.token_hex(4)}.tmp")
    try:
        with failures_name(target, draft=temporary):
            with temporary.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            rename_patiently(temporary, target)
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


@contextlib.contextmanager
def failures_name(path: Path, draft: Path | None = None) -> Iterator[None]:
    """Put `path` into an OSError that names only its `draft`, or no file at all, as that of a full disk does."""
    try:
        yield
    except OSError as error:
        if error.filename is not None and str(error.filename) != str(draft):
            raise
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


def rename_patiently(source: Path, target: Path) -> None:
    """Windows refuses to replace a file while a virus scanner, an indexer or any reader has it open."""
    for pause in RENAME_PAUSES:
        with contextlib.suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    return os.replace(source, target)


def write_if_possible(path: StrPath, content: str | bytes) -> bool:
    """Write a by-product, such as a table that a spreadsheet may hold open. A failure warns, once."""
    try:
        write_atomically(path, content)
    except OSError as error:
        if os.fspath(path) not in _unwritable:
            _unwritable.add(os.fspath(path))
            log.warning("kreeda: %s: cannot be written (%s); going on without it", path, error.strerror)
        return False
    _unwritable.discard(os.fspath(path))
    return True


def read_text(path: StrPath, limit: int = MAX_FILE_BYTES) -> str:
    """Read a text file in any encoding and line ending that an editor is likely to have used."""
    try:
        with open(os.path.expanduser(path), "rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    except ValueError:
        raise InputError(f"{shorten(path)}: not a file's name") from None
    if len(raw) > limit:
        raise InputError(f"{path}: larger than the limit of {limit:,} bytes")
    text = decode(raw)
    if text is None or "\0" in text or text.startswith("{\\rtf"):
        raise InputError(f"{path}: not a text file; save it as plain text")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode(raw: bytes) -> str | None:
    """Give None for bytes that are text in no encoding."""
    with contextlib.suppress(UnicodeDecodeError):
        if b"\0" not in raw:  # UTF-8 is not left to a guess, which takes a short text in Sinhala for Korean
            return raw.decode("utf-8-sig")
    import charset_normalizer

    found = charset_normalizer.from_bytes(raw).best()
    return None if found is None else str(found)


def read_toml(path: StrPath) -> dict[str, Any]:
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    with faults_in(path):
        return parse_toml(text)


def read_json(path: StrPath, limit: int = MAX_FILE_BYTES) -> Any:
    text = read_text(path, limit)
    try:
        return refuse_deep_nesting(json.loads(text, object_pairs_hook=_without_repeats))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {shorten(key)} is given twice")
        table[key] = value
    return table
