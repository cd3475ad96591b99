"""Keeping keys out of what Kreeda stores and shows of a bot: its name, its errors and its output."""

import os
import re

from gamecore.errors import InputError

KEY_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)[_\d]*$|API_?KEY", re.IGNORECASE)
# A key in the form that most providers use, or the password or key in an address.
LIKE_A_KEY = re.compile(r"\bsk-(?=[\w-]*[A-Za-z\d]{20})[\w-]+|(?<=://)[^/\s:@]*:[^/\s@]+(?=@)|(?<=[?&]key=)[\w-]+")
SHORTEST_KEY = 8  # anything shorter is a setting, or a stand-in such as "none"
SHORTEST_PART = 12  # a message that was cut short may hold only a part of a key
HIDDEN = "[key]"


def without_keys(text: str) -> str:
    """Find all before hiding any: two keys may begin alike, and without its beginning one would not be known."""
    covered = {at for found in LIKE_A_KEY.finditer(text) for at in range(*found.span())}
    for key in _keys():
        size = min(len(key), SHORTEST_PART)
        parts = {key[at : at + size] for at in range(len(key) - size + 1)}
        if any(part in text for part in parts):
            covered |= {at + n for at in range(len(text)) if text[at : at + size] in parts for n in range(size)}
    if not covered:
        return text
    return "".join(HIDDEN if at in covered else letter for at, letter in enumerate(text) if not {at - 1, at} <= covered)


def require_no_key(name: str) -> None:
    if LIKE_A_KEY.search(name) or any(key in name for key in _keys()):
        raise InputError(
            f"{without_keys(name)}: a name is stored with results, so it may hold no key;"
            " have the bot read the key from an environment variable"
        )


def _keys() -> list[str]:
    values = (os.environ[name].strip() for name in os.environ if KEY_VARIABLE.search(name))
    return [value for value in values if len(value) >= SHORTEST_KEY and not os.path.exists(value)]
