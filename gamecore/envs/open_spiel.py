"""Any game of the contract as a `pyspiel.Game`, with explicit chance and information states."""

import functools
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple
from urllib.parse import quote, unquote

import numpy as np
import pyspiel

from gamecore.compiler import Array
from gamecore.contract import DICE, MAX_SEATS
from gamecore.driver import is_chance, is_over
from gamecore.errors import InputError, shorten
from gamecore.game import Game, actor_of, copy_states
from gamecore.table import unseen_name
from gamecore.view import View, guess_at

STEPS_IN_A_TURN = 1000  # no rule bounds them, but OpenSpiel asks for a longest game
LONGEST_GAME = 2**30


class Step(NamedTuple):
    actor: str
    name: str
    witnesses: Sequence[int] | None  # None for all

    def as_seen_by(self, seat: int) -> "Step":
        is_seen = self.witnesses is None or seat in self.witnesses
        return self if is_seen else Step(self.actor, unseen_name(self.name), None)


class Play:
    """A game in progress. OpenSpiel clones a state by copying its attributes deeply, and this makes that quick."""

    def __init__(self, state: Array, steps: Sequence[Step] = ()) -> None:
        self.state, self.actor, self.steps = copy_states(state), actor_of(state), list(steps)
        self.choices: Mapping[int, int] | Sequence[int] | None = None  # once they have been listed

    def __deepcopy__(self, memo: object) -> "Play":
        return Play(self.state, self.steps)


class OpenSpielGame(pyspiel.Game):
    """Its parameters are `rules`, `players`, and `options`: any others, as percent-encoded JSON."""

    kind: ClassVar[type[Game]]

    def __init__(self, params: Mapping[str, Any] | None = None, game: Game | None = None) -> None:
        given = {**_default_parameters(self.kind), **(params or {})}
        self.game = game = game or _game_for(self.kind, given["rules"], given["players"], given["options"])
        rounds = getattr(game.options, "max_rounds", LONGEST_GAME)
        info = pyspiel.GameInfo(
            num_distinct_actions=len(game.action_names),
            max_chance_outcomes=len(game.outcome_names),
            num_players=game.players,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0 if game.is_zero_sum else None,
            max_game_length=min(LONGEST_GAME, (rounds + 1) * game.players * STEPS_IN_A_TURN),
        )
        super().__init__(_game_type(self.kind), info, given)

    def __reduce__(self) -> tuple[Any, ...]:
        return open_spiel_game, (self.game,)

    def new_initial_state(self) -> "OpenSpielState":
        return OpenSpielState(self, Play(self.game.opening_state))

    def state_from(self, view: View) -> "OpenSpielState":
        """Give a state in which a seat knows just what its view shows, for a bot that searches with OpenSpiel."""
        if view.game.rules.tobytes() != self.game.rules.tobytes():
            raise InputError("this view is of a game under other rules")
        steps = [Step(_actor_name(-1 if seat is None else seat), name, None) for seat, name in view.history]
        return OpenSpielState(self, Play(view._guess, steps))

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "Observer":
        if isinstance(iig_obs_type, Mapping):  # OpenSpiel gives the parameters alone where it has no type
            iig_obs_type, params = None, iig_obs_type
        asked = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        if params or not asked.public_info or asked.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise InputError("an observer sees what one seat does, and takes no parameters")
        return Observer(self.game, asked.perfect_recall)


class OpenSpielState(pyspiel.State):
    def __init__(self, game: OpenSpielGame, play: Play) -> None:
        super().__init__(game)
        self.play = play

    @property
    def _game(self) -> Game:
        return self.get_game().game

    def current_player(self) -> int:
        if self.play.actor >= 0:
            return self.play.actor
        return pyspiel.PlayerId.CHANCE if is_chance(self.play.actor) else pyspiel.PlayerId.TERMINAL

    def is_terminal(self) -> bool:
        return is_over(self.play.actor)

    def _choices(self) -> Any:
        play, game = self.play, self._game
        if play.choices is None:
            is_drawn = is_chance(play.actor)
            play.choices = game.chance_weights(play.state) if is_drawn else game.legal_actions(play.state)
        return play.choices

    def _legal_actions(self, player: int) -> list[int]:
        return sorted(self._choices())

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if not is_chance(self.play.actor):
            raise InputError("chance is not to act")
        total = sum(self._choices().values())
        return [(outcome, weight / total) for outcome, weight in sorted(self._choices().items())]

    def _apply_action(self, action: int) -> None:
        play, game = self.play, self._game
        if action not in self._choices():  # compiled code checks nothing
            if play.actor >= 0:
                raise game.illegal_action(action, self._choices())
            raise InputError(
                "the game is over" if self.is_terminal() else f"the outcome {shorten(action)} cannot come now"
            )
        witnesses = game.witnesses(play.state, action) if DICE != play.actor < 0 else None
        step = Step(_actor_name(play.actor), self._action_to_string(self.current_player(), action), witnesses)
        play.actor, play.choices = game.apply(play.state, action), None
        play.steps.append(step)

    def _action_to_string(self, player: int, action: int) -> str:
        return (self._game.outcome_names if player == pyspiel.PlayerId.CHANCE else self._game.action_names)[action]

    def returns(self) -> list[float]:
        """A game that hits the round cap pays nobody."""
        return self._game.rewards(self.play.state).tolist() if self.is_terminal() else [0.0] * self.num_players()

    def resample_from_infostate(self, player_id: int, probability_sampler: Callable[[], float]) -> "OpenSpielState":
        """Draw anew what a seat cannot see. Its `history()` begins there, and no seat recalls what that one missed."""
        seat = _checked_seat(self._game, player_id)
        guess = guess_at(self._game, self.play.state, seat, int(probability_sampler() * 2**53))
        return OpenSpielState(self.get_game(), Play(guess, [step.as_seen_by(seat) for step in self.play.steps]))

    def __str__(self) -> str:
        return json.dumps(self._game.position(self.play.state))


class Observer:
    """An information state is a string alone, since a game's history has no fixed length."""

    def __init__(self, game: Game, perfect_recall: bool) -> None:
        self._game, self._recalls = game, perfect_recall
        self.tensor = None if perfect_recall else np.zeros(len(game.observation_names), np.float32)
        self.dict = {} if perfect_recall else {"observation": self.tensor}

    def set_from(self, state: OpenSpielState, player: int) -> None:
        """The observation is defined only between chance steps, as in the envs. At one it is all 0."""
        seat, play = _checked_seat(self._game, player), state.play
        if self.tensor is not None:
            self.tensor[:] = 0 if is_chance(play.actor) else self._game.observation(play.state, seat)

    def string_from(self, state: OpenSpielState, player: int) -> str:
        seat = _checked_seat(self._game, player)
        seen = [step.as_seen_by(seat) for step in state.play.steps] if self._recalls else []
        position = json.dumps(self._game.position(state.play.state, seat))
        return "\n".join([f"seat {seat}", *(f"{step.actor}: {step.name}" for step in seen), position])


def open_spiel_game(game: Game) -> OpenSpielGame:
    usual = type(game)(game.rule_set).resolved_options()
    changed = {key: value for key, value in game.resolved_options().items() if usual.get(key, ...) != value}
    changed.pop("players", None)
    options = quote(json.dumps(changed, separators=(",", ":")), safe="")
    return registered(type(game))({"rules": game.rule_set, "players": game.players, "options": options}, game)


@functools.cache
def registered(kind: type[Game]) -> type[OpenSpielGame]:
    """Let `pyspiel.load_game` find the game, as "kreeda_NAME"."""
    made = type(f"OpenSpiel{kind.__name__}", (OpenSpielGame,), {"kind": kind})
    pyspiel.register_game(_game_type(kind), made)
    return made


@functools.cache
def _default_parameters(kind: type[Game]) -> dict[str, Any]:
    return {"rules": kind.default_rules, "players": kind().players, "options": quote("{}")}


@functools.lru_cache(32)
def _game_for(kind: type[Game], rules: str, players: int, options: str) -> Game:
    return kind(rules, **json.loads(unquote(options)) | {"players": players})


def _game_type(kind: type[Game]) -> Any:
    kinds = pyspiel.GameType
    return kinds(
        short_name=f"kreeda_{kind.name}",
        long_name=f"Kreeda's {kind.name.capitalize()}",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM if kind.is_zero_sum else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=MAX_SEATS,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_default_parameters(kind),
    )


def _actor_name(actor: int) -> str:
    return str(actor) if actor >= 0 else "chance"


def _checked_seat(game: Game, player: int) -> int:
    if not 0 <= player < game.players:
        raise InputError(f"the player should be a seat from 0 to {game.players - 1}, not {shorten(player)}")
    return player
