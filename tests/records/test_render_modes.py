import copy
import pickle
import sys

import numpy as np
import pytest

from gamecore import InputError
from gamecore.showing import display
from ranbhoomi_env import ranbhoomi_v0
from vediic_env import vediic_v0

MAKERS = {
    "vediic": vediic_v0.env,
    "ranbhoomi": ranbhoomi_v0.env,
    "vediic-gym": lambda **options: vediic_v0.gym_env("random", **options),
    "ranbhoomi-gym": lambda **options: ranbhoomi_v0.gym_env("random", **options),
}
each_env = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


def step(env):
    env.step(env.game.legal_actions(env.table().state)[0])


@pytest.fixture
def no_screen(monkeypatch):
    monkeypatch.setattr(display, "_open_window", lambda title: None)


@each_env
def test_rgb_array_gives_pixels_that_follow_the_game(make):
    env = make(render_mode="rgb_array")
    env.reset(seed=1)
    first = env.render()
    step(env)
    assert (first.shape, first.dtype) == ((920, 1320, 3), np.uint8)
    assert (env.render() != first).any()


@each_env
def test_ansi_gives_text_and_prints_nothing(make, capsys):
    env = make(render_mode="ansi")
    env.reset(seed=1)
    step(env)
    assert env.render().lower().startswith(env.game.name)
    assert capsys.readouterr().out == ""


@each_env
def test_human_without_a_screen_prints_the_board_at_reset_and_each_step(make, capsys, no_screen):
    env = make(render_mode="human")
    env.reset(seed=1)
    step(env)
    step(pickle.loads(pickle.dumps(env)) if hasattr(env, "agents") else env)
    assert capsys.readouterr().out.count(f"{env.game.name.capitalize()}. ") == 3
    assert env.render() is None
    env.close()


def test_human_in_a_notebook_replaces_one_picture(monkeypatch):
    ipython = pytest.importorskip("IPython.display")
    shown = []

    class Shell:
        kernel, execution_count = object(), 1

    class Handle:
        def update(self, frame):
            shown.append(("update", frame.data[:4]))

    monkeypatch.setattr(sys.modules["IPython"], "get_ipython", Shell)
    monkeypatch.setattr(ipython, "display", lambda frame, display_id: shown.append(("new", frame.data[:4])) or Handle())
    env = vediic_v0.env(render_mode="human")
    env.metadata["render_fps"] = 1000
    env.reset(seed=1)
    step(env)
    assert shown == [("new", "<svg"), ("update", "<svg")]


@each_env
def test_an_unknown_mode_is_refused_and_no_mode_warns(make):
    with pytest.raises(InputError, match="did you mean 'rgb_array'"):
        make(render_mode="rgb-array")
    with pytest.warns(UserWarning, match="needs a render_mode"):
        assert make().render() is None


@each_env
def test_an_env_shows_in_a_notebook_even_before_reset(make):
    env = make()
    assert env._repr_svg_().startswith("<svg")
    with pytest.raises(InputError, match="reset"):
        env.draw()
    env.reset(seed=1)
    assert env._repr_svg_() == env.draw() != env.draw("player_1", panel=False)


@each_env
def test_an_illegal_action_that_forfeits_is_in_the_record_until_the_next_game(make):
    env = make(illegal="forfeit")
    env.reset(seed=1)
    offender = env.table().actor
    env.step(-1)
    assert env.narration()[-1].endswith(" forfeits: an illegal action.")
    assert (env.record().ending, env.record().rewards[offender]) == ("forfeit", -1)
    env.reset()
    assert env.record().ending == "unfinished"


def test_looking_at_a_game_does_not_change_it():
    watched = vediic_v0.env(render_mode="ansi")
    watched.reset(seed=4)
    unwatched = copy.deepcopy(watched)
    for _ in range(60):
        action = np.flatnonzero(unwatched.last()[0]["action_mask"])[-1]
        unwatched.step(action)
        watched.step(action)
        watched.render()
    assert watched.position() == unwatched.position() == watched.game.position(watched.record().final_state)
