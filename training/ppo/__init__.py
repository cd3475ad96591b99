"""The method `ppo`: a warm start by imitation, then PPO in a league. `learner.py` shows the whole loop."""
