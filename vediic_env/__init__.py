"""Vediic: planets, pawns, cards and trades."""

from vediic_env import pack as pack  # importing it registers it
from vediic_env import vediic_v0

__all__ = ["vediic_v0"]
