"""A value as it is typed after `OPTION=`."""

import tomllib
from typing import Any


def read_value(text: str) -> Any:
    """Read a value as TOML where it is that; else as a word, or a list of words with commas."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        words = [word.strip(" '\"") for word in text.strip().removeprefix("[").removesuffix("]").split(",")]
        return words if len(words) > 1 else text.strip()
