"""The board and the legal actions, worked out from a position as a player would, with none of the game's code."""

from collections import Counter, defaultdict

from tests.vediic.scenes import COLORS

HOUSES = (
    ("red", "e9 blue, c7 orange, e5 green, g7 gray", "d8 d6 f6 f8"),
    ("blue", "e9 purple, a9 green, c7 yellow", "c9 b8 d8"),
    ("green", "a9 orange, a5 gray, c7 red", "a7 b6 b8"),
    ("gray", "a5 orange, c3 green, e5 yellow, c7 purple", "b4 d4 d6 b6"),
    ("orange", "a5 blue, a1 red, c3 yellow", "a3 b2 b4"),
    ("green", "a1 gray, e1 orange, c3 purple", "c1 d2 b2"),
    ("blue", "e1 yellow, g3 green, e5 gray, c3 red", "f2 f4 d4 d2"),
    ("red", "e1 purple, i1 orange, g3 blue", "g1 h2 f2"),
    ("yellow", "i1 green, i5 gray, g3 orange", "i3 h4 h2"),
    ("purple", "i5 red, g7 green, e5 blue, g3 gray", "h6 f6 f4 h4"),
    ("purple", "i5 orange, i9 blue, g7 yellow", "i7 h8 h6"),
    ("yellow", "i9 red, e9 gray, g7 purple", "g9 f8 h8"),
)
R_HOUSE = {"yellow": 10, "purple": 1, "blue": 6, "green": 12, "red": 4, "gray": 8, "orange": 7}

STEPS = defaultdict(set)
ACTIVATED = defaultdict(set)  # by (colour, house)
for number, (tile, corners, edges) in enumerate(HOUSES, 1):
    ring = [corner.split() for corner in corners.split(", ")]
    ACTIVATED[tile, number] |= set(edges.split())
    for edge, (corner, color), (following, _) in zip(edges.split(), ring, ring[1:] + ring[:1], strict=True):
        ACTIVATED[color, number].add(corner)
        for end in (corner, following):
            STEPS[edge].add(end)
            STEPS[end].add(edge)
SPOTS = sorted(STEPS)


def everywhere(color):
    return set().union(*(ACTIVATED[color, house] for house in range(1, 13)))


def walks(spot, steps, blocked=()):
    """Give the ends of all walks of one to `steps` steps that pass no blocked spot."""
    ends = set(STEPS[spot])
    for near in STEPS[spot] if steps > 1 else ():
        if near not in blocked:
            ends |= walks(near, steps - 1, blocked)
    return ends


class Referee:
    """Says what may be played once setup is over. `options` are all of them."""

    def __init__(self, position, options, actor):
        self.table, self.options, self.progress = position, options, position["progress"]
        seats = position["seats"]
        self.me, self.others = seats[actor], dict(enumerate(seats[actor + 1 :] + seats[:actor], 1))
        self.hand = Counter(self.me["cards"])
        self.pawns = {pawn: spot for pawn, spot in enumerate(self.me["pawns"]) if spot}
        self.opposing = Counter(spot for other in self.others.values() for spot in other["pawns"] if spot)
        self.hand_sizes = {places: sum(other["cards"].values()) for places, other in self.others.items()}
        self.in_play = COLORS if options["orange"] else COLORS[:-1]
        self.actor = actor
        played = Counter(self.progress.get("plays", {}), orange=self.progress.get("protections", [0] * 7)[actor])
        caps = options["plays_per_turn"]
        self.playable = Counter(
            {color: min(held, caps.get(color, 999) - played[color]) for color, held in self.hand.items()}
        )

    def legal(self):
        return set(getattr(self, f"_{self.progress['phase']}")())

    def served(self, color):
        house = self.table["planets"][color]
        return set() if self.options["retrograde"] and house == R_HOUSE[color] else ACTIVATED[color, house]

    def is_empty(self, spot):
        return spot not in self.opposing and spot not in self.pawns.values()

    def payments(self, spot):
        blues_with_red = spot in self.pawns.values()
        red = 0 < self.opposing[spot] <= self.playable["red"] and self.playable["blue"] >= blues_with_red
        return ["play blue"] * (self.playable["blue"] > 0) + ["play red"] * red

    def moves(self, reach):
        ends = [(pawn, end) for pawn, spot in self.pawns.items() for end in reach(spot) - {spot}]
        return [f"move {pawn} {end}" for pawn, end in ends if self.is_empty(end) or self.payments(end)]

    def _turn(self):
        standing, enlightenment = set(self.pawns.values()), self.me["enlightenment"]
        options, progress, ascension = self.options, self.progress, self.options["ascension"]
        if progress["first_action"]:
            yield from (
                f"take {color}" for color in Counter(self.table["charity"]) - Counter(progress.get("held_back", {}))
            )
        if self.playable["purple"] and self._victim():
            yield "play purple"
        may_hold_more = self.table["supply"] and not (ascension and enlightenment >= 4)
        has_set = (
            len(self.hand) >= options["donation_size"] and progress["donations"] < options["donations_per_sequence"]
        )
        has_set &= progress.get("turn_donations", 0) != options["donations_per_turn"]
        if standing & self.served(self.table["justice"]) and has_set and may_hold_more:
            yield "donate"
        if self.hand.total() >= options["exchange_cost"] and progress["exchanges"] != options["exchanges_per_turn"]:
            yield from (f"exchange {color}" for color in self.table["bank"] if standing & self.served(color))
        if progress["offers"] < options["offers_per_turn"] and any(self.hand_sizes.values()):
            yield from (f"give {color}" for color in self.hand)
        if ascension and enlightenment >= 2 and (len(self.pawns) == 2 or not self.hand):
            holy = self.served(self.me["color"]) | self.served(self.table["justice"])
            yield from (f"ascend {pawn}" for pawn, spot in self.pawns.items() if spot in holy)
        if self.playable["yellow"]:
            yield "play yellow"
        yield from ["end"] if progress["moved"] else self._ways_to_move()

    def _ways_to_move(self):
        plain = self.moves(lambda spot: walks(spot, self.options["move_range"], self.opposing))
        yield from plain
        if self.playable["green"] and self._green_move():
            yield "play green"
        if self.playable["gray"] and self._gray_move():
            yield "play gray"
        if len(self.pawns) < 2 or not any(self.is_empty(move.split()[2]) for move in plain):
            yield "pass"

    def _green_move(self):
        return self.moves(lambda spot: walks(spot, self.options["green_range"]))

    def _gray_move(self):
        gray = everywhere("gray")
        return self.moves(lambda spot: set() if self.options["gray_from_gray"] and spot not in gray else gray)

    def _arrival(self):
        return self.payments(self.progress["destination"])

    def _victim(self):
        def hoards(other):
            return self.options["ascension"] and other["enlightenment"] == 4 > self.me["enlightenment"]

        robbed = [seat for seat in (self.progress["target"], *self.progress.get("robbed", ())) if seat is not None]
        done = [(seat - self.actor) % len(self.table["seats"]) for seat in robbed]
        return [f"seat +{k}" for k, other in self.others.items() if k not in done and (other["cards"] or hoards(other))]

    def _donation(self):
        return [f"pay {color}" for color in self.hand if color not in self.progress["paid"]]

    def _exchange(self):
        return [f"pay {color}" for color in self.hand]

    def _hand_limit(self):
        return self._exchange() if self.hand.total() > self.options["hand_limit"] else []

    def _penalty(self):
        return self._exchange() + ["play orange"] * (self.playable["orange"] > 0)

    def _reward_choice(self):
        return ["accept", "decline"]

    def _offer(self):
        given, wanted = Counter(self.progress["given"]), sum(self.progress["wanted"].values())
        if not wanted and given.total() < 3:
            yield from (f"give {color}" for color in self.hand - given)
        if wanted < (3 if given.total() == 1 else 1) and max(self.hand_sizes.values()) > wanted:
            yield from (f"want {color}" for color in self.in_play if color not in given)
        yield from (f"seat +{places}" for places, size in self.hand_sizes.items() if 0 < wanted <= size)

    def _answer(self):
        return ["decline"] + ["accept"] * (Counter(self.progress["wanted"]) <= self.hand)
