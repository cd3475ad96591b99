"""A tournament's lasting state: who has entered, who meets whom, and the games so far."""
