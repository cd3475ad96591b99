"""The book's board and cards, and a referee who plays by them. It shares nothing with the game's code."""

from collections import Counter

EVENTS = {
    "pandava": {
        4: None, 11: "aindrastra", 19: "agneyastra", 27: "varunastra", 32: "nagastra", 37: None, 46: "agneyastra",
        50: None, 55: "brahmastra", 62: None, 68: "aindrastra", 75: "vishoshanastra", 78: None, 82: "varunastra",
        87: None, 93: None, 97: None,
    },
    "kaurava": {
        8: None, 15: "sammohanastra", 24: "vayavyastra", 30: None, 35: "sammohanastra", 42: "aindrastra", 48: None,
        52: "indrajala", 58: "agneyastra", 67: "shailastra", 73: "vayavyastra", 76: "rudrastra", 80: "narayanastra",
        85: "nagastra", 89: "bhargavastra", 95: None, 99: None,
    },
}  # fmt: skip
ENEMY = {"kaurava": "pandava", "pandava": "kaurava"}
SPECIAL = {78: "skip", 80: "skip", 97: "death", 99: "death"}
PLAIN = set(range(1, 100)) - set(EVENTS["pandava"]) - set(EVENTS["kaurava"])

# Level, impact (steps back, "skip" or None), and the counters printed on the card.
CARDS = {
    "brahmastra": (1, 3, "brahmashira rudrastra svarna_kavach"),
    "brahmashira": (1, 3, "svarna_kavach"),
    "narayanastra": (1, "skip", "svarna_kavach"),
    "bhargavastra": (1, 3, "brahmashira svarna_kavach"),
    "svarna_kavach": (1, None, ""),
    "rudrastra": (1, 3, "svarna_kavach"),
    "agneyastra": (2, 2, "varunastra"),
    "varunastra": (2, 2, "vayavyastra vishoshanastra"),
    "vayavyastra": (2, 2, "shailastra aindrastra"),
    "aindrastra": (2, 2, ""),
    "shailastra": (2, 2, ""),
    "vishoshanastra": (2, None, ""),
    "tvashtastra": (2, 2, "pragyashtra"),
    "nagastra": (3, 1, "suparnastra"),
    "suparnastra": (3, None, ""),
    "sammohanastra": (3, 1, "pragyashtra"),
    "indrajala": (3, 1, ""),
    "antardhyan": (3, None, "indrajala"),
    "pramohanastra": (3, 1, "pragyashtra"),
    "pragyashtra": (3, None, ""),
    "manavastra": (3, 1, "antardhyan"),
}
BOX = {card: level for card, (level, _, _) in CARDS.items()}
WEAPONS = [card for card, (_, impact, _) in CARDS.items() if impact]
AREA_WEAPONS = ("brahmastra", "brahmashira")


def counters(weapon):
    level, _, printed = CARDS[weapon]
    return {weapon, *printed.split(), *(card for card in CARDS if CARDS[card][0] < level)}


def sent_to(side, block, back_jump="enemy"):
    """Where a token ends that lands on a block and counters nothing."""
    if block in SPECIAL or block in PLAIN or block == 100:
        return block
    if block in EVENTS[side]:
        return min(event for event in EVENTS[side] if event > block)
    return max(event for event in [0, *EVENTS[side if back_jump == "own" else ENEMY[side]]] if event < block)


class Referee:
    """`play` yields (seat, choices) and is sent the choice. Seat None is the die."""

    def __init__(self, seats, options):
        self.options = options
        self.sides = [seat["side"] for seat in seats]
        self.blocks = [seat["block"] for seat in seats]
        self.hands = [Counter(seat["cards"]) for seat in seats]
        self.skips, self.finished, self.dead, self.round = set(), [], [], 1

    def racing(self):
        return [seat for seat in range(len(self.sides)) if seat not in self.finished + self.dead]

    def play(self):
        for self.round in range(1, self.options["max_rounds"] + 1):  # noqa: B020
            for seat in range(len(self.sides)):
                if seat in self.skips:
                    self.skips.remove(seat)
                elif seat in self.racing():
                    yield from self.turn(seat)
                    if rewards := self.rewards():
                        return rewards
        return [0] * len(self.sides)

    def turn(self, seat):
        yield seat, {"roll"}
        block = self.blocks[seat] + (yield None, set(range(1, 7)))
        if block > 100 and self.options["exact_finish"]:
            return
        side = self.sides[seat]
        block = self.blocks[seat] = min(block, 100)
        if block == 100:
            self.finished.append(seat)
        elif block in PLAIN:
            yield from self.fight(seat, block)
        elif block in EVENTS[side]:
            self.blocks[seat] = sent_to(side, block)
        else:
            weapon = EVENTS[ENEMY[side]][block]
            if weapon and (yield from self.ask(seat, {weapon} if block == 80 else counters(weapon))):
                return
            self.blocks[seat] = sent_to(side, block, self.options["back_jump"])
            if SPECIAL.get(block) == "skip":
                self.skips.add(seat)
            elif block in SPECIAL:
                self.dead.append(seat)

    def ask(self, seat, cards):
        held = set(+self.hands[seat])
        if not held or (card := (yield seat, {"pass", *held.intersection(cards)})) == "pass":
            return None
        self.hands[seat][card] -= 1
        return card

    def fight(self, seat, block):
        enemies = [other for other in self.racing() if self.sides[other] != self.sides[seat]]
        enemies.sort(key=lambda other: (other - seat) % len(self.sides))
        targets = [other for other in enemies if self.blocks[other] == block]
        if not targets or not (weapon := (yield from self.ask(seat, WEAPONS))):
            return
        if weapon in AREA_WEAPONS and self.options["area_attacks"] == "board":
            targets = [other for other in enemies if self.blocks[other] in PLAIN]
        for target in targets:
            if (yield from self.ask(target, counters(weapon))):
                return
        for target in targets:
            if CARDS[weapon][1] == "skip":
                self.skips.add(target)
            else:
                self.blocks[target] = max(0, self.blocks[target] - CARDS[weapon][1])

    def rewards(self):
        racing, seats, victory = self.racing(), range(len(self.sides)), self.options["victory"]
        order = self.finished + racing + self.dead[::-1]
        if victory == "ranking":
            return len(racing) == 1 and [1 - 2 * order.index(seat) / (len(seats) - 1) for seat in seats]
        teams = self.sides if victory == "team" else seats
        if not self.finished and len({teams[seat] for seat in racing}) > 1:
            return None
        won = [teams[seat] == teams[order[0]] for seat in seats]
        return [1 / sum(won) if wins else -1 / won.count(False) for wins in won]
