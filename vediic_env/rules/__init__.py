"""Vediic's rules, written once. `flow` hands each step to the module that governs it."""

from vediic_env.rules.flow import apply, chance_weights, goes_on_by_itself, legal_actions, perform, proceed, result
from vediic_env.rules.guesses import resample
from vediic_env.rules.setup import start

__all__ = [
    "apply",
    "chance_weights",
    "goes_on_by_itself",
    "legal_actions",
    "perform",
    "proceed",
    "resample",
    "result",
    "start",
]
