"""What requests may say."""

import json
from typing import Annotated, Any

from pydantic import Field

from gamecore.contract import MAX_SEATS
from gamecore.errors import InputError
from gamecore.schema import Schema, Whole
from gamecore.storage.files import decode
from kreeda.web import limits

PERSON = "person"

Name = Annotated[str, Field(max_length=200)]


class Seat(Schema):
    agent: Name = PERSON
    name: Annotated[str, Field(max_length=limits.NAME_LENGTH)] = ""

    @property
    def is_person(self) -> bool:
        return self.agent == PERSON


Seats = Annotated[list[Seat], Field(max_length=MAX_SEATS)]


class Rules(Schema):
    game: Name
    rules: Name | None = None
    options: dict[str, Any] = {}
    seed: Whole | None = None


class NewGame(Rules):
    seats: Seats
    position: dict[str, Any] | None = None


class Question(Rules):
    agent: Name
    position: dict[str, Any]
    values: bool = False


class AtStep(Schema):
    step: Whole


class Move(AtStep):
    seat: Whole
    actions: list[Name] = Field(min_length=1, max_length=limits.ACTIONS)


class Fork(AtStep):
    seats: Seats
    seed: Whole | None = None


def read_json(raw: bytes) -> Any:
    """Read a body, which may be a file in any encoding that an editor uses."""
    try:
        return json.loads(decode(raw) or "")
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None
