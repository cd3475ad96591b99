"""The folders in which studies, tunings, playtests and ladders are kept."""
