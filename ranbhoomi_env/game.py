"""Ranbhoomi as a game of the contract."""

from collections.abc import Sequence
from functools import partial

from gamecore import contract
from gamecore.compiler import Array
from gamecore.game import Game, Layout, Position, Sentence
from gamecore.showing.telling import tell
from ranbhoomi_env import observation, rendering, rules
from ranbhoomi_env.data import SIDE_NAMES
from ranbhoomi_env.forecast import write_forecast
from ranbhoomi_env.house import Table
from ranbhoomi_env.narration import Change
from ranbhoomi_env.options import ADDED_OPTIONS, RULE_SETS, Options
from ranbhoomi_env.position import read_position, write_position
from ranbhoomi_env.rules.tables import build_rules
from ranbhoomi_env.state import DEAL, DRAWING, PLAY, SEATS, STATE, action_names, outcome_names

__all__ = ["Ranbhoomi"]

contract.implement(
    STATE,
    rules.start,
    rules.legal_actions,
    rules.chance_weights,
    rules.apply,
    observation.observe,
    rules.result,
    rules.resample,
)


class Ranbhoomi(Game):
    name = "ranbhoomi"
    is_zero_sum = True
    state_dtype = STATE
    options_schema = Options
    rule_sets = RULE_SETS
    own_rule_sets = ("balanced",)
    default_rules = "hard"
    data_options = ("board", "cards")
    added_options = ADDED_OPTIONS
    setup_options = ("sides", "max_rounds")
    house_table = Table
    observation_high = observation.HIGHEST_VALUE

    options: Options

    def prepare(self) -> None:
        deck = self.options.cards
        self.rules = build_rules(self.options)
        write_forecast(self.rules[0])
        self.action_names = action_names(deck)
        self.outcome_names = outcome_names(deck)
        self.added_features = self.house_rules.feature_names(SEATS) if self.house_rules else ()
        self.rules[0].added_features = len(self.added_features)
        self.observation_names = observation.observation_names(deck, self.added_features)
        self.layout = Layout(len(deck.cards), observation.CARD_SIZE, PLAY, 1)  # its sites are the kinds of card

    def position(self, state: Array, viewer: int | None = None) -> Position:
        return write_position(self, state[0], viewer)

    def load_position(self, position: object) -> Array:
        return read_position(self, position)

    def witnesses(self, state: Array, outcome: int) -> Sequence[int] | None:
        now = state[0]
        if now.phase not in (DEAL, DRAWING) or self.options.open_hands:
            return None
        return (int(now.turn if now.phase == DEAL else now.target),)

    def draw(
        self, state: Array, viewer: int | None = None, *, names: Sequence[str] | None = None, panel: bool = True
    ) -> str:
        return rendering.draw(rendering.Scene(self, state, viewer, names), panel)

    def describe(self, state: Array, viewer: int | None = None, *, names: Sequence[str] | None = None) -> str:
        return rendering.describe(rendering.Scene(self, state, viewer, names))

    def narrate(
        self, state: Array, choice: int, viewer: int | None = None, *, names: Sequence[str] | None = None
    ) -> list[Sentence]:
        return tell(self, rules, partial(Change, self, names=names), state, choice, viewer, names)

    def seat_title(self, state: Array, seat: int) -> str:
        return f"{SIDE_NAMES[state['side'][0, seat]].capitalize()} {seat}"
