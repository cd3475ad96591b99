"""How much faster a small torch model plays a match with `act_batch` than with `act`, in CPU time on one thread."""

import argparse
import time

import numpy as np
import torch

import kreeda
from gamecore.compiler import Array
from gamecore.game import Game
from gamecore.registry import game_names, make_game
from gamecore.view import DecisionBatch, View


class OneByOne:
    def __init__(self, game: Game, width: int) -> None:
        torch.manual_seed(0)
        self.model = torch.nn.Sequential(
            torch.nn.Linear(len(game.observation_names), width),
            torch.nn.ReLU(),
            torch.nn.Linear(width, len(game.action_names)),
        )

    @torch.inference_mode()
    def best(self, observations: Array, masks: Array) -> Array:
        scores = self.model(torch.from_numpy(observations)).numpy()
        return np.where(masks, scores, -np.inf).argmax(axis=-1)

    def act(self, view: View) -> int:
        return int(self.best(view.observation, view.action_mask))


class Batched(OneByOne):
    def act_batch(self, batch: DecisionBatch) -> Array:
        return self.best(batch.observation, batch.action_mask)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--width", type=int, default=64)
    asked = parser.parse_args()
    torch.set_num_threads(1)
    for game in map(make_game, game_names()):
        seconds, results = [], []
        for kind in (OneByOne, Batched):
            agents = [kind(game, asked.width), *["heuristic"] * (game.players - 1)]
            kreeda.match(game, agents, games=1, workers=1)  # compiles
            began = time.process_time()
            result = kreeda.match(game, agents, games=asked.games, workers=1)
            seconds.append(time.process_time() - began)
            results.append((result.decisions, result.mean_rounds, [one.win_rate for one in result.agents]))
        print(
            f"{game.name}: act {seconds[0]:.2f} s, act_batch {seconds[1]:.3f} s, {seconds[0] / seconds[1]:.0f} times as"
            f" fast; the results {'are the same' if results[0] == results[1] else 'DIFFER'}"
        )


if __name__ == "__main__":
    main()
