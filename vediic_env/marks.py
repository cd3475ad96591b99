"""The planets' part of the spots' features, worked out once for each planet and house.

A planet leaves a *mark* on each spot that it serves now or may activate in the next two rounds.
What a mark adds to the spot's features depends on its kind, and on the planet's role for the observer.
"""

import functools
import itertools

import numpy as np

from gamecore.bits import members
from gamecore.compiler import Array, Record, inlined, local_array
from gamecore.compiling.lanes import LANES, load, store
from gamecore.contract import DIE_FACES
from vediic_env.data import HOUSES, MAX_SPOTS
from vediic_env.features import FIRST_SPOT, SPOT, SPOT_SIZE
from vediic_env.rules.basics import house_after, is_penalty, is_retrograde_in
from vediic_env.state import COLORS, MARK_KINDS, PURPLE

ORDINARY, SATURN, OUT_OF_PLAY = PLANET_SORTS = range(3)
NOTHING, REWARD, PENALTY, AFTER_THROW = NEXT_ROUND = range(4)
NO_OR_YES = (False, True)
# The planet, whether it serves the spot now, what it brings next round, and whether it serves in two.
EVERY_KIND = itertools.product(PLANET_SORTS, NO_OR_YES, NEXT_ROUND, NO_OR_YES)
KINDS: dict[tuple[int, ...], int] = {kind: number for number, kind in enumerate(EVERY_KIND)}
SPOT_BITS = (MAX_SPOTS - 1).bit_length()
MOST_MARKS = COLORS * MAX_SPOTS


def write_marks(rules: Record) -> None:
    table, counts = rules.marks, rules.mark_count
    for planet, house in itertools.product(range(COLORS), range(1, HOUSES + 1)):
        marks = _marks_from(rules, planet, house)
        table[planet, house, : len(marks)], counts[planet, house] = marks, len(marks)
    rules.features_of_mark[:], rules.expected_pay_of_mark[:] = _features_of_every_mark(int(rules.favoritism))


def _marks_from(rules: Record, planet: int, house: int) -> list[int]:
    sort = OUT_OF_PLAY if planet >= rules.colors else SATURN if planet == PURPLE else ORDINARY
    now, following, in_two = rules.served[:, planet, house].tolist()
    brings, following_house = REWARD, house_after(house, rules.planet_step)
    if is_retrograde_in(rules, planet, house):
        brings, following = AFTER_THROW, int(rules.served_after_throw[planet])
    elif is_retrograde_in(rules, planet, following_house):
        brings, following = PENALTY, int(rules.activated[planet, following_house])
    marks = []
    for spot in members(now | following | in_two):
        kind = KINDS[sort, now >> spot & 1, brings if following >> spot & 1 else NOTHING, in_two >> spot & 1]
        marks.append(kind * MAX_SPOTS + spot)
    return marks


@functools.cache
def _features_of_every_mark(favoritism: int) -> tuple[Array, Array]:
    roles = itertools.product(NO_OR_YES, repeat=3)  # Justice's host, the observer's own, of a colour that it lacks
    features = np.array([[_features_of_mark(favoritism, role, kind) for kind in KINDS] for role in roles])
    after_throw = [brings == AFTER_THROW for _, _, brings, _ in KINDS]
    expected_pay = features[:, :, SPOT.pays_next] * after_throw
    features[:, after_throw, SPOT.pays_next] = 0
    return features.ravel(), expected_pay.ravel()


def _features_of_mark(favoritism: int, role: tuple[bool, ...], kind: tuple[int, ...]) -> Array:
    (host, own, lacking), (sort, now, brings, in_two) = role, kind
    row, cards = np.zeros(SPOT_SIZE), (favoritism if own else 1) * 0.5
    if host:
        row[SPOT.justice_now], row[SPOT.justice_in_two] = now, in_two
        row[SPOT.justice_next] = 1 / DIE_FACES if brings == AFTER_THROW else brings == REWARD
    if sort == OUT_OF_PLAY:
        return row
    if now:
        row[SPOT.trades_now], row[SPOT.own_planet_now] = 0.5, own
        row[SPOT.lacking_now], row[SPOT.purple_now] = lacking, sort == SATURN
    if brings == AFTER_THROW:
        row[SPOT.pays_next] = cards / DIE_FACES
    elif is_penalty(brings == PENALTY, own):
        row[SPOT.penalty_next] = 1
    elif brings != NOTHING:
        row[SPOT.pays_next], row[SPOT.lacking_next], row[SPOT.purple_next] = cards, lacking, sort == SATURN
    row[SPOT.pays_in_two] = cards * in_two
    return row


@inlined
def observe_marks(state: Record, rules: Record, seat: int, observation: Array) -> None:
    # All planets' marks go into one list first: the end of a loop for each planet would be guessed wrong.
    marks, count = local_array(MOST_MARKS, np.uint16), 0
    for planet in range(COLORS):
        role = 4 * (planet == state.justice) + 2 * (planet == state.color[seat]) + (state.hand[seat, planet] == 0)
        house = np.uint8(state.house[planet])
        for index in range(MAX_SPOTS):  # a fixed number is quickest; the next planet's overwrite the spare ones
            marks[np.uint64(count + index)] = rules.marks[planet, house, index] + role * MARK_KINDS * MAX_SPOTS
        count += rules.mark_count[planet, house]
    for index in range(count):
        mark, first = marks[index] >> SPOT_BITS, FIRST_SPOT + (marks[index] & (MAX_SPOTS - 1)) * SPOT_SIZE
        for half in range(0, SPOT_SIZE, LANES):
            added = load(rules.features_of_mark, mark * SPOT_SIZE + half)
            store(observation, first + half, load(observation, first + half) + added, LANES)
        if rules.expected_pay_of_mark[mark] > 0:
            observation[first + SPOT.pays_next] += rules.expected_pay_of_mark[mark]
