"""Ranking agents: tournaments and standing ladders, sequential comparisons, and tools for bots' authors."""

from kreeda.tournaments.bot_tools import BotCheck, FolderCheck, check_bot, check_bots, new_bot
from kreeda.tournaments.comparison import Comparison, compare
from kreeda.tournaments.ratings.standings import Standing, TournamentResult
from kreeda.tournaments.running import game_record, tournament

__all__ = [
    "BotCheck",
    "Comparison",
    "FolderCheck",
    "Standing",
    "TournamentResult",
    "check_bot",
    "check_bots",
    "compare",
    "game_record",
    "new_bot",
    "tournament",
]
