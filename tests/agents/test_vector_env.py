import copy
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest
import torch

import agents
from agents.planner import Planner
from gamecore import InputError
from ranbhoomi_env import ranbhoomi_v0
from vediic_env import vediic_v0

FORMS = "full", "compact"

every_entry = pytest.mark.parametrize("entry", [vediic_v0, ranbhoomi_v0], ids=["vediic", "ranbhoomi"])
both_modes = pytest.mark.parametrize("mode", ["next_step", "same_step"])


def last_legal(masks):
    return masks.shape[-1] - 1 - masks[..., ::-1].argmax(axis=-1)


def play(envs, steps, choose=lambda info: last_legal(info["action_mask"])):
    """Reset, and yield each step."""
    _, info = envs.reset()
    for _ in range(steps):
        step = envs.step(choose(info))
        info = step[-1]
        yield step


def endings(envs, steps, **keys):
    """List the reward and the last info of each game that ends."""
    found = []
    for _, rewards, terminated, truncated, info in play(envs, steps, **keys):
        last = info.get("final_info", info)
        for slot in np.flatnonzero(terminated | truncated):
            found.append({key: values[slot] for key, values in last.items()} | {"reward": rewards[slot]})
    return found


def games_one_by_one(env, count):
    """Give the observations at the real choices of a Gymnasium env's first games, and how each ended."""
    for number in range(count):
        (observation, _), seen, done = env.reset(seed=4 if number == 0 else None), [], False
        while not done:
            if env.action_masks().sum() > 1:
                seen.append(observation.tobytes())
            observation, reward, terminated, truncated, _ = env.step(last_legal(env.action_masks()))
            done = terminated or truncated
        yield [*seen, observation.tobytes()], float(np.float32(reward)), terminated, truncated, env.position()["round"]


@every_entry
@both_modes
def test_it_plays_the_games_of_the_gymnasium_env_without_the_forced_moves(entry, mode):
    table = {"opponents": ["greedy", "heuristic"], "seat": 0, "players": 3, "max_rounds": 14}
    games = list(games_one_by_one(entry.gym_env(**table), 12))
    wanted = [[game for game in games[slot::2] if len(game[0]) > 1][:3] for slot in range(2)]  # those with a choice
    envs = entry.vector_env(2, seed=4, autoreset_mode=mode, **table)
    observation, info = envs.reset()
    seen, found = [[row.tobytes()] for row in observation], [[], []]
    while min(map(len, found)) < 3:
        assert info["action_mask"].any(axis=1).all()
        assert (info["action_mask"] == envs.action_masks()).all()
        observation, rewards, terminated, truncated, info = envs.step(last_legal(info["action_mask"]))
        assert observation in envs.observation_space
        for slot in range(2):
            if terminated[slot] or truncated[slot]:
                final, last = (info["final_obs"], info["final_info"]) if mode == "same_step" else (observation, info)
                ending = rewards[slot], terminated[slot], truncated[slot], last["rounds"][slot]
                found[slot].append(([*seen[slot], final[slot].tobytes()], *ending))
                assert last["is_success"][slot] == (last["winner"][slot] == 0) == (rewards[slot] == 1)
                assert (last["winner"][slot] == -1) == truncated[slot]
                seen[slot] = []
                if mode == "next_step":
                    continue
            else:
                assert rewards[slot] == 0
            seen[slot].append(observation[slot].tobytes())
    assert [of_slot[:3] for of_slot in found] == wanted


def test_its_games_do_not_depend_on_the_threads():
    made = (
        vediic_v0.vector_env(70, {"thief": 1, "ppo": 1}, max_rounds=2, threads=threads, seed=0) for threads in (1, 2)
    )
    for one, two in zip(*(play(envs, 30) for envs in made), strict=True):
        np.testing.assert_equal(one, two)


def test_each_game_draws_its_rules_players_and_seat():
    listed = {"rules": ["simplified", "extended"], "players": [2, 5]}
    full, compact = (vediic_v0.vector_env(200, observation=form, seed=0, **listed) for form in ("full", "compact"))
    (observation, info), (rows, _) = full.reset(), compact.reset()
    players, ascension = (observation[:, full.observation_names.index(name)] for name in ("players", "ascension"))
    assert set(zip(info["variant"], 4 * players, ascension, strict=True)) == {
        (0, 2, 0),
        (1, 5, 0),
        (2, 2, 1),
        (3, 5, 1),
    }
    assert set(zip(4 * players, info["seat"], strict=True)) == {(n, seat) for n in (2, 5) for seat in range(n)}
    assert (compact.expand(rows) == observation).all()
    assert (vediic_v0.expand(rows, **listed) == observation).all()


def test_variants_that_differ_only_in_the_board_expand_by_their_own(tmp_path):
    (tmp_path / "short.toml").write_text('game = "ranbhoomi"\nboard = "short"')
    made = (
        ranbhoomi_v0.vector_env(20, rules=["hard", tmp_path / "short.toml"], observation=form, seed=0) for form in FORMS
    )
    full, compact = made
    assert (compact.expand(compact.reset()[0]) == full.reset()[0]).all()


def test_opponents_are_drawn_by_weight():
    envs = vediic_v0.vector_env(200, {"random": 3, "slow=greedy": 1, "thief": 0}, max_rounds=1, seed=0)
    met = Counter(envs.opponent_names[one] for ending in endings(envs, 30) for one in ending["opponents"])
    assert set(met) == {"random", "slow"}
    assert met["random"] / met.total() == pytest.approx(0.75, abs=4 * (0.75 * 0.25 / met.total()) ** 0.5)


def test_a_new_pool_meets_only_new_games_and_the_old_one_is_let_go():
    envs, met = vediic_v0.vector_env(1, "random", players=2, max_rounds=1, autoreset_mode="same_step", seed=0), []
    _, info = envs.reset()
    for name in ("greedy", "thief", "hoarder", "greedy"):
        envs.set_opponents(name)
        with pytest.raises(InputError, match="unknown agent"):
            envs.set_opponents({"random": 1, "nobody": 1})
        while "final_info" not in (info := envs.step(last_legal(info["action_mask"]))[-1]):
            pass
        met += [envs.opponent_names[one] for one in info["final_info"]["opponents"][0]]
    assert met == ["random", "greedy", "thief", "hoarder"]
    assert len(envs._arena.agents) == 3  # the learner, a game under way, and the pool


@every_entry
def test_following_the_teacher_plays_as_that_agent_does_in_a_match(entry):
    envs = entry.vector_env(50, "random", teacher="heuristic", players=2, seed=0)
    ended = endings(envs, 400 if entry is vediic_v0 else 60, choose=lambda info: info["teacher_action"])
    in_match = agents.match(envs.game, ["heuristic", "random"], games=400, workers=1).agents[0].win_rate
    assert len(ended) > 150
    assert np.mean([one["is_success"] for one in ended]) == pytest.approx(in_match, abs=0.12)


def test_a_teacher_changes_no_game():
    taught, alone = (vediic_v0.vector_env(4, teacher=teacher, max_rounds=2, seed=0) for teacher in ("greedy", None))
    for one, other in zip(play(taught, 40), play(alone, 40), strict=True):
        np.testing.assert_equal(one[:4], other[:4])


@both_modes
def test_shaping_pays_for_each_change_in_the_win_chance_and_takes_it_all_back_at_the_end(mode):
    # With two seats each can count the other's hand, so the planner judges the position as it is.
    table = {"players": 2, "win_cards": 1, "teacher": "heuristic", "autoreset_mode": mode}
    plain, shaped = (
        vediic_v0.vector_env(1, seed=0, **table),
        vediic_v0.vector_env(1, shaping=2, gamma=0.9, seed=0, **table),
    )
    planner, games = Planner(plain.game, quiet=True), 0

    def potential():
        return 2 * planner.win_chances(plain.game.load_position(plain.position(0)))[0, info["seat"][0]]

    (_, info), _ = plain.reset(), shaped.reset()
    while games < 3:
        before, actions = potential(), info["teacher_action"]
        (_, result, terminated, _, info), (_, reward, *_) = plain.step(actions), shaped.step(actions)
        assert reward == pytest.approx(result + 0.9 * (0 if terminated else potential()) - before, abs=1e-5)
        games += terminated[0]
        if terminated and mode == "next_step":
            info = plain.step([0])[-1]
            assert shaped.step([0])[1] == 0


class LastLegal:
    def __init__(self):
        self.sizes = []

    def act_batch(self, batch):
        self.sizes.append(len(batch))
        return last_legal(batch.action_mask)


def test_a_batched_bot_is_an_opponent_and_a_teacher_with_one_call_for_all_games():
    opponent, teacher = LastLegal(), LastLegal()
    envs = vediic_v0.vector_env(100, opponent, seat=1, teacher=teacher, threads=2, seed=0)
    _, info = envs.reset()
    assert (opponent.sizes[0], teacher.sizes) == (100, [100])
    assert (info["teacher_action"] == last_legal(info["action_mask"])).all()


def test_an_opponents_illegal_action_names_it_and_stops_the_games_until_a_reset():
    class Cheat:
        def act_batch(self, batch):
            return batch.action_mask.argmin(axis=1)

    envs = vediic_v0.vector_env(2, Cheat, seat=0, max_rounds=1, seed=0)
    with pytest.raises(InputError, match=r"Cheat failed in game \d of vediic"):
        list(play(envs, 10))
    with pytest.raises(InputError, match="reset"):
        envs.step([0, 0])
    envs.set_opponents("random")
    assert endings(envs, 40)


def test_if_any_action_is_bad_no_game_moves():
    envs = vediic_v0.vector_env(3, seed=0)
    with pytest.raises(InputError, match="reset"):
        envs.step([0, 0, 0])
    masks = envs.reset()[1]["action_mask"]
    good, before = last_legal(masks).tolist(), [envs.position(slot) for slot in range(3)]
    masked = masks[2].argmin()
    masks[:] = True
    for last in (masked, -1, 10**9):
        with pytest.raises(InputError, match="game 2: "):
            envs.step([*good[:2], last])
    for actions in (good[:2], [good], np.array(good, float), None):
        with pytest.raises(InputError, match="3 whole numbers"):
            envs.step(actions)
    assert [envs.position(slot) for slot in range(3)] == before
    envs.step(good)


def test_an_illegal_action_may_forfeit_its_game_alone():
    envs = vediic_v0.vector_env(3, illegal="forfeit", seed=0)
    masks = envs.reset()[1]["action_mask"]
    _, rewards, terminated, _, info = envs.step([masks[0].argmax(), masks[1].argmin(), -7])
    assert (rewards.tolist(), terminated.tolist()) == ([0, -1, -1], [False, True, True])
    assert not info["is_success"].any()
    assert not envs.step([info["action_mask"][0].argmax(), 99999, -1])[2].any()  # those two are ignored


@both_modes
def test_gymnasiums_wrappers_and_samplers_work_on_it(mode):
    inner = ranbhoomi_v0.vector_env(4, autoreset_mode=mode, seed=0)
    envs = gymnasium.wrappers.vector.DictInfoToList(gymnasium.wrappers.vector.RecordEpisodeStatistics(inner))
    envs.action_space.seed(0)
    steps = play(envs, 60, lambda _: envs.action_space.sample(np.stack(inner.call("action_masks"))))
    last = [info for *_, infos in steps for info in infos if "episode" in info]
    assert last
    assert all((info["episode"]["r"] == 1) == info.get("final_info", info)["is_success"] for info in last)


def test_arrays_are_never_overwritten_unless_they_are_the_callers():
    mine = {"observation": np.zeros((2, 1066), np.float32), "action_mask": np.zeros((2, 136), np.int8)}
    plain, direct = (
        vediic_v0.vector_env(2, max_rounds=1, seed=0),
        vediic_v0.vector_env(2, max_rounds=1, buffers=mine, seed=0),
    )
    kept = []
    for step, written in zip(play(plain, 20), play(direct, 20), strict=True):
        assert written[0] is mine["observation"]
        np.testing.assert_equal((step[0], step[-1]["action_mask"]), tuple(mine.values()))
        kept.append((step, copy.deepcopy(step)))
    np.testing.assert_equal(*zip(*kept, strict=True))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copy_goes_on_as_the_original_does(duplicate):
    envs = vediic_v0.vector_env(2, observation="compact", max_rounds=1, seed=0)
    envs.reset()
    twin = duplicate(envs)
    for _ in range(20):
        actions = last_legal(envs.action_masks())
        np.testing.assert_equal(twin.step(actions), envs.step(actions))


def test_a_seed_repeats_its_games_and_a_reset_without_one_goes_on():
    envs = ranbhoomi_v0.vector_env(8, seed=3)
    first, following = envs.reset()[0], envs.reset()[0]
    assert (first != following).any()
    assert (envs.reset(seed=3)[0] == first).all()


class OneAtATime:
    def act(self, view):
        return 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"opponents": ["random", "greedy"]}, "need 3, not 2; for a pool"),
        ({"opponents": {"random": -1}}, "weight of 'random'"),
        ({"opponents": {"random": float("nan")}}, "weight of 'random'"),
        ({"opponents": {}}, "at least one"),
        ({"opponents": OneAtATime}, "OneAtATime .* act_batch"),
        ({"teacher": "heuristc"}, "did you mean"),
        ({"players": []}, "players: a list"),
        ({"players": [2, 4], "seat": 2}, "from 0 to 1"),
        ({"shaping": "yes"}, "shaping"),
        ({"gamma": 2}, "gamma"),
        ({"autoreset_mode": gymnasium.vector.AutoresetMode.DISABLED}, "autoreset_mode"),
        ({"threads": 0}, "threads"),
    ],
)
def test_a_mistake_is_named_when_the_env_is_made(arguments, cause):
    with pytest.raises(InputError, match=cause):
        vediic_v0.vector_env(2, **arguments)


def test_rules_that_leave_no_choice_are_refused():
    with pytest.raises(InputError, match="never has a choice"):
        ranbhoomi_v0.vector_env(2, rules="easy", seed=0).reset()


@pytest.mark.parametrize("make", [ranbhoomi_v0.vector_env, ranbhoomi_v0.batch])
def test_envs_that_are_given_no_seed_play_different_games(make):
    assert (make(16).reset()[0] != make(16).reset()[0]).any()


def test_the_seed_that_an_env_drew_repeats_its_games():
    envs = ranbhoomi_v0.vector_env(16)
    assert (ranbhoomi_v0.vector_env(16, seed=envs.np_random_seed).reset()[0] == envs.reset()[0]).all()


@both_modes
def test_every_value_of_info_becomes_a_tensor_as_numpy_to_torch_needs(mode):
    envs, ended = ranbhoomi_v0.vector_env(8, "greedy", seed=0, players=[2, 4], autoreset_mode=mode), set()
    for *_, info in play(envs, 80):
        last = info.pop("final_info", info)
        for value in (*info.values(), *last.values()):
            assert len(torch.from_dlpack(value)) == 8
        if "opponents" in last:
            ended |= {(last["variant"][slot], *last["opponents"][slot]) for slot in last["_opponents"].nonzero()[0]}
    assert envs.opponent_names == ("greedy",)
    assert ended == {(0, 0, -1, -1), (1, 0, 0, 0)}


def test_what_it_cannot_honour_is_refused():
    envs = ranbhoomi_v0.vector_env(2)
    with pytest.raises(InputError, match="takes none"):
        envs.reset(options={"players": 3})
    with pytest.raises(InputError, match=r"reset\(seed"):
        envs.np_random = np.random.default_rng(0)


SNAPSHOT = """
class Bot:
    def __init__(self, weights):
        self.last = open(weights).read() == "last"

    def act_batch(self, batch):
        masks = batch.action_mask
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1) if self.last else masks.argmax(axis=1)
"""


def test_a_snapshot_that_is_saved_again_under_its_name_plays_its_new_weights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, weights = "snapshot.py:Bot:weights=latest.txt", tmp_path / "latest.txt"
    (tmp_path / "snapshot.py").write_text(SNAPSHOT)
    weights.write_text("first")
    envs, games = vediic_v0.vector_env(4, name, seed=0, seat=3), vediic_v0.batch(4, seed=0)
    stale, masks = envs.reset()[0], games.reset().action_mask
    assert (games.ask(name) == masks.argmax(axis=1)).all()
    weights.write_text("last")
    envs.set_opponents(name)
    wanted = vediic_v0.vector_env(4, LastLegal, seed=0, seat=3).reset()[0]
    assert (stale != wanted).any()
    assert (envs.reset(seed=0)[0] == wanted).all()
    assert (games.ask(name) == last_legal(masks)).all()
