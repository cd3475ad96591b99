"""How precise ratings are with shared deals, with a deal for each game, and with those games' luck taken out."""

import argparse
from dataclasses import replace

import numpy as np

from agents.entrants import entrant
from agents.play.games import play_games
from agents.play.matches import luck_judge
from agents.play.schedule import in_all_rotations
from agents.stats.luck import judge_games
from gamecore.registry import make_game
from kreeda.tournaments.ladder.pairings import plan_tables
from kreeda.tournaments.ratings.fitting import fit_ratings

FIELDS = {
    "vediic": ["heuristic", "haggler", "thief", "hoarder"],
    "ranbhoomi": ["heuristic", "heuristic", "greedy", "random"],
}
TABLES_FOR_THE_TRUTH = 20_000


def ratings(game, field, tables, seed, own_deals):
    """Give [entrant, (value, low, high)], and for own deals the same without their luck."""
    seatings = plan_tables(np.zeros(len(field), int), 0, tables, game.players, seed)
    shared = in_all_rotations(np.arange(tables), seatings)
    schedule = replace(shared, deals=shared.game_numbers) if own_deals else shared
    played = play_games(game, field, schedule, seed, own_deals)
    lucks = [judge_games(game, luck_judge(game), seed, schedule.deals, played.actions).luck] if own_deals else []
    results = schedule.seatings, played.rewards, shared.deals, len(field)
    return [fit_ratings(*results, luck=luck).entrants.intervals for luck in (None, *lucks)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tournaments", type=int, default=100)
    parser.add_argument("--tables", type=int, default=50)
    asked = parser.parse_args()
    for name, names in FIELDS.items():
        game = make_game(name, players=4)
        field = [entrant(one, game) for one in names]
        truth = ratings(game, field, TABLES_FOR_THE_TRUTH, 0, False)[0][:, 0]
        found = [
            [fit for own_deals in (False, True) for fit in ratings(game, field, asked.tables, seed, own_deals)]
            for seed in range(1, asked.tournaments + 1)
        ]
        for way, fits in zip(("shared deals", "own deals", "without luck"), np.swapaxes(found, 0, 1), strict=True):
            value, low, high = fits.T.swapaxes(1, 2)
            error, held = np.sqrt(np.mean((value - truth) ** 2)), np.mean((low <= truth) & (truth <= high))
            print(f"{name}, {way}: error {error:.1f}, half-width {np.mean(high - low) / 2:.1f}, held {held:.1%}")


if __name__ == "__main__":
    main()
