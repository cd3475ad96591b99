"""The table with a row for each of a ladder's games."""

import numpy as np
import pyarrow as pa

from kreeda.tournaments.ladder.state import Ladder


def games_table(ladder: Ladder) -> pa.Table:
    games = ladder.games()
    titles = pa.array([member.title for member in ladder.members])
    sole_winner = games.wins.max(axis=1) == 1
    winners = np.take_along_axis(games.seatings, games.wins.argmax(axis=1)[:, None], axis=1)[:, 0]
    columns = {
        "game": games.numbers,
        "deal": games.deals,
        "winner": titles.take(pa.array(winners, mask=~sole_winner)),
        "capped": games.capped,
        "rounds": games.rounds,
        "decisions": games.decisions,
    }
    by_seat = {"side": games.sides, "reward": games.rewards, "win": games.wins, "forfeit": games.forfeited}
    for seat in range(ladder.game.players):
        columns[f"entrant_{seat}"] = titles.take(games.seatings[:, seat].copy())
        columns |= {f"{key}_{seat}": table[:, seat].copy() for key, table in by_seat.items()}
    return pa.table(columns)
