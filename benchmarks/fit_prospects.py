"""Fit the weights of `vediic_env/players/prospects.py` by multinomial logistic regression, and print them."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from agents.entrants import entrant
from agents.play.games import play_games
from agents.play.schedule import Schedule
from gamecore import contract, driver
from gamecore.compiler import kernel
from gamecore.registry import make_game
from gamecore.table import Table
from vediic_env.players.prospects import FEATURES, WEIGHTS, write_features

SEED, PLAYERS, MOST_ROUNDS = 20_000, 4, 100


@kernel
def round_starts(states, rules, luck, actions, features):
    state, rounds = states[0], 0
    driver.resolve_chance(state, rules[0], luck)
    for action in actions:
        if state.round_number > rounds:
            for seat in range(PLAYERS):
                write_features(state, rules[0], seat, features[rounds, seat])
            rounds += 1
        contract.apply(state, rules[0], np.int64(action))
        driver.resolve_chance(state, rules[0], luck)
    return rounds


def samples(rules, games):
    game, numbers = make_game("vediic", rules), np.arange(games)
    schedule = Schedule(numbers, numbers, np.zeros((games, PLAYERS), int))
    outcomes = play_games(game, [entrant("heuristic", game)], schedule, SEED, keep_actions=True)
    for number, winner in enumerate(outcomes.wins.argmax(axis=1)):
        table, features = Table(game, SEED, number), np.zeros((MOST_ROUNDS, PLAYERS, FEATURES))
        rounds = round_starts(table.state, game.rules, table.luck, outcomes.actions[number], features)
        yield np.roll(features[:rounds], -winner, axis=1)  # the winner comes first


def main():
    features = np.concatenate([*samples("standard", 8000), *samples("extended", 1000)])

    def surprise(weights):
        log_chances = log_softmax(features @ weights, axis=1)
        expected = np.einsum("gs,gsf->f", np.exp(log_chances), features) / len(features)
        return -log_chances[:, 0].mean(), expected - features[:, 0].mean(axis=0)

    for name, weight in zip(WEIGHTS, minimize(surprise, np.zeros(FEATURES), jac=True).x, strict=True):
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main()
