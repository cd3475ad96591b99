"""The compiled network and its gradients, against the same sums in NumPy."""

import numpy as np
import pytest

from agents.planner import Planner
from agents.planner.features import Features, board_of, features_of
from agents.planner.layout import RowLayout, boards_in
from agents.planner.network import PART, UNIT_SCALE, whole
from agents.planner.queries import JUDGE, NO_RATINGS, answer, new_queries
from agents.planner.weights import read_planner
from agents.weights.files import write_weights
from gamecore import InputError
from gamecore.game import join_records
from gamecore.registry import make_game
from tests.planner.tables import every_state
from training.planner import fitting
from training.planner.games import SAMPLE

VARIANTS = [
    ("vediic", "standard", {}),
    ("vediic", "extended", {"players": 3, "board": "sri_lankan", "move_range": 3}),
    ("vediic", "simplified", {"players": 6, "hand_limit": 3, "charity": "after_turn", "victims_per_purple": 3}),
    ("vediic", "standard", {"players": 7, "cards_per_color": 3, "planet_step": 2, "donation_size": 2}),
    ("ranbhoomi", "hard", {"players": 5, "victory": "team", "dice_per_throw": 2}),
]


def chances_in_numpy(table, dense, slots, priors):
    parts = np.maximum(table[slots].sum(axis=1) + dense["unit_bias"], 0) @ dense["parts"] + dense["part_bias"]
    logits = np.maximum(parts[:, :PART] + parts[:, PART:].sum(axis=0), 0) @ dense["head"] + priors
    return np.exp(logits - logits.max()) / np.exp(logits - logits.max()).sum()


def test_the_compiled_network_agrees_with_numpy():
    game, states = every_state("vediic")
    planner = Planner(game, quiet=True)
    tensors = planner.weights.tensors
    layout = RowLayout(features_of(game), boards_in(tensors))
    table = layout.table_of(tensors)
    first_of_board = layout.boards["first_row"][boards_in(tensors).index(board_of(game))]
    for slot in [at for at in range(0, len(states), 5) if game.position(states[at : at + 1])["round"]][:-1]:
        if game.position(states[slot : slot + 1])["progress"]["phase"] == "turn":
            search, queries = planner.workspace(), new_queries([slot])
            answer(states, game.rules, search, JUDGE, queries, NO_RATINGS)
            slots, priors = search.evaluator.slots[:4], search.evaluator.accumulator["priors"][0, :4]
            rows = np.where(slots < 0, first_of_board - 1 - slots.astype(int), slots)
            assert queries["chances"][0, :4] == pytest.approx(chances_in_numpy(table, tensors, rows, priors), abs=0.004)


@pytest.mark.parametrize(("name", "rules", "options"), VARIANTS)
def test_a_states_chances_do_not_depend_on_what_was_judged_before(name, rules, options):
    game, states = every_state(name, rules, **options)
    planner = Planner(game, quiet=True)
    in_order = planner.win_chances(states)
    assert in_order.sum(axis=1) == pytest.approx(1, abs=1e-5)
    order = np.random.default_rng(0).permutation(len(states))
    assert np.array_equal(planner.win_chances(join_records([states[at : at + 1] for at in order])), in_order[order])
    for at in order[:60]:
        assert np.array_equal(planner.win_chances(states[at : at + 1])[0], in_order[at])


def test_a_batch_may_mix_variants():
    (one, its_states), (other, others) = every_state("vediic"), every_state("vediic", "simplified", players=6)
    planner, rules = Planner(one, quiet=True), join_records([one.rules, other.rules])
    mixed = join_records([states[at : at + 1] for at in range(60, 80) for states in (its_states, others)])
    chances = planner.win_chances(mixed, rules, np.arange(40) % 2)
    assert np.array_equal(chances[0::2, :4], planner.win_chances(its_states[60:80]))
    assert np.array_equal(chances[1::2, :6], Planner(other, quiet=True).win_chances(others[60:80]))


def test_backpropagation_gives_the_gradient_of_the_cross_entropy():
    rng, features = np.random.default_rng(1), Features()
    features.add("any", 3, copies=5)
    players = [3, 3, 3, 3, 2, 2, 4, 4, 4, 4, 4]  # runs of samples break where the table changes
    samples, rows = np.zeros(len(players), SAMPLE), np.zeros((sum(players), features.width), np.int32)
    samples["players"], samples["first_row"] = players, np.cumsum(players) - players
    rows[:, :5] = (1 + 3 * np.arange(5) + rng.integers(3, size=(len(rows), 5))) * (rng.random((len(rows), 5)) < 0.8)
    for sample in samples:
        sample.target[: sample.players], sample.priors[:] = rng.dirichlet(np.ones(sample.players)), rng.normal(size=8)
    tensors = fitting.random_tensors(0) | {"feature.any": rng.integers(-300, 300, (15, 128)) / UNIT_SCALE}
    model = fitting.new_model(RowLayout(features), tensors)
    model.table[:] = whole(model.parameters[: features.rows], UNIT_SCALE)
    start = model.parameters.astype(np.float64)

    def loss(parameters):
        dense, total = fitting.dense_tensors(parameters), 0.0
        for sample in samples:
            slots, count = rows[sample.first_row :][: sample.players], sample.players
            total -= sample.target[:count] @ np.log(chances_in_numpy(parameters, dense, slots, sample.priors[:count]))
        return total

    fitting.fit(model, samples, rows, np.array([0, fitting.RUN]), 2, 0.0)
    gradient = model.momentum / (1 - fitting.BETA_1)
    for part in (slice(1, features.rows), slice(features.rows, features.rows + 1), slice(-1, None), slice(1, None)):
        step = np.zeros_like(start)
        step[part] = 1e-7 * rng.normal(size=step[part].shape)
        assert (gradient * step).sum() == pytest.approx((loss(start + step) - loss(start - step)) / 2, rel=1e-3)


def test_weights_without_a_newer_feature_open_and_those_of_another_shape_do_not(tmp_path):
    game = make_game("ranbhoomi")
    tensors, file = dict(read_planner(game).tensors), tmp_path / "policy.safetensors"
    del tensors["feature.lead"]
    write_weights(file, "planner", tensors, [game])
    assert not Planner(game, file).network.table[features_of(game).spans["lead"][0] + 30].any()
    write_weights(file, "planner", tensors | {"feature.lead": np.zeros((3, 128))}, [game])
    with pytest.raises(InputError, match="do not fit"):
        Planner(game, file)
    write_weights(file, "planner", tensors | {"head": np.full(PART, np.nan)}, [game])
    with pytest.raises(InputError, match="damaged"):
        Planner(game, file)


def test_packed_rows_come_back_within_half_a_step():
    rng, features = np.random.default_rng(0), Features()
    features.add("any", 40)
    table = rng.normal(size=(41, 128)).astype(np.float32) * rng.choice([0, 0.01, 2], (41, 1))
    table[0] = 0
    packed = RowLayout(features).tensors_of(table)
    assert packed["feature.any"].nbytes == 128 * np.count_nonzero(table.any(axis=1))
    assert (abs(RowLayout(features).table_of(packed) - table) <= abs(table).max(axis=1, keepdims=True) / 253).all()
