"""What a study of Dozen measures, beside what it measures of any game."""

from kreeda.lab.listeners import Listener, Series, count

BUSTS = count("busts", "seats over the limit")


class DozenListener(Listener):
    def read_endings(self, states):
        return {"busts": (states["card"] + states["pips"] > self.game.options.limit).sum(axis=1)}

    def series(self, games):
        yield from super().series(games)
        yield Series(BUSTS, games["busts"])
