"""Games that the planner learns from, and their TD(λ) targets.

Each state at rest is a sample. Its *backup* is what looking one deed ahead makes of it, and its target is
that plus λ times the next sample's target less that sample's value. The backup is a mean over the deed's
chance, so the luck of a steal or a throw does not enter the target.
"""

import numpy as np

from agents.planner import features
from agents.planner.features import AT_REST
from agents.planner.network import row_in
from agents.planner.playing import child_for, needs_new_tree, noisy_best
from agents.planner.search import NO_NODE, ROOT, Search, begin_tree, expand, write_result
from agents.planner.simd import load, store
from gamecore import contract, driver
from gamecore.compiler import Array, Record, compiled, kernel, local_array, record
from gamecore.contract import CHANCE_STREAMS, MAX_SEATS
from gamecore.streams import random_fraction

SAMPLE = record(
    target=(np.float32, MAX_SEATS),  # at first the backup
    value=(np.float32, MAX_SEATS),
    priors=(np.float32, MAX_SEATS),
    first_row=np.int32,  # of its seats' slots
    players=np.int32,
    round_number=np.int32,
    has_backup=np.bool_,
)
PLAY = record(
    seed=np.uint64,
    trace_decay=np.float32,
    discount=np.float32,
    noise=np.float64,
    offer_share=np.float64,
    # Totals.
    samples=np.int64,
    rows=np.int64,
    games=np.int64,
    capped=np.int64,
    rounds=np.int64,
)


@kernel
def play_games(
    openings: Array, rules: Array, shares: Array, search: Search, play: Array, first_game: int, least_samples: int,
    actions: Array, learner: int, game: Array, samples: Array, rows: Array,
) -> None:  # fmt: skip
    """Play whole games of self-play until there are enough samples; or else go through one game's `actions`.

    `shares` are the variants' running totals. `game` is room for two states. Only `learner` plans in a given game.
    """
    totals, luck, stream = play[0], local_array(CHANCE_STREAMS, np.uint64), local_array(1, np.uint64)
    number = first_game
    while number == first_game or totals.samples < least_samples:
        driver.seed_luck(luck, totals.seed, number)
        stream[0] = driver.agent_stream_start(totals.seed, number, 0)
        variant, ticket = 0, random_fraction(stream, 0)
        while shares[variant] < ticket:
            variant += 1
        search.planning[0].offers = random_fraction(stream, 0) < totals.offer_share
        search.evaluator.accumulator[0].is_fresh = True
        game[0] = openings[variant]
        first = totals.samples
        play_game(game, rules[variant], search, totals, luck, stream, actions, learner, samples, rows)
        write_targets(game[0], rules[variant], samples[first : totals.samples], totals)
        totals.games += 1
        totals.capped += game[0].actor == contract.CAPPED
        totals.rounds += game[0].round_number
        number += 1


@compiled
def play_game(
    game: Array, rules: Record, search: Search, totals: Record, luck: Array, stream: Array, actions: Array,
    learner: int, samples: Array, rows: Array,
) -> None:  # fmt: skip
    """A game that outgrows the room for samples is left unfinished."""
    state, nodes, played, first = game[0], search.nodes, 0, totals.samples
    at = NO_NODE  # the state's node in the last tree
    while not driver.is_over(state.actor) and totals.samples + 2 < len(samples):
        is_at_rest = features.situation(state, rules) == AT_REST
        plans = len(actions) == 0 or state.actor == learner or state.actor < 0
        if is_at_rest or (plans and needs_new_tree(state, search, at)):
            begin_tree(state, rules, search, False)
            if is_at_rest:
                give_backup(samples[first : totals.samples], nodes[ROOT].chances)
                add_sample(rules, search, totals, samples, rows)
            at = NO_NODE
            if plans:
                search.listing[0].seat, at = state.actor, ROOT
                expand(rules, search, np.int64(ROOT))  # type: ignore[arg-type]
                give_backup(samples[first : totals.samples], nodes[ROOT].chances)
        if state.actor < 0:
            choice = driver.draw_outcome(state, rules, luck)
        elif len(actions):
            choice, played = np.int64(actions[played]), played + 1  # type: ignore[assignment]
        else:
            choice = noisy_best(nodes, at, totals.noise, stream)
        at = child_for(nodes, at, choice)
        if at != NO_NODE and nodes[at].needs_consent and totals.samples > first:
            samples[totals.samples - 1].has_backup = False  # it counted on a yes, and the real answer is to come
        game[1] = state
        if features.advance(state, rules, choice):
            begin_tree(state, rules, search, True)
            give_backup(samples[first : totals.samples], nodes[ROOT].chances)
            add_sample(rules, search, totals, samples, rows)
            game[0], at = game[1], NO_NODE
            contract.apply(state, rules, choice)


@compiled
def add_sample(rules: Record, search: Search, totals: Record, samples: Array, rows: Array) -> None:
    """Keep the state that has just been judged."""
    sample, slots = samples[totals.samples], search.evaluator.slots
    store(sample.value, 0, load(search.nodes[ROOT].chances, 0, MAX_SEATS))
    store(sample.priors, 0, load(search.evaluator.accumulator[0].priors, 0, MAX_SEATS))
    sample.first_row, sample.players, sample.has_backup = totals.rows, rules.players, False
    sample.round_number = search.states[ROOT].round_number
    board_row = search.evaluator.accumulator[0].board_row
    for seat in range(rules.players):
        held, kept = slots[seat], rows[totals.rows + seat]
        for slot in range(len(held)):
            kept[slot] = row_in(held[slot], board_row)
    totals.samples += 1
    totals.rows += rules.players


@compiled
def give_backup(samples: Array, chances: Array) -> None:
    """Give the last sample its backup, unless it has one."""
    if len(samples) and not samples[-1].has_backup:
        store(samples[-1].target, 0, load(chances, 0, MAX_SEATS))
        samples[-1].has_backup = True


@compiled
def write_targets(last_state: Record, rules: Record, samples: Array, settings: Record) -> None:
    if len(samples) == 0:
        return
    ending = local_array(MAX_SEATS, np.float32)
    store(ending, 0, load(samples[-1].value, 0, MAX_SEATS))
    if driver.is_over(last_state.actor):
        write_result(last_state, rules, ending)
    give_backup(samples, ending)
    for index in range(len(samples) - 2, -1, -1):
        sample, following = samples[index], samples[index + 1]
        surprise = load(following.target, 0, MAX_SEATS) - load(following.value, 0, MAX_SEATS)
        target = load(sample.target, 0, MAX_SEATS) + surprise * settings.trace_decay
        if following.round_number != sample.round_number:
            target = target * (1 - settings.discount) + settings.discount / rules.players
        store(sample.target, 0, target)
