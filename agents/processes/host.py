"""Speaks the protocol for a Python bot, inside the bot's process, and rebuilds its whole View."""

import base64
import contextlib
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
from typing import Any, BinaryIO

import numpy as np

from agents.bots.batched import batch_of, read_actions
from agents.bots.data import fingerprint_of_files
from agents.bots.keys import without_keys
from agents.bots.loading import LoadedBot, describe_error
from agents.bots.programs import Program
from agents.bots.watching import FileWatch, closely
from agents.processes.protocol import WANTS_NARRATION, encode
from gamecore.compiler import Array
from gamecore.errors import InputError
from gamecore.game import Game, action_number
from gamecore.table import Table
from gamecore.view import Decisions, Event, View, action_of

Message = dict[str, Any]
LONGEST_ERROR = 500
LONGEST_TRACEBACK = 16_000


def prepared(pickled_game: bytes, pickled_program: bytes) -> Callable[[], None]:
    """Do in the keeper what every bot would have to repeat, and give what is left for the bot's process."""
    return partial(_serve, _warm_game(pickled_game), pickle.loads(pickled_program))


@cache
def _warm_game(pickled_game: bytes) -> Game:
    """Load all the compiled code that a view can reach, so that no decision waits for it."""
    game: Game = pickle.loads(pickled_game)  # from the process that started us, never from a file
    table = Table(game)
    table.resolve_chance()
    view = table.view(table.actor)
    view.position(), view.observation, game.rewards(table.state)
    with contextlib.suppress(Exception):  # a page's fault is for the bot that wants a prompt to meet
        View(game, table.state, table.actor, (), view.rng).prompt()
    batch_of(game, Decisions.single(game, table.state, 0), np.zeros(1, np.uint64))
    env = view.sample_game()
    env.step(view.action_mask.argmax())
    env.last(), env.view(env.agent_selection)
    gc.freeze()  # or each fork's first collection would copy all our memory
    return game


def _serve(game: Game, program: Program) -> None:
    # The protocol moves to files of its own, so that the bot's print() and input() cannot disturb it.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.argv[:] = [program.name]
    sys.dont_write_bytecode = True  # a quick edit of the same length would go unseen
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR1, all_threads=False, chain=True)
    seat = _Host(game, program, requests, answers)
    told = 0
    with seat.watch:
        for line in requests:
            message = json.loads(line)
            try:
                with closely() if seat.is_on_trial else contextlib.nullcontext():
                    answer = getattr(seat, message["type"])(message)
            except BaseException as error:
                answer = _failure(error)
                if message["type"] == "hello" and isinstance(error, InputError):
                    answer["kind"] = "illegal"
            if answer:
                if len(seat.watch.read) > told:
                    answer["files"] = [str(file) for file in list(seat.watch.read)[told:]]
                    told += len(answer["files"])
                answers.write(encode(answer))
                answers.flush()


class _Host:
    """Has a method for each type of message."""

    def __init__(self, game: Game, program: Program, requests: BinaryIO, answers: BinaryIO) -> None:
        self._game, self._program, self._requests, self._answers = game, program, requests, answers
        self._bot: Any = None
        self.watch, self.is_on_trial = FileWatch(program.home, every_thread=True), program.is_on_trial

    def hello(self, message: Message) -> Message:
        _seed_global_generators(0)
        files: list[Path] = []
        if pickled := self._program.pickled:
            pickle.loads(pickled)
            self._make: Callable[[], Any] = lambda: pickle.loads(pickled)()
            self._is_batched = self._program.is_batched
        else:
            imported = set(sys.modules)
            self._make = loaded = LoadedBot(self._program.name)
            loaded.scope.__enter__()  # for good: the process is the bot's alone, and so are its threads
            files = sorted(_imported_files(loaded, imported))
            self.watch.folders = loaded.scope.watch.folders
            self.watch.read |= dict.fromkeys(loaded.files)
            self._is_batched = loaded.is_batched
        if self._is_batched:
            self._bot = self._make()
        fingerprint = fingerprint_of_files(files)
        return {"ready": True, "wants": ["guess"], "fingerprint": fingerprint, "batched": self._is_batched}

    def start(self, message: Message) -> Message:
        seed = int(message["seed"], 16)
        _seed_global_generators(seed)
        self._seat, self._rng = message["seat"], np.random.default_rng(seed)
        self._history: list[Event] = []
        self._sentences: list[str] = []
        if not self._is_batched:
            self._bot = self._make()
        return {"ready": True}

    def act(self, message: Message) -> Message:
        self._history += map(Event._make, message["events"])
        guess = self._states_in(message["guess"])
        if self._is_batched:
            answer = self._decide(guess, self._rng.integers(2**64, size=1, dtype=np.uint64))
            return {"action": answer["actions"][0]} if "actions" in answer else answer
        self._told: list[int] = []  # how many sentences there are at this decision, once the bot has asked
        narrator = partial(self._narration, self._told)
        action = self._bot.act(View(self._game, guess, self._seat, self._history, self._rng, narrator))
        try:
            action = action_of(self._game, action)
            if action_number(action) not in message["legal"]:
                raise self._game.illegal_action(action, message["legal"])
        except InputError as error:
            return {"error": str(error), "kind": "illegal"}
        return {"action": action_number(action)}

    def act_batch(self, message: Message) -> Message:
        _seed_global_generators(message["seeds"][0])
        return self._decide(self._states_in(message["guesses"]), np.array(message["seeds"], np.uint64))

    def end(self, message: Message) -> None:
        if not self._is_batched:
            self._bot = None

    def _decide(self, guesses: Array, seeds: Array) -> Message:
        rows = np.arange(len(guesses))
        batch, _ = batch_of(self._game, Decisions(guesses, self._game.rules, rows, 0 * rows, seeds), seeds)
        answer = self._bot.act_batch(batch)
        try:
            return {"actions": read_actions(self._game, answer, len(rows)).tolist()}
        except InputError as error:
            return {"error": str(error), "kind": "illegal"}

    def _states_in(self, text: str) -> Array:
        return np.frombuffer(bytearray(base64.b64decode(text)), self._game.state_dtype)

    def _narration(self, told: list[int]) -> list[str]:
        """Only the referee can tell the game. It is asked once a decision at most, and only about the latest."""
        if not told and told is self._told:
            self._answers.write(WANTS_NARRATION)
            self._answers.flush()
            self._sentences += json.loads(self._requests.readline())["sentences"]
            told.append(len(self._sentences))
        if not told:
            raise InputError("in a bot's own process, ask a view for its narration during the act that it came with")
        return self._sentences[: told[0]]


def _seed_global_generators(seed: int) -> None:
    """Make even a bot that ignores `view.rng` repeatable."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed % 2**63)


def _imported_files(bot: LoadedBot, loaded_before: set[str]) -> Iterator[Path]:
    """Find the bot's file, and the modules beside or below it that importing it has loaded."""
    main = Path(bot.module.__file__ or "").resolve()
    folder = main.parents[bot.name.source.count(".")] if bot.name.is_module else main.parent
    yield main
    for name in {*(set(sys.modules) - loaded_before), *bot.scope.modules} & sys.modules.keys():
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
        "error": describe_error(error)[:LONGEST_ERROR],
        "traceback": without_keys("".join(traceback.format_exception(type(shown), shown, trace)))[-LONGEST_TRACEBACK:],
    }
