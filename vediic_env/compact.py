"""The compact observation: where everything stands, as one seat sees it."""

from collections.abc import Iterator

from gamecore.compact import Constant, Feature, Number, Seat, house_rule_features, seats_from
from vediic_env.data import COLOR_NAMES, HOUSES
from vediic_env.game import Vediic
from vediic_env.state import BOX_ENLIGHTENMENT, COLORS, LONGEST_OFFER_SIDE, NEXT_TURN, ORANGE, PAWNS, SEATS, UNLIMITED

FLAGS = ("orange", "retrograde", "ascension", "rotate_starter", "gray_from_gray", "open_hands")
AMOUNTS = (
    "win_cards", "move_range", "green_range", "favoritism", "exchange_cost", "donation_size", "victims_per_purple",
    "planet_step",
)  # fmt: skip
HIGHEST_AMOUNT = 20


def features(game: Vediic, viewer: int) -> Iterator[Feature]:
    """The bounds hold for any number of players, so that one network fits them all."""
    seats = seats_from(game, viewer, SEATS)
    yield from _turn(game)
    yield from _table(game, viewer)
    yield from _kept_for_options(game, viewer)
    yield from house_rule_features(game, seats)
    for places, seat in enumerate(seats):
        yield from _seat(game, places, seat)
    yield from (Constant(name, getattr(game.options, name)) for name in FLAGS)
    yield from (Constant(name, getattr(game.options, name), HIGHEST_AMOUNT) for name in AMOUNTS)


def _turn(game: Vediic) -> Iterator[Feature]:
    options, last_spot = game.options, len(game.options.board.spots) - 1
    yield Number("phase", "phase", NEXT_TURN - 1)
    yield Number("round", "round_number", options.max_rounds, width=3)
    yield Seat("actor", "actor", optional=True)
    yield Seat("turn", "turn")
    yield Seat("target", "target", optional=True)
    yield Seat("winner", "winner", optional=True)
    yield Number("first_action", "first_action", 1)
    yield Number("moved", "moved", 1)
    yield Number("donations", "donations", options.donations_per_sequence)
    yield Number("exchanges", "exchanges", options.exchanges_per_turn or UNLIMITED, width=2)
    yield Number("offers", "offers", options.offers_per_turn)
    yield Number("planet_at_hand", "planet", COLORS - 1, optional=True)
    if options.hand_limit is None:
        yield Number("due", "due", HIGHEST_AMOUNT)
    else:
        yield Number("due", "due", max(HIGHEST_AMOUNT, COLORS * _most_cards(game)), width=2)
    yield Number("paid_colors", "paid", 2**COLORS - 1)  # a bit for each colour
    yield Number("moving_pawn", "moving_pawn", PAWNS - 1, optional=True)
    yield Number("destination", "destination", last_spot, optional=True)


def _table(game: Vediic, viewer: int) -> Iterator[Feature]:
    yield Number("justice", "justice", COLORS - 1, optional=True)
    yield Number("supply", "supply", _most_enlightenment(game))
    for color, name in enumerate(COLOR_NAMES):
        yield Number(f"{name} house", ("house", color), HOUSES)
        yield Number(f"{name} held", ("hand", viewer, color), _most_cards(game))
        yield Number(f"{name} bank", ("bank", color), _most_cards(game))
        yield Number(f"{name} charity", ("charity", color), _most_cards(game))
        yield Number(f"{name} given", ("given", color), LONGEST_OFFER_SIDE)
        yield Number(f"{name} wanted", ("wanted", color), LONGEST_OFFER_SIDE)


def _kept_for_options(game: Vediic, viewer: int) -> Iterator[Feature]:
    """These counts are kept only under the options that need them."""
    options = game.options
    if options.donations_per_turn is not None:
        yield Number("turn_donations", "turn_donations", options.donations_per_turn)
    for color, name in enumerate(COLOR_NAMES):
        if cap := options.plays_per_turn.get(name):
            yield Number(f"{name} plays", ("protections", viewer) if color == ORANGE else ("plays", color), cap)
        if options.charity == "after_turn":
            yield Number(f"{name} held_back", ("held_back", color), _most_cards(game))
    if options.victims_per_purple > 2:
        yield Number("robbed_seats", "robbed", 2**SEATS - 1)  # a bit for each seat, by its own number


def _seat(game: Vediic, places: int, seat: int | None) -> Iterator[Feature]:
    def number(name: str, field: str, *index: int, high: int, optional: bool = False, width: int = 1) -> Number:
        place = None if seat is None else (field, seat, *index)
        return Number(f"seat +{places} {name}", place, high, optional, width)

    yield number("color", "color", high=COLORS - 1, optional=True)
    for pawn in range(PAWNS):
        yield number(f"pawn_{pawn}", "pawn", pawn, high=len(game.options.board.spots) - 1, optional=True)
    yield number("enlightenment", "enlightenment", high=_most_enlightenment(game))
    yield number("skip", "skip", high=1)
    yield number("hand_size", "hand_size", high=COLORS * _most_cards(game), width=2)
    counted = "hand" if game.options.open_hands else "known"
    for color, name in enumerate(COLOR_NAMES):
        yield number(f"known_{name}", counted, color, high=_most_cards(game))


def _most_cards(game: Vediic) -> int:
    """Of any one colour."""
    return int(game.rules["cards_per_color"].max())


def _most_enlightenment(game: Vediic) -> int:
    return max(BOX_ENLIGHTENMENT, SEATS * (game.options.win_cards - 1) + 1)
