"""The Gymnasium env, and what all the envs share."""
