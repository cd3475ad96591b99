"""From a tournament's games to ratings, standings and tests."""
