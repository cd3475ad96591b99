"""Playing games: which ones, on what workers, in the arena's compiled loop, and what came of them."""
