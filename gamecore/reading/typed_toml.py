"""TOML as people type it.

Valid TOML is read as it is. Anything else is first tidied, line for line, where it can mean only
one thing: keys with spaces, `key: value`, `True`, words without quotes, curly quotes, and so on.
"""

import contextlib
import functools
import json
import re
import tomllib
from typing import Any

from gamecore.errors import InputError, shorten

INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\x1a"))

SPACE = re.compile(r"[^\S\n]*")
WHOLE_LINE_COMMENT = re.compile(r"(?:#|//|;|```).*")  # the last is a code fence, pasted from a page
LINE_END = re.compile(r"[,;]?[^\S\n]*(?:(?:#|//).*)?(?:\n|\Z)")
BETWEEN_ITEMS = re.compile(r"(?:\s|(?:#|//).*)*")
HEADER_START, HEADER_END = re.compile(r"\[\[?"), re.compile(r"\]\]?")
EQUALS, DOT, COMMA = re.compile(r"[=:]"), re.compile(r"\."), re.compile(",")
OPENER = re.compile(r"[\[{]")
CLOSERS = {"[": re.compile(r"\]"), "{": re.compile(r"\}")}
STRING = re.compile(r'''"""[\s\S]*?"{3,5}|\'\'\'[\s\S]*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*\'''')
CURLY_STRING = re.compile(r"""["“”„«][^"“”»\n]*["“”»]|['‘’][^'‘’\n]*['‘’]""")
BARE_KEY = re.compile(r"\w[^=:.,#\[\]{}\n]*")
BARE_VALUE = re.compile(r"""(?!["'“”„«‘’])(?:(?!\s//)[^#\n])+""")
BARE_ITEM = re.compile(r"""(?!["'“”„«‘’])(?:(?!\s//)[^#,\]}\n])+""")


class DottedThousand(float):
    """A number typed like 1.000: one to TOML, but a thousand in much of the world."""


def parse_toml(text: str) -> dict[str, Any]:
    try:
        with contextlib.suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(text, parse_float=_read_float)
        return tomllib.loads(_Tidier(text.translate(INVISIBLE)).tidied(), parse_float=_read_float)
    except tomllib.TOMLDecodeError as error:
        raise _explained(error, text) from None
    except RecursionError:
        raise InputError("not valid TOML: brackets are nested too deeply") from None
    except ValueError:
        raise InputError("not valid TOML: a number is too long") from None


def _read_float(text: str) -> float:
    return DottedThousand(text) if re.fullmatch(r"[1-9]\d{0,2}\.000", text) else float(text)


def _explained(error: tomllib.TOMLDecodeError, text: str) -> InputError:
    cause, _, place = str(error).rpartition(" (at ")
    lines = text.rstrip().split("\n")
    number = min(int(found[1]), len(lines)) if (found := re.match(r"line (\d+)", place)) else len(lines)
    if cause.startswith("Cannot declare"):
        cause = "this table is given twice (each of a list of tables has double brackets: [[name]])"
    elif cause.startswith(("Cannot", "Duplicate")):
        cause = "this key is given twice"
    elif cause == "Unclosed array":
        cause = "a comma or a closing ] is missing here or just before"
    elif cause.startswith(("Illegal character '\\n'", "Unterminated string")):
        cause = "a closing quote is missing"
    return InputError(f"not valid TOML: line {number}, {shorten(lines[number - 1].strip())}: {cause}")


@functools.lru_cache(maxsize=1024)
def _is_toml(value: str) -> bool:
    try:
        tomllib.loads(f"value = {value}")
    except tomllib.TOMLDecodeError:
        return False
    return True


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


class _Unclear(Exception):
    """The text has no single meaning from here on, so the TOML parser is left to name the fault."""


class _Tidier:
    """Writes loosely typed text again as strict TOML, with every line keeping its number."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.written: list[str] = []
        self.lines_owed = 0  # line breaks inside { }, which TOML forbids, move to after it

    def tidied(self) -> str:
        with contextlib.suppress(_Unclear):
            while self.at < len(self.text):
                self.statement()
        return "".join(self.written) + self.text[self.at :]

    def take(self, pattern: re.Pattern[str]) -> str | None:
        """Move past any spaces and the pattern, if it comes next."""
        spaces = SPACE.match(self.text, self.at)
        found = spaces and pattern.match(self.text, spaces.end())
        if not found:
            return None
        self.at = found.end()
        return found[0]

    def need(self, pattern: re.Pattern[str]) -> str:
        found = self.take(pattern)
        if found is None:
            raise _Unclear
        return found

    def statement(self) -> None:
        self.take(WHOLE_LINE_COMMENT)
        if self.take(LINE_END) is None:
            if brackets := self.take(HEADER_START):
                self.written.append(brackets)
                self.key()
                self.written.append(self.need(HEADER_END))
            else:
                self.pair(BARE_VALUE)
            self.need(LINE_END)
        self.written.append("\n" * (1 + self.lines_owed))
        self.lines_owed = 0

    def pair(self, bare: re.Pattern[str]) -> None:
        self.key()
        self.need(EQUALS)
        self.written.append("=")
        self.value(bare)

    def key(self) -> None:
        self.written.append(self.string() or _quoted(self.need(BARE_KEY).strip()))
        if self.take(DOT):
            self.written.append(".")
            self.key()

    def string(self) -> str | None:
        if typed := self.take(STRING):
            return typed if _is_toml(typed) else _quoted(typed.strip(typed[0]))  # as "C:\My board.toml"
        typed = self.take(CURLY_STRING)
        return typed and _quoted(typed[1:-1])

    def value(self, bare: re.Pattern[str]) -> None:
        if opener := self.take(OPENER):
            self.items(opener)
        elif string := self.string():
            self.written.append(string)
        elif word := self.need(bare).strip().rstrip(",;").strip():
            word = word.lower() if word.lower() in ("true", "false") else word
            self.written.append(word if _is_toml(word) else _quoted(word))

    def items(self, opener: str) -> None:
        self.written.append(opener)
        self.gap(opener)
        while not (closer := self.take(CLOSERS[opener])):
            if opener == "{":
                self.pair(BARE_ITEM)
            else:
                self.value(BARE_ITEM)
            self.gap(opener)
            if not self.take(COMMA):
                closer = self.need(CLOSERS[opener])
                break
            self.gap(opener)
            if not CLOSERS[opener].match(self.text, self.at):
                self.written.append(",")
        self.written.append(closer)

    def gap(self, opener: str) -> None:
        self.lines_owed += self.need(BETWEEN_ITEMS).count("\n")
        if opener == "[":
            self.written.append("\n" * self.lines_owed)
            self.lines_owed = 0
