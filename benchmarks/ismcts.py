"""The planner against OpenSpiel's IS-MCTS on two-player Vediic, with the processor time of each."""

import argparse
import time

import agents
from examples.open_spiel_agents import SHORT_GAME, Searcher
from gamecore.registry import make_game


class Timed:
    def __init__(self, agent):
        self.agent, self.seconds, self.decisions = agent, 0.0, 0

    def act(self, view):
        began = time.process_time()
        action = self.agent.act(view)
        self.seconds += time.process_time() - began
        self.decisions += 1
        return action


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=30)
    parser.add_argument("--games", type=int, default=40)
    given = parser.parse_args()
    game = make_game("vediic", **SHORT_GAME)
    agents.match(game, ["planner", "random"], games=2)  # compiling is not to be timed
    for rival in ("planner", "random"):
        seats = {rival: Timed(agents.load(rival, game)), "IS-MCTS": Timed(Searcher(given.simulations))}
        result = agents.match(game, list(seats.values()), games=given.games, seed=2026, workers=1)
        print(f"{result.games} games, of which {result.truncated} hit the round cap")
        for (name, seat), one in zip(seats.items(), result.agents, strict=True):
            figure = f"{one.win_rate:.1%} ({100 * one.low:.1f}–{100 * one.high:.1f})"
            print(f"    {name}: {figure}, {1000 * seat.seconds / seat.decisions:.3g} ms a decision", flush=True)


if __name__ == "__main__":
    main()
