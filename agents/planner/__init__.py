"""The planner: it looks ahead with a game's own rules, and judges positions with a small value network."""

from agents.planner.advice import deed_values, win_chances
from agents.planner.agent import Deed, Planner

__all__ = ["Deed", "Planner", "deed_values", "win_chances"]
