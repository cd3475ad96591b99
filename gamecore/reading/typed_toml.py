"""TOML as people type it.

Valid TOML is read as it is. Anything else is first tidied, line for line, where it can mean only
one thing: keys with spaces, `key: value`, `True`, words without quotes, curly quotes, and so on.
"""

import contextlib
import functools
import json
import re
import tomllib
from typing import Any, TypeVar

from gamecore.errors import InputError, shorten

Data = TypeVar("Data")

MAX_DEPTH = 32
GROUPED_NUMBER = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,6}|[1-9]\d?(?:,\d\d){1,8},\d{3})"  # 100,000, or India's 1,00,000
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
STRING_OR_COMMENT = re.compile(rf"{STRING.pattern}|(?:#|//).*")
INNERMOST_LIST = re.compile(r"\[([^\[\]]*)\]")
CURLY_STRING = re.compile(r"""["“”„«][^"“”»\n]*["“”»]|['‘’][^'‘’\n]*['‘’]""")
BARE_KEY = re.compile(r"\w[^=:.,#\[\]{}\n]*")
BARE_VALUE = re.compile(r"""(?!["'“”„«‘’])(?:(?!\s//)[^#\n])+""")
BARE_ITEM = re.compile(r"""(?!["'“”„«‘’])(?:(?!\s//)[^#,\]}\n])+""")


class DottedThousand(float):
    """A number typed like 1.000: one to TOML, but a thousand in much of the world."""


def parse_toml(text: str) -> dict[str, Any]:
    if (table := parse_strict_toml(text)) is not None:
        return table
    try:
        return _load(text.translate(INVISIBLE), tidy=True)
    except tomllib.TOMLDecodeError as error:
        raise _explained(error, text) from None


def parse_strict_toml(text: str) -> dict[str, Any] | None:
    """Read valid TOML; give None for anything else."""
    try:
        return _load(text)
    except tomllib.TOMLDecodeError:
        return None


def _load(text: str, tidy: bool = False) -> dict[str, Any]:
    _check_before_parsing(text)
    try:
        table = tomllib.loads(_Tidier(text).tidied() if tidy else text, parse_float=_read_float)
    except tomllib.TOMLDecodeError:
        raise
    except RecursionError:
        raise InputError("not valid TOML: brackets are nested too deeply") from None
    except ValueError:
        raise InputError("not valid TOML: a number is too long") from None
    return refuse_deep_nesting(table)


def _check_before_parsing(text: str) -> None:
    """Refuse keys that would cost the parser gigabytes, and lists whose commas it would misread."""
    bare = STRING_OR_COMMENT.sub(lambda found: "_" + "\n" * found[0].count("\n"), text)
    for number, line in enumerate(bare.split("\n"), 1):
        if line.count(".") > MAX_DEPTH and any(part.count(".") > MAX_DEPTH for part in re.split("[=,]", line)):
            raise InputError(f"line {number}: a key has more than the limit of {MAX_DEPTH} dotted parts")
    for found in INNERMOST_LIST.finditer(bare):
        try:
            refuse_unclear_commas(found[1])
        except InputError as error:
            number = bare.count("\n", 0, found.start()) + 1
            raise InputError(f"line {number}: {error}") from None


def refuse_unclear_commas(items: str) -> None:
    """Refuse a list in which a comma may as well group a number's digits as part two items.

    That is so if a part would begin with a zero, as in "1,024, 256", or if only such commas have
    no space after them, as in "1,536, 256".
    """
    spaced = re.search(r",\s+\S", items)
    for found in re.finditer(rf"(?<![\w.]){GROUPED_NUMBER}(?![\w.])", items):
        if ",0" in found[0] or (spaced and re.fullmatch(r"\d,\d{3}", found[0])):
            whole = shorten(found[0].replace(",", "")).strip("'")
            raise InputError(f"{shorten(found[0])} in a list can be read in two ways: write {whole}, or add spaces")


def refuse_deep_nesting(data: Data) -> Data:
    level: list[Any] = [data]
    for _ in range(MAX_DEPTH + 1):
        inside = (one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list))
        level = [item for items in inside for item in items]
        if not level:
            return data
    raise InputError(f"tables or lists are nested too deeply: the limit is {MAX_DEPTH} levels")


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
