import kreeda

TINY = {"envs": 16, "rollout": 16, "minibatch": 128, "warm_start": 256, "widths": [16], "workers": 1}
FEW_GAMES = {"curve_games": 2, "benchmark_games": 2}


def train_briefly(game, out, steps=512, **settings):
    """Train a very small policy, and give its name as an agent."""
    kreeda.train(game, out=out, steps=steps, seed=1, **TINY | FEW_GAMES | settings)
    return f"ppo:{out}"
