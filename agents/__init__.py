"""Who plays: random, scripted, search and trained agents, users' own bots, and the match runner."""

from agents.matches import MatchResult, match
from agents.names import load
from gamecore.namesakes import folders_of_namesakes

__path__ += folders_of_namesakes(__name__)

__all__ = ["MatchResult", "load", "match"]
