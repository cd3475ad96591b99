"""Who plays: random, scripted, search and trained agents, users' own bots, and the match runner."""

from agents.matches import MatchResult, match
from agents.names import load

__all__ = ["MatchResult", "load", "match"]
