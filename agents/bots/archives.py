"""Unpacking a bot's zip: within limits, and only into a folder of its own."""

import contextlib
import functools
import lzma
import re
import shutil
import stat
import tempfile
import unicodedata
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from agents.bots.data import digest_of
from agents.bots.folders import is_clutter
from gamecore.errors import InputError, shorten

MAX_ZIP_FILES = 2000
MAX_ZIP_DEPTH = 32  # folders within folders
MAX_ZIP_BYTES = 500_000_000  # packed, and unpacked
UTF8_FLAG = 0x800
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, ValueError)


@functools.cache
def _scratch() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="kreeda-bots-", ignore_cleanup_errors=True)


def scratch_folder(fingerprint: str) -> Path:
    """Name a folder for this content, which lasts as long as this process."""
    return Path(_scratch().name, fingerprint[:16]).resolve()


def is_from_a_zip(path: Path) -> bool:
    return path.is_relative_to(Path(_scratch().name).resolve())


def unpacked(archive: Path) -> Path:
    if archive.stat().st_size > MAX_ZIP_BYTES:
        raise InputError(f"is larger than the limit of {MAX_ZIP_BYTES:,} bytes")
    folder = scratch_folder(digest_of(archive).hex())
    if not folder.exists():
        try:
            with zipfile.ZipFile(archive) as opened:
                _unpack(opened, folder)
        except BaseException as error:
            shutil.rmtree(folder, ignore_errors=True)
            if isinstance(error, (OSError, *DAMAGE)) and not isinstance(error, InputError):
                raise InputError(f"cannot be unpacked: {getattr(error, 'strerror', None) or error}") from None
            raise
    return folder


def _unpack(archive: zipfile.ZipFile, folder: Path) -> None:
    places = [(member, _parts_of(_name_of(member))) for member in archive.infolist()]
    files = [
        (member, parts)
        for member, parts in places
        if parts and not member.filename.endswith(("/", "\\")) and not any(map(is_clutter, parts))
    ]
    if len(files) > MAX_ZIP_FILES:
        raise InputError(f"holds {len(files):,} files, more than the limit of {MAX_ZIP_FILES:,}")
    if any(len(parts) > MAX_ZIP_DEPTH + 1 for _, parts in files):
        raise InputError(f"holds folders within folders deeper than the limit of {MAX_ZIP_DEPTH}")
    if sum(member.file_size for member, _ in files) > MAX_ZIP_BYTES:  # zipfile reads no more than is declared
        raise InputError(f"unpacks to more than the limit of {MAX_ZIP_BYTES:,} bytes")
    folder.mkdir(parents=True)
    for member, parts in files:
        if member.flag_bits & 1:
            raise InputError("needs a password")
        mode, target = member.external_attr >> 16, folder.joinpath(*parts)
        if stat.S_ISLNK(mode):
            raise InputError(f"holds a link, {shorten(member.filename)}; put the file itself in its place")
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as packed, target.open("wb") as file:
            while block := packed.read(2**20):
                file.write(block)
        target.chmod(0o700 if mode & stat.S_IXUSR else 0o600)


def _name_of(member: zipfile.ZipInfo) -> str:
    """The `zip` command and macOS write UTF-8 without its flag, and macOS parts an accent from its letter."""
    name = member.filename
    if not member.flag_bits & UTF8_FLAG:
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def _parts_of(name: str) -> list[str]:
    parts = re.split(r"[/\\]", name)
    # On Windows a part such as "C:" starts the path afresh, wherever it stands.
    if not parts[0] or ".." in parts or any(PureWindowsPath(part).drive for part in parts):
        raise InputError(f"holds {shorten(name)}, which would lie outside its folder")
    return [part for part in parts if part not in ("", ".")]
