"""What the server takes on, and how it refuses."""

from gamecore.errors import InputError

BODY_BYTES = 1_000_000
GAMES = 200
STEPS = 20_000  # of one game
REVIEWED_STEPS = 5_000
SEARCH_BUDGET = 20_000  # simulations for a decision, as in mcts:20000
THINKERS = 16  # agents, hints and reviews at work at once; other requests always find a free thread
ACTIONS = 16  # in one move
NAME_LENGTH = 40
MOVE_TIME = 30.0  # seconds for a decision of a user's bot, unless the server is given another limit


class Refusal(InputError):
    """A request that is well formed but cannot be granted. Any other InputError is a 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
