"""Output that survives any console: what its encoding lacks is spelt in ASCII, and never crashes a command."""

import codecs
import contextlib
import sys
import unicodedata

HANDLER = "kreeda_ascii"
IN_ASCII = {
    "–": "-", "—": "-", "−": "-", "×": "x", "±": "+/-", "≥": ">=", "≤": "<=", "≈": "~", "→": "->", "←": "<-",
    "·": ".", "‘": "'", "’": "'", "“": '"', "”": '"', "─": "-", "━": "-", "│": "|",
}  # fmt: skip


def _spell_in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    unaccented = unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()
    return IN_ASCII.get(letter) or unaccented or letter.encode("ascii", "backslashreplace").decode(), error.start + 1


codecs.register_error(HANDLER, _spell_in_ascii)


def tolerate_any_encoding() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, ValueError):  # a notebook's or a closed stream has no such setting
            stream.reconfigure(errors=HANDLER)  # type: ignore[union-attr]
