"""The compact observation: where everything stands, as one seat sees it."""

from collections.abc import Iterator

from gamecore.compact import Constant, Feature, Number, Seat, house_rule_features, seats_from
from ranbhoomi_env.game import Ranbhoomi
from ranbhoomi_env.options import MAX_HAND_SIZE, VICTORY_NAMES
from ranbhoomi_env.state import NEXT_TURN, PANDAVA, SEATS

MOST_DICE = 3


def features(game: Ranbhoomi, viewer: int) -> Iterator[Feature]:
    """The bounds hold for any number of players, so that one network fits them all."""
    seats = seats_from(game, viewer, SEATS)
    yield Number("phase", "phase", NEXT_TURN - 1)
    yield Number("round", "round_number", game.options.max_rounds, width=3)
    yield Seat("actor", "actor", optional=True)
    yield Seat("turn", "turn")
    yield Seat("target", "target", optional=True)
    yield Number("weapon", "weapon", len(game.options.cards.cards) - 1, optional=True)
    yield from _cards(game, seats)
    yield from house_rule_features(game, seats)
    for places, seat in enumerate(seats):
        yield from _seat(game, places, seat)
    yield from _options(game)


def _cards(game: Ranbhoomi, seats: list[int | None]) -> Iterator[Feature]:
    for number, card in enumerate(game.options.cards.cards):
        yield Number(f"{card.name} held", ("hand", seats[0], number), card.copies)
        yield Number(f"{card.name} discarded", ("discard", number), card.copies)
        if game.options.open_hands:
            yield Number(f"{card.name} undealt", ("undealt", number), card.copies)
            for places, seat in enumerate(seats[1:], 1):
                yield Number(
                    f"{card.name} open_{places}", None if seat is None else ("hand", seat, number), card.copies
                )


def _seat(game: Ranbhoomi, places: int, seat: int | None) -> Iterator[Feature]:
    def number(field: str, high: int, width: int = 1) -> Number:
        return Number(f"seat +{places} {field}", None if seat is None else (field, seat), high, width=width)

    yield number("alive", 1)
    yield number("side", PANDAVA)
    yield number("block", game.options.board.throne, width=2)
    yield number("hand_size", sum(card.copies for card in game.options.cards.cards), width=2)
    yield number("skip", 1)
    yield number("place", SEATS)


def _options(game: Ranbhoomi) -> Iterator[Feature]:
    options = game.options
    yield Constant("cards_dealt", int(game.rules["hand_size"].max()), MAX_HAND_SIZE)
    yield Constant("dice_per_throw", options.dice_per_throw, MOST_DICE)
    yield Constant("back_jump_own", options.back_jump == "own")
    yield Constant("area_attacks_block", options.area_attacks == "block")
    yield Constant("victory", VICTORY_NAMES.index(options.victory), len(VICTORY_NAMES) - 1)
    yield Constant("exact_finish", options.exact_finish)
    yield Constant("open_hands", options.open_hands)
