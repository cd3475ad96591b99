"""Ranbhoomi: a race across the battlefield of Kurukshetra, with divine weapons."""

from ranbhoomi_env import pack as pack  # importing it registers it
from ranbhoomi_env import ranbhoomi_v0

__all__ = ["ranbhoomi_v0"]
