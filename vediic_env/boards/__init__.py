"""The built-in boards, and the series of plausible ones."""
