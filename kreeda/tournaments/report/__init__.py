"""What a tournament shows and writes: its leaderboard, pages and tables."""
