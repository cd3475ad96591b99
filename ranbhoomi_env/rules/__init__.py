"""Ranbhoomi's rules, written once. `flow` hands each step to the module that governs it."""

from ranbhoomi_env.rules.ending import result
from ranbhoomi_env.rules.flow import apply, chance_weights, goes_on_by_itself, legal_actions, perform, proceed, start
from ranbhoomi_env.rules.hidden import resample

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
