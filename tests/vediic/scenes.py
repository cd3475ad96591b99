"""Setting a scene through a position, and playing it by action names."""

from vediic_env import vediic_v0

COLORS = ("yellow", "purple", "blue", "green", "red", "gray", "orange")
# Here no planet activates anything. One house on they activate only c7, e9 and i1.
IDLE_PLANETS = {"yellow": 1, "purple": 3, "blue": 3, "green": 8, "red": 2, "gray": 11, "orange": 12}
PARKED_SEATS = (
    {"color": "red", "pawns": ["a3", "g1"]},
    {"color": "blue", "pawns": ["a7", "c1"]},
    {"color": "yellow", "pawns": ["i3", "g9"]},
    {"color": "purple", "pawns": ["i7", "c9"]},
    {"color": "gray", "pawns": ["h6", "h8"]},
    {"color": "orange", "pawns": ["h2", "h4"]},
    {"color": "green", "pawns": ["b2", "d2"]},
)


class Scene:
    def __init__(self, position=None, dice=(), seed=0, **options):
        self.env = vediic_v0.env(**options)
        self.env.reset(seed=seed, options={"position": position, "dice": dice})

    def play(self, *names):
        for name in names:
            self.env.step(self.env.action_names.index(name))
        return self

    def step_aside(self):
        """Play a whole turn: any move to an empty spot, and the end."""
        taken = {spot for seat in self["seats"] for spot in seat["pawns"]}
        return self.play(min(name for name in self.legal("move") if name.split()[2] not in taken), "end")

    def legal(self, start=""):
        mask = self.env.observe(self.env.agent_selection)["action_mask"]
        return {name for name, on in zip(self.env.action_names, mask, strict=True) if on and name.startswith(start)}

    def reach(self, pawn=0):
        return {name.split()[2] for name in self.legal(f"move {pawn}")}

    @property
    def actor(self):
        return self.env.possible_agents.index(self.env.agent_selection)

    @property
    def rewards(self):
        return list(self.env.rewards.values())

    @property
    def over(self):
        return all(self.env.terminations.values())

    def __getitem__(self, key):
        return self.env.unwrapped.position()[key]

    def each(self, key):
        return [seat[key] for seat in self["seats"]]

    def cards(self, seat=0):
        return self.each("cards")[seat]

    def pawns(self, seat=0):
        return self.each("pawns")[seat]


def seat(pawns=None, *, enlightenment=0, skip=False, color=None, **cards):
    """Describe a seat: `seat("e5 -", blue=2)` has a pawn on e5, one ascended, and two blue cards."""
    described = {"cards": cards, "enlightenment": enlightenment, "skip": skip}
    if pawns:
        described["pawns"] = [None if spot == "-" else spot for spot in pawns.split()]
    return described | ({"color": color} if color else {})


def position_of(*seats, players=3, planets=None, justice="green", round=1, turn=0, charity=None):
    """Seats that are not described are parked with empty hands, and planets that are not named are idle."""
    described = [*seats, *[seat()] * (players - len(seats))]
    return {
        "round": round,
        "turn": turn,
        "justice": justice,
        "planets": IDLE_PLANETS | (planets or {}),
        "charity": charity or {},
        "seats": [parked | one for parked, one in zip(PARKED_SEATS, described, strict=False)],
    }


def scene(*seats, players=3, **keys):
    table = {key: keys.pop(key) for key in ("planets", "justice", "round", "turn", "charity") if key in keys}
    if keys.get("rules") == "simplified" or keys.get("orange") is False:
        table.setdefault("justice", "orange")
    return Scene(position_of(*seats, players=players, **table), players=players, **keys)


def after_round(*seats, players=3, round=1, **keys):
    """The round's last seat loses its turn, so the planets move on at once from the houses given."""
    last = (round - 2) % players
    described = [*seats, *[seat()] * (players - len(seats))]
    described[last] = described[last] | {"skip": True}
    return scene(*described, players=players, round=round, turn=last, **keys)


def spots(text):
    return set(text.split())
