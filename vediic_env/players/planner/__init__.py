"""What the planner sees of Vediic, and which deeds it tries."""

from agents.planner.features import register_features
from vediic_env.game import Vediic
from vediic_env.players.planner import board, deeds, partners, slots
from vediic_env.players.planner.features import FEATURES
from vediic_env.players.planner.memo import MEMO

register_features(
    Vediic,
    FEATURES,
    slots.write_slots,
    MEMO,
    situations=deeds.situation,
    pruning=deeds.worth_trying,
    stepping=deeds.advance,
    board=board.board_in_play,
    partners=partners.partners,
    expansions=12,
    guesses=1,
    discount=0.004,
)
