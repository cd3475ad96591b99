"""Optuna's search over the values of some options, which tries no combination twice."""

import contextlib
import itertools
import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from gamecore.errors import InputError
from gamecore.game import Game
from kreeda.lab.design.variants import Base

MOST_CHECKED = 50  # of one option's values, at each end
REFUSALS_PER_TRIAL = 10
RANDOM_FIRST_TRIALS = 8

Changes = dict[str, Any]
Space = Mapping[str, Sequence[Any]]


def check_space(base: Base, space: Space) -> None:
    """Refuse a value that the game takes neither alone nor beside any one other value of the search."""
    if not space:
        raise InputError("tune needs options to search, such as --vary max_rounds=20..40")
    ends = {key: [*values[:MOST_CHECKED], *values[MOST_CHECKED:][-MOST_CHECKED:]] for key, values in space.items()}
    for key, values in ends.items():
        companions = [{other: value} for other in ends if other != key for value in ends[other]]
        for value in values:
            try:
                base.changed({key: value})
            except InputError as error:
                if not any(_game_or_none(base, {key: value} | companion) for companion in companions):
                    raise InputError(f"vary: {error}") from None


def search(base: Base, space: Space, trials: int, seed: int, loss_of: Callable[[Changes, Game], float]) -> None:
    """Call `loss_of` for up to `trials` combinations. Those that the game refuses are not counted."""
    import optuna

    kinds: dict[str, Any] = {
        key: optuna.distributions.IntDistribution(0, len(values) - 1)
        if all(type(value) is int for value in values)
        else optuna.distributions.CategoricalDistribution(range(len(values)))
        for key, values in space.items()
    }
    generator = random.Random(seed)
    losses: dict[tuple[int, ...], float | None] = {}
    most = min(math.prod(map(len, space.values())), REFUSALS_PER_TRIAL * trials)
    with _quiet(optuna.logging):
        sampler = optuna.samplers.TPESampler(seed=generator.getrandbits(32), n_startup_trials=RANDOM_FIRST_TRIALS)
        tuner = optuna.create_study(sampler=sampler)
        while len(losses) < most and sum(loss is not None for loss in losses.values()) < trials:
            trial = tuner.ask(kinds)
            point = tuple(trial.params[key] for key in space)
            if point in losses:  # the same luck would give the same answer: look elsewhere next
                guesses = (
                    tuple(generator.randrange(len(values)) for values in space.values()) for _ in itertools.count()
                )
                tuner.enqueue_trial(dict(zip(space, next(one for one in guesses if one not in losses), strict=True)))
            else:
                changes = {key: space[key][place] for key, place in zip(space, point, strict=True)}
                game = _game_or_none(base, changes)
                losses[point] = loss_of(changes, game) if game else None
            tuner.tell(trial, math.inf if losses[point] is None else losses[point])


def _game_or_none(base: Base, changes: Changes) -> Game | None:
    try:
        return base.changed(changes)
    except InputError:
        return None


@contextlib.contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    before = logging.get_verbosity()
    logging.set_verbosity(logging.ERROR)
    try:
        yield
    finally:
        logging.set_verbosity(before)
