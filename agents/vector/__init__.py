"""The vector env: one seat in each of many games, against a pool of opponents."""
