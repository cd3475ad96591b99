"""What a study gives back: its results, its table of games and its page."""
