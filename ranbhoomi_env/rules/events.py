"""The board's events: a jump for the favoured side; a setback, a lost turn or death for its enemy."""

from collections.abc import Sequence

from gamecore.compiler import Record, compiled
from ranbhoomi_env.data import Deck, Event
from ranbhoomi_env.options import Options
from ranbhoomi_env.rules import ending, fights
from ranbhoomi_env.rules.basics import call_house_rule, discard, wait_for
from ranbhoomi_env.state import AFTER_COUNTER, DEATH, DEFENCE, JUMP, NONE, SKIP, START, STRIKE, TURN_END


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
    discard(state, state.turn, card)
    state.phase = TURN_END
    call_house_rule(state, rules, AFTER_COUNTER, state.turn, card, 0)


@compiled
def follow_event(state: Record, rules: Record) -> None:
    """Jump forward or fall back. The block so reached triggers nothing."""
    seat = state.turn
    state.block[seat] = rules.leads_to[state.side[seat], state.block[seat]]
    state.phase = TURN_END


@compiled
def suffer_event(state: Record, rules: Record) -> None:
    seat = state.turn
    special = rules.special[state.block[seat]]
    if special == DEATH:
        ending.die(state, rules, seat)
    elif special == SKIP:
        state.skip[seat] = True
        state.phase = TURN_END
    else:
        follow_event(state, rules)
