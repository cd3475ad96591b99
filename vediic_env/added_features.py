"""The features that only some rules have: those of options that add a count or a decision, and a house rule's."""

from gamecore.bits import has
from gamecore.compiler import Array, Record, compiled
from gamecore.compiling.branches import seldom_run
from gamecore.driver import seat_after
from gamecore.house.calls import observe_house_rule
from vediic_env.data import COLOR_NAMES
from vediic_env.rules.basics import plays_left
from vediic_env.state import AFTER_TURN, COLORS, HAND_LIMIT, QUESTION, SEATS, UNLIMITED


def option_feature_names(rules: Record) -> list[str]:
    """Name what `observe_added` writes before a house rule's features."""
    names = []
    if rules.hand_limit != UNLIMITED:
        names.append("phase_hand_limit")
    if rules.donations_per_turn != UNLIMITED:
        names.append("turn_donations_left")
    names += [f"{name} plays_left" for color, name in enumerate(COLOR_NAMES) if counts_plays(rules, color)]
    if rules.charity == AFTER_TURN:
        names += [f"{name} held_back" for name in COLOR_NAMES]
    if rules.victims_per_purple > 2:
        names += [f"seat +{places} robbed" for places in range(SEATS)]
    return names


@compiled
def counts_plays(rules: Record, color: int) -> bool:
    return 0 < rules.plays_per_turn[color] < UNLIMITED


@compiled
def observe_added(state: Record, rules: Record, viewer: int, row: Array) -> None:
    seldom_run()
    at = 0
    if rules.hand_limit != UNLIMITED:
        row[at] = state.phase == HAND_LIMIT
        at += 1
    if rules.donations_per_turn != UNLIMITED:
        row[at] = min(rules.donations_per_turn - state.turn_donations, 4)
        at += 1
    for color in range(COLORS):
        if counts_plays(rules, color):
            row[at] = min(plays_left(state, rules, viewer, color), 4)
            at += 1
    if rules.charity == AFTER_TURN:
        for color in range(COLORS):
            row[at + color] = state.held_back[color] * 0.5
        at += COLORS
    if rules.victims_per_purple > 2:
        for places in range(rules.players):
            row[at + places] = has(state.robbed, seat_after(viewer, places, rules.players))
        at += SEATS
    observe_house_rule(state, rules, viewer, state.phase == QUESTION, row[at:])
