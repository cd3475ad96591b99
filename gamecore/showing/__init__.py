"""Showing a game: render modes, SVG, plain boards and sentences."""
