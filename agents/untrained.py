"""Which of a game's options an entrant's weights never met, for the results that rank it."""

import contextlib
from pathlib import Path

from agents.bots.submissions import main_file
from agents.choiceless import is_choiceless
from agents.names import Entrant, agent_beside, policy_in
from agents.scripted import ScriptedAgent
from agents.weight_files import Weights, read_any_weights, read_weights
from gamecore.errors import InputError
from gamecore.files import StrPath
from gamecore.game import Game


def untrained_options(one: Entrant, game: Game, folder: StrPath = ".") -> list[str]:
    """Name the options whose values a trained agent never met. The paths in its name start from `folder`."""
    weights = _weights_of(one, game, folder)
    unseen = weights.untrained_for(game) if weights else []
    return [] if unseen and is_choiceless([game]) else unseen


def _weights_of(one: Entrant, game: Game, folder: StrPath) -> Weights | None:
    if one.compiled is None or one.bot_maker or isinstance(one.compiled, ScriptedAgent):
        return None
    if isinstance(held := getattr(one.compiled, "weights", None), Weights):
        return held
    if trained := policy_in(agent_beside(one.name, folder)):
        for method in ("ppo",) if trained[0] == "ppo:" else ("planner", "ppo"):
            with contextlib.suppress(InputError):
                return read_weights(game, method, trained[1])
    elif (path := Path(folder, Path(one.name).expanduser())).exists():  # a run or a weight file, named by itself
        with contextlib.suppress(InputError):
            return read_any_weights(main_file(path))
    return None
