"""A value as it is typed after `OPTION=`."""

import re
from typing import Any

from gamecore.reading.typed_toml import GROUPED_NUMBER, parse_strict_toml, refuse_unclear_commas


def read_value(text: str) -> Any:
    """Read a value as TOML where it is that; else as a word, or a list of words with commas."""
    if (table := parse_strict_toml(f"value = {text}")) is not None:
        return table["value"]
    listed = text.strip().removeprefix("[").removesuffix("]")
    if listed != text.strip():
        refuse_unclear_commas(listed)
    words = [word.strip(" '\"") for word in split_at_commas(listed)]
    return words if len(words) > 1 else text.strip()


def split_at_commas(text: str) -> list[str]:
    """Split a list, but not a number such as 1,000 or 1,00,000, whose parts would begin with zeros."""
    if re.fullmatch(GROUPED_NUMBER, text.strip()) and ",0" in text:
        return [text.strip()]
    refuse_unclear_commas(text)
    return [word.strip() for word in text.split(",")]
