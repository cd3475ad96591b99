"""Vediic as a game of the contract."""

from collections.abc import Sequence
from functools import partial

from gamecore import contract
from gamecore.compiler import Array
from gamecore.game import Game, Layout, Position, Sentence, Subjects
from gamecore.showing.telling import tell
from vediic_env import features, observation, rendering, rules
from vediic_env.added_features import option_feature_names
from vediic_env.data import COLOR_NAMES
from vediic_env.house import Table
from vediic_env.narration import Change
from vediic_env.options import ADDED_OPTIONS, FORMER_RULE_SETS, RULE_SETS, Options
from vediic_env.position import read_position, write_position
from vediic_env.rules import memory
from vediic_env.state import (
    COLORS,
    ENLIGHTENMENT,
    GIVE,
    MOVE,
    NONE,
    OUTCOME_NAMES,
    PAWNS,
    PAY,
    PLAY,
    SEAT,
    SEATS,
    STATE,
    STEAL,
    STOLEN_CARD,
    TAKE,
    TRADE,
    WANT,
    actions_by_verb,
    build_rules,
)

__all__ = ["Vediic"]

SURROUNDINGS = 2  # steps

contract.implement(
    STATE,
    rules.start,
    rules.legal_actions,
    rules.chance_weights,
    rules.apply,
    observation.observe,
    rules.result,
    rules.resample,
    memory.forget,
)


class Vediic(Game):
    name = "vediic"
    is_zero_sum = True
    state_dtype = STATE
    options_schema = Options
    rule_sets = RULE_SETS
    own_rule_sets = ("balanced",)
    former_rule_sets = FORMER_RULE_SETS
    default_rules = "standard"
    data_options = ("board",)
    added_options = ADDED_OPTIONS
    setup_options = ("colors", "justice", "max_rounds")
    house_table = Table
    observation_high = features.HIGHEST_VALUE

    options: Options

    def prepare(self) -> None:
        board = self.options.board
        self.rules = build_rules(self.options)
        self.rules[0].house_rule_reads_colors = self.house_rules is not None and "color" in self.house_rules.used
        observation.write_tables(self.rules[0])
        self.action_names = tuple(name for names in actions_by_verb(self.options) for name in names)
        self.outcome_names = OUTCOME_NAMES
        of_house_rule = self.house_rules.feature_names(SEATS) if self.house_rules else ()
        self.added_features = (*option_feature_names(self.rules[0]), *of_house_rule)
        self.rules[0].added_features = len(self.added_features)
        self.observation_names = features.observation_names(board, self.added_features)
        first_move = int(self.rules[0].first_action[MOVE])
        near = (board.within(spot, SURROUNDINGS) - {spot} for spot in board.spots)
        surroundings = tuple(tuple(sorted(map(board.spots.index, spots))) for spots in near)
        self.layout = Layout(len(board.spots), features.SPOT_SIZE, first_move, PAWNS, surroundings, self._subjects())

    def _subjects(self) -> tuple[Subjects, ...]:
        first_action = self.rules[0].first_action.tolist()
        colors = COLORS, features.FIRST_COLOR, features.COLOR_SIZE
        opponents = SEATS - 1, features.FIRST_SEAT + features.SEAT_SIZE, features.SEAT_SIZE
        with_color = (Subjects(first_action[verb], *colors) for verb in (TAKE, PLAY, PAY, TRADE, GIVE, WANT))
        return *with_color, Subjects(first_action[SEAT], *opponents)

    def position(self, state: Array, viewer: int | None = None) -> Position:
        return write_position(self, state[0], viewer)

    def load_position(self, position: object) -> Array:
        return read_position(self, position)

    def witnesses(self, state: Array, outcome: int) -> Sequence[int] | None:
        now = state[0]
        if now.phase != STEAL or outcome == STOLEN_CARD + ENLIGHTENMENT or self.options.open_hands:
            return None
        return int(now.turn), int(now.target)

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
        color = state["color"][0, seat]
        return super().seat_title(state, seat) if color == NONE else COLOR_NAMES[color].capitalize()
