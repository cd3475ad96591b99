from pathlib import Path

from gamecore.registry import make_game

VEDIIC, WHEEL, RANBHOOMI = "vediic_format_1.toml", "wheel_format_1.toml", "ranbhoomi_format_1.toml"


def edit(file, old, new):
    text = Path(file).read_text(encoding="utf-8")
    assert old in text
    Path(file).write_text(text.replace(old, new, 1), encoding="utf-8")


def options_after_reading(file):
    """Load the sample that is this file, or that names it."""
    game = make_game("ranbhoomi", RANBHOOMI) if file == RANBHOOMI else make_game("vediic", VEDIIC)
    return game.resolved_options()
