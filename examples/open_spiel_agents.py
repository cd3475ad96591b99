"""Two of OpenSpiel's algorithms on Vediic, as agents of a Kreeda match. It needs `pip install open-spiel`.

    python examples/open_spiel_agents.py --minutes 2
    kreeda match vediic examples/open_spiel_agents.py:Searcher:simulations=20 greedy --set win_cards=1 --games 20

`Searcher` is its information-set MCTS. `Learner` is its advantage actor-critic, which trains by self-play.
"""

import argparse
import time

import numpy as np
import torch
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import ismcts, mcts
from open_spiel.python.pytorch import policy_gradient

import kreeda
from vediic_env import vediic_v0

SHORT_GAME = {"players": 2, "win_cards": 1, "max_rounds": 30}


class Searcher:
    def __init__(self, simulations: int = 20) -> None:
        self.simulations, self.game = simulations, None

    def act(self, view) -> int:
        self.game = self.game or vediic_v0.open_spiel(rules=view.game.rule_set, **view.game.resolved_options())
        luck = np.random.RandomState(view.rng.integers(2**32))
        rollouts = mcts.RandomRolloutEvaluator(random_state=luck)
        search = ismcts.ISMCTSBot(self.game, rollouts, 2.0, self.simulations, random_state=luck)
        search.set_resampler(lambda state, player: state.resample_from_infostate(player, luck.random_sample))
        return int(search.step(self.game.state_from(view)))


class Learner:
    def __init__(self, minutes: float, seed: int = 0) -> None:
        torch.manual_seed(seed)
        np.random.seed(seed)
        env = rl_environment.Environment(vediic_v0.open_spiel(**SHORT_GAME))
        env.seed(seed)
        sizes = env.observation_spec()["info_state"][0], env.action_spec()["num_actions"]
        rates = {"critic_learning_rate": 0.001, "pi_learning_rate": 0.003, "num_critic_before_pi": 1}
        self.seats = [policy_gradient.PolicyGradient(seat, *sizes, optimizer_str="adam", **rates) for seat in range(2)]
        self.games, ends = 0, time.monotonic() + 60 * minutes
        while time.monotonic() < ends:
            step = env.reset()
            while not step.last():
                step = env.step([self.seats[step.current_player()].step(step).action])
            for seat in self.seats:
                seat.step(step)
            self.games += 1

    def act(self, view) -> int:
        legal = view.action_mask.nonzero()[0].tolist()
        seen = {"info_state": [view.observation] * 2, "legal_actions": [legal] * 2, "current_player": view.seat}
        step = rl_environment.TimeStep(seen, None, None, rl_environment.StepType.MID)
        chances = self.seats[view.seat].step(step, is_evaluation=True).probs
        return int(view.rng.choice(len(chances), p=chances))


def main(minutes: float, games: int, simulations: int) -> None:
    learner = Learner(minutes)
    print(f"The learner trained on {learner.games:,} games.")
    for agent, size in ((learner, 10 * games), (Searcher(simulations), games)):
        match = kreeda.match("vediic", [agent, "random"], games=size, **SHORT_GAME)
        ours, theirs = match.agents
        print(
            f"{ours.name} won {ours.win_rate:.1%} of {match.games:,} games (95% interval {ours.low:.1%} to"
            f" {ours.high:.1%}), and random {theirs.win_rate:.1%}; {match.truncated:,} hit the round cap."
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=2, help="of the learner's training")
    parser.add_argument(
        "--games", type=int, default=20, help="of the searcher's match; the learner gets ten times as many"
    )
    parser.add_argument("--simulations", type=int, default=10, help="for each decision of the searcher")
    torch.set_num_threads(1)
    main(**vars(parser.parse_args()))
