"""Self-play: its targets, that it repeats and resumes, and that it learns a game which supplies no features."""

from types import SimpleNamespace

import numpy as np
import pytest

import agents
from agents.planner import Planner
from agents.planner.features import features_of
from gamecore.contract import FINISHED
from gamecore.registry import make_game
from tests.planner.tables import every_state
from training.planner import SelfPlay, SelfPlaySettings, adapt
from training.planner.experience import Collector
from training.planner.games import SAMPLE, write_targets

SMALL = SelfPlaySettings(samples_per_iteration=1536)
VARIANTS = [make_game("vediic", max_rounds=15), make_game("vediic", "extended", players=3, max_rounds=15)]


def trained(iterations, run):
    for _ in range(iterations):
        run.iterate(run.iterations / 4)
    return run


def are_equal(one, other):
    return all(np.array_equal(one[name], other[name]) for name in one)


def test_a_target_is_the_backup_plus_lambda_times_the_next_surprise_and_a_round_discounts_it():
    game, states = every_state("vediic", players=2)
    assert states["actor"][-1] < FINISHED
    samples = np.zeros(3, SAMPLE)
    samples["value"][:, 0], samples["target"][:, 0] = (0.5, 0.6, 0.7), (0.55, 0.8, 0.9)
    samples["has_backup"], samples["round_number"] = True, (1, 2, 2)
    settings = SimpleNamespace(trace_decay=np.float32(0.5), discount=np.float32(0.1))
    write_targets(states[-2], game.rules[0], samples, settings)
    assert samples["target"][:, 0] == pytest.approx([0.9 * (0.55 + 0.5 * (0.9 - 0.6)) + 0.05, 0.8 + 0.5 * 0.2, 0.9])


def test_a_declined_offer_leaves_the_target_at_what_the_position_was_worth():
    """With λ = 0 a target is the value after one deed, and after a refusal the position is the same as before."""
    game = make_game("vediic", open_hands=True, max_rounds=12)
    rival = Planner(game, forbidden=["accept"], offers=False, expansions=1, quiet=True)
    collector = Collector([game], None, [rival], 0.0, 0, SelfPlaySettings(trace_decay=0.0))
    samples, rows, _ = collector.collect(rival.network, task=0)
    slots = rows.reshape(len(samples), -1)
    refused = (slots[1:] == slots[:-1]).all(axis=1) & (samples["round_number"][1:] > 0)
    assert refused.sum() > 5
    assert samples["target"][:-1][refused] == pytest.approx(samples["value"][:-1][refused], abs=1e-6)


@pytest.mark.parametrize("opponents", [(), ("heuristic",)])
def test_the_weights_depend_on_the_seed_and_on_neither_threads_nor_a_checkpoint(opponents):
    def begin(seed=1, threads=1):
        others = [agents.load(name, VARIANTS[0]) for name in opponents]
        return SelfPlay(VARIANTS, seed=seed, threads=threads, settings=SMALL, opponents=others, self_play=0.4)

    whole, resumed = trained(3, begin()), begin(threads=3)
    resumed.restore(trained(2, begin(threads=2)).state())
    assert are_equal(trained(1, resumed).tensors(), whole.tensors())
    assert resumed.decisions == whole.decisions
    assert not are_equal(trained(3, begin(seed=2)).tensors(), whole.tensors())


def test_a_game_without_features_is_learnt_from_its_observation(tmp_path):
    from tests.third_game.dozen.game import Dozen

    game = Dozen(players=2)
    untrained = SelfPlay([game], settings=SMALL).agent()
    assert adapt(game, games=8000, out=tmp_path).untrained_for(game) == []
    learnt = Planner(game, tmp_path)
    assert agents.match(game, [learnt, "random"], games=600).agents[0].low > 0.6
    assert agents.match(game, [learnt, untrained], games=600).agents[0].low > 0.5


def test_a_checkpoint_without_the_boards_rows_resumes_with_empty_ones():
    run = trained(1, SelfPlay(VARIANTS, settings=SMALL))
    state, general = run.state(), features_of(VARIANTS[0]).rows
    of_boards = slice(general, len(state["player_table"]))
    earlier = {name: np.delete(one, of_boards, axis=0) if one.ndim == 2 else one for name, one in state.items()}
    resumed = SelfPlay(VARIANTS, settings=SMALL)
    resumed.restore(earlier)
    assert state["parameters"][of_boards].any()
    state["parameters"][of_boards] = 0
    assert np.array_equal(resumed.state()["parameters"], state["parameters"])
