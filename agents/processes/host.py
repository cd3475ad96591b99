"""Speaks the protocol for a Python bot, inside the bot's process, and rebuilds its whole View."""

import base64
import faulthandler
import gc
import json
import os
import pickle
import random
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from agents.bots import bot_class, bot_source, describe_error, fingerprint_of_files
from agents.processes.protocol import encode
from gamecore.errors import InputError
from gamecore.game import Game, action_number
from gamecore.table import Table
from gamecore.view import Agent, Event, View

Message = dict[str, Any]
LONGEST_ERROR = 500
LONGEST_TRACEBACK = 16_000


def prepared(pickled_game: bytes, name: str, pickled_bot: bytes) -> Callable[[], None]:
    """Do in the keeper what every bot would have to repeat, and give what is left for the bot's process."""
    return partial(_serve, _warm_game(pickled_game), name, pickled_bot)


@cache
def _warm_game(pickled_game: bytes) -> Game:
    """Load all the compiled code that a view can reach, so that no decision waits for it."""
    game: Game = pickle.loads(pickled_game)  # from the process that started us, never from a file
    table = Table(game)
    table.resolve_chance()
    view = table.view(table.actor)
    view.position(), view.observation, game.rewards(table.state)
    env = view.sample_game()
    env.step(view.action_mask.argmax())
    env.last(), env.view(env.agent_selection)
    gc.freeze()  # or each fork's first collection would copy all our memory
    return game


def _serve(game: Game, name: str, pickled_bot: bytes) -> None:
    # The protocol moves to files of its own, so that the bot's print() and input() cannot disturb it.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.argv[:] = [name]
    sys.dont_write_bytecode = True  # a quick edit of the same length would go unseen
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR1, all_threads=False, chain=True)
    seat = _Seat(game, name, pickled_bot)
    for line in requests:
        message = json.loads(line)
        try:
            answer = getattr(seat, message["type"])(message)
        except BaseException as error:
            answer = _failure(error)
        if answer:
            answers.write(encode(answer))
            answers.flush()


class _Seat:
    """Has a method for each type of message."""

    def __init__(self, game: Game, name: str, pickled_bot: bytes) -> None:
        self._game, self._name, self._pickled_bot = game, name, pickled_bot

    def hello(self, message: Message) -> Message:
        _seed_global_generators(0)
        files: list[Path] = []
        if self._pickled_bot:
            pickle.loads(self._pickled_bot)
            self._make: Callable[[], Agent] = lambda: pickle.loads(self._pickled_bot)()
        else:
            loaded = set(sys.modules)
            self._make = bot_class(self._name)
            files = sorted(_own_files(bot_source(self._name), loaded))
        return {"ready": True, "wants": ["guess"], "fingerprint": fingerprint_of_files(files)}

    def start(self, message: Message) -> Message:
        seed = int(message["seed"], 16)
        _seed_global_generators(seed)
        self._seat, self._rng = message["seat"], np.random.default_rng(seed)
        self._history: list[Event] = []
        self._bot = self._make()
        return {"ready": True}

    def act(self, message: Message) -> Message:
        self._history += map(Event._make, message["events"])
        guess = np.frombuffer(bytearray(base64.b64decode(message["guess"])), self._game.state_dtype)
        action = self._bot.act(View(self._game, guess, self._seat, self._history, self._rng))
        number = action_number(action)
        if number not in message["legal"]:
            return {"error": str(self._game.illegal_action(action, message["legal"])), "kind": "illegal"}
        return {"action": number}

    def end(self, message: Message) -> None:
        del self._bot


def _seed_global_generators(seed: int) -> None:
    """Make even a bot that ignores `view.rng` repeatable."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed % 2**63)


def _own_files(source: str, loaded_before: set[str]) -> Iterator[Path]:
    """Find the bot's file, and the modules beside or below it that importing it has loaded."""
    main = Path(source if source.endswith(".py") else sys.modules[source].__file__ or "").expanduser().resolve()
    folder = main.parent if source.endswith(".py") else main.parents[source.count(".")]
    sys.path.append(str(main.parent))  # for imports inside its methods
    yield main
    for name in set(sys.modules) - loaded_before:
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        if isinstance(file, str) and os.path.isabs(file) and os.path.isfile(file):
            path = Path(file).resolve()
            if path != main and path.is_relative_to(folder) and "site-packages" not in path.relative_to(folder).parts:
                yield path


def _failure(error: BaseException) -> Message:
    shown = error.__cause__ if isinstance(error, InputError) and error.__cause__ else error
    trace = shown.__traceback__
    while trace and Path(trace.tb_frame.f_code.co_filename).is_relative_to(Path(__file__).parents[1]):
        trace = trace.tb_next  # our own calls, above the bot's
    return {
        "error": (str(error) if isinstance(error, InputError) else describe_error(error))[:LONGEST_ERROR],
        "traceback": "".join(traceback.format_exception(type(shown), shown, trace))[-LONGEST_TRACEBACK:],
    }
