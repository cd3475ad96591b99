"""Who plays: random, scripted, search and trained agents, users' own bots, and the match runner."""

from agents.entrants import load
from agents.play.matches import MatchResult, match
from gamecore.namesakes import folders_of_namesakes

__path__ += folders_of_namesakes(__name__)

__all__ = ["MatchResult", "load", "match"]
