"""Dozen as Python sees it: its options, its names and its positions."""

from typing import Annotated

import numpy as np
from pydantic import Field

from gamecore import InputError, contract
from gamecore.game import Game
from gamecore.schema import Schema, Whole, parse

from . import rules

contract.implement(
    rules.STATE, rules.start, rules.legal_actions, rules.chance_weights,
    rules.apply, rules.observe, rules.result, rules.resample,
)  # fmt: skip


class Options(Schema):
    players: Whole = Field(2, ge=2, le=rules.SEATS, description="Seats at the table.")
    limit: Whole = Field(12, ge=7, le=99, description="The highest total that counts.")


class Seat(Schema):
    card: Annotated[Whole, Field(ge=1, le=rules.CARDS)]
    pips: Annotated[Whole, Field(ge=0, le=104)] = 0


class Position(Schema):
    turn: Annotated[Whole, Field(ge=0)] = 0
    seats: tuple[Seat, ...]


class Dozen(Game):
    name = "dozen"
    state_dtype = rules.STATE
    options_schema = Options
    rule_sets = {"standard": {}, "long": {"limit": 21}}
    default_rules = "standard"

    def prepare(self):
        self.rules = np.array([(self.players, self.options.limit)], rules.RULES)
        self.action_names = rules.ACTION_NAMES
        self.outcome_names = rules.OUTCOME_NAMES
        of_seats = [f"seat +{places} {what}" for places in range(rules.SEATS) for what in ("pips", "still to stop")]
        self.observation_names = ("card", "room", *of_seats)

    def witnesses(self, state, outcome):
        return [int(state[0].turn)]  # only the seat that is dealt a card sees it

    def position(self, state, viewer=None):
        now = state[0]
        seats = [{"pips": int(now.pips[seat])} for seat in range(self.players)]
        for seat in range(self.players):
            if viewer in (None, seat):
                seats[seat]["card"] = int(now.card[seat])
        return {"turn": int(now.turn), "seats": seats}

    def load_position(self, position):
        given = parse(Position, position, "position")
        cards = [seat.card for seat in given.seats]
        if not len(cards) == len(set(cards)) == self.players:
            raise InputError(f"position: seats: {self.players} players hold {self.players} different cards")
        if given.turn > self.players:
            raise InputError(f"position: turn: should be at most {self.players}, which means that all have stopped")
        state = self.new_state()
        state[0].card[: self.players] = cards
        state[0].pips[: self.players] = [seat.pips for seat in given.seats]
        state[0].turn = given.turn
        state[0].actor = given.turn if given.turn < self.players else contract.FINISHED
        return state
