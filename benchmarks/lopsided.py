"""Vediic bots that play as a trained agent does, but open every turn with lopsided offers: one card for two."""

import functools

import agents


class Lopsided:
    plays_as = "ppo"

    def act(self, view):
        legal = {view.action_names[action]: int(action) for action in view.action_mask.nonzero()[0]}
        by_verb = {verb: [name for name in legal if name.startswith(verb)] for verb in ("take", "give", "want", "seat")}
        if by_verb["give"] or by_verb["want"] or by_verb["seat"]:
            name = self.offer_step(view.position(), view.seat, by_verb)
            if name:
                return legal[name]
        return built_in(self.plays_as, view.game).act(view)

    def offer_step(self, position, seat, by_verb):
        progress, seats = position["progress"], position["seats"]
        if progress["phase"] == "turn" and by_verb["give"] and not by_verb["take"]:
            return max(by_verb["give"], key=lambda name: seats[seat]["cards"][name.split()[1]])
        if progress["phase"] != "offer":
            return None
        # Ask the seat with the most counted cards for two of them, so that it could accept.
        places = max(range(1, len(seats)), key=lambda k: sum(seats[(seat + k) % len(seats)]["known"].values()))
        known, wanted = seats[(seat + places) % len(seats)]["known"], progress["wanted"]
        if by_verb["want"] and sum(wanted.values()) < 2:
            return max(by_verb["want"], key=lambda name: known.get(name[5:], 0) - wanted.get(name[5:], 0))
        return f"seat +{places}" if f"seat +{places}" in by_verb["seat"] else by_verb["seat"][0]


class LopsidedPlanner(Lopsided):
    plays_as = "planner"


@functools.cache
def built_in(name, game):
    return agents.load(name, game)
