"""`ppo`: a trained policy, run in compiled code without torch."""
