"""The board's events: a jump for the favoured side; a setback, a lost turn or death for its enemy."""

from collections.abc import Sequence

from gamecore.compiler import Record, compiled
from ranbhoomi_env import moments
from ranbhoomi_env.data import Deck, Event
from ranbhoomi_env.options import Options
from ranbhoomi_env.rules import ending, fights
from ranbhoomi_env.rules.basics import call_before, call_house_rule, wait_for
from ranbhoomi_env.state import DEATH, DEFENCE, JUMP, NONE, SKIP, START, STRIKE, TURN_END


def leads_to(options: Options, event: Event, side: str) -> int:
    """Give the block where an event sends a token: on to its side's next event, or back to a previous one."""
    if event.special:
        return event.block
    if event.side == side:
        return min((block for block in options.board.blocks_of(side) if block > event.block), default=event.block)
    followed = side if options.back_jump == "own" else event.side
    return max((block for block in options.board.blocks_of(followed) if block < event.block), default=START)


def counters_on(deck: Deck, event: Event) -> Sequence[str]:
    """Name the cards that counter an event's weapon: the usual ones, unless the block has its own list."""
    if event.countered_only_by is not None:
        return event.countered_only_by
    return fights.counters_of(deck, event.weapon) if event.weapon else ()


@compiled
def meet_event(state: Record, rules: Record) -> None:
    seat = state.turn
    side, block = state.side[seat], state.block[seat]
    if rules.favoured[block] == side:
        state.phase = TURN_END if rules.leads_to[side, block] == block else JUMP
    elif rules.weapon[block] != NONE and state.hand_size[seat]:  # even if no card fits: being asked tells nothing
        wait_for(state, seat, DEFENCE)
    else:
        state.phase = STRIKE


@compiled
def counter_event(state: Record, rules: Record, card: int) -> None:
    wait_for(state, state.turn, TURN_END)
    call_house_rule(state, rules, moments.AFTER_COUNTER, state.turn, card, 0)


@compiled
def follow_event(state: Record, rules: Record) -> None:
    seat = state.turn
    block = state.block[seat]
    steps = rules.leads_to[state.side[seat], block] - block
    moment = moments.JUMP_SIZE if steps > 0 else moments.SETBACK_SIZE
    if not (steps and call_before(state, rules, moment, seat, block, 0, abs(steps))):
        carry(state, rules, steps)


@compiled
def carry(state: Record, rules: Record, steps: int) -> None:
    """Jump forward or fall back. The block so reached triggers nothing, unless a house rule has made it the throne."""
    seat = state.turn
    state.block[seat] = max(START, min(state.block[seat] + steps, rules.throne))
    state.phase = TURN_END
    if state.block[seat] == rules.throne:
        ending.reach_throne(state, rules, seat)
    elif steps:
        call_house_rule(state, rules, moments.AFTER_JUMP if steps > 0 else moments.AFTER_SETBACK, seat, abs(steps), 0)


@compiled
def suffer_event(state: Record, rules: Record) -> None:
    seat = state.turn
    block = state.block[seat]
    if rules.special[block] == DEATH:
        ending.die(state, rules, seat)
    elif rules.special[block] != SKIP:
        follow_event(state, rules)
    elif not call_before(state, rules, moments.BEFORE_LOST_TURN, seat, block, 0, 1):
        lose_turn(state, rules, block)


@compiled
def lose_turn(state: Record, rules: Record, block: int) -> None:
    state.skip[state.turn] = True
    state.phase = TURN_END
    call_house_rule(state, rules, moments.AFTER_LOST_TURN, state.turn, block, 0)
