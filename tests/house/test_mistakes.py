"""A faulty house rule gets one message, with its file, line and cause, and harms nothing."""

import pickle

import pytest

import kreeda
from gamecore import InputError
from gamecore.compiler import JIT_ENABLED
from gamecore.house.quoted_names import QuotedNames
from gamecore.registry import make_game
from ranbhoomi_env import ranbhoomi_v0
from tests.house.changes import RULES
from vediic_env.house import GRAY, RED, Table

FAULTY = RULES / "faulty.py"


def line_of(comment):
    return next(n for n, line in enumerate(FAULTY.read_text().splitlines(), 1) if line.endswith(f"# {comment}"))


def play_first_actions(env):
    env.reset(seed=0)
    while True:
        env.step(int(env.last()[0]["action_mask"].argmax()))


@pytest.mark.parametrize(
    ("fault", "comment", "cause"),
    [
        (1, "seat", "move_by: there is no seat 7 in this game"),
        (2, "card", "discard: there is no card 99 in this game"),
        (3, "count", "draw_cards: the count should be from 0 to 1000, not -1"),
        (4, "loop", "this loop does not end"),
        (5, "division", "a division by zero"),
        (6, "index", "an index past the end"),
        (8, "dice", "may ask or throw 16 times at most"),
        (9, "everything", "forbids every action that seat 0 could play"),
        (10, "winner", "winner should give a seat that is in the game, or None, not 4"),
        (11, None, "ends the game before any seat has had a decision"),
    ],
)
def test_a_fault_in_play_names_its_line(fault, comment, cause):
    with pytest.raises(InputError) as raised:
        play_first_actions(ranbhoomi_v0.env(house_rules=FAULTY, fault=fault))
    place, _, said = str(raised.value).partition(": ")
    assert place == (f"faulty.py, line {line_of(comment)}" if comment else "faulty.py")
    assert cause in said
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def step_a_batch(**rule):
    games = ranbhoomi_v0.batch(300, threads=2, seed=0, **rule)
    step = games.reset()
    for _ in range(3):
        step = games.step(step.action_mask.argmax(axis=1))


@pytest.mark.parametrize(
    "drive",
    [
        step_a_batch,
        lambda **rule: kreeda.match("ranbhoomi", ["heuristic", "random"], games=4, workers=1, **rule),
        lambda **rule: ranbhoomi_v0.gym_env(seat=1, **rule).reset(seed=0),
    ],
    ids=["batch", "match", "gym"],
)
def test_every_driver_gives_the_same_message(drive):
    with pytest.raises(InputError, match=rf"^faulty.py, line {line_of('seat')}: move_by: there is no seat 7"):
        drive(house_rules=FAULTY, fault=1)


def test_a_game_that_a_fault_has_stopped_takes_no_further_step():
    env = ranbhoomi_v0.env(house_rules=FAULTY, fault=1, rules="easy")
    with pytest.raises(InputError, match="no seat 7"):
        play_first_actions(env)
    with pytest.raises(InputError, match="has stopped the game"):
        env.step(0)


def refusal(tmp_path, text):
    (tmp_path / "rule.py").write_text(text)
    with pytest.raises(InputError) as raised:
        make_game("vediic", house_rules=tmp_path / "rule.py")
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("table.take_from_bnk(0, 1, 1)", "did you mean 'take_from_bank'?"),
        ("table.take_from_bank(0, 'pink', 1)", "unknown name in quotes 'pink'"),
        ("table.take_from_bank(0, YELLOW, 1)", "unknown name 'YELLOW'"),
        ("table.hand('blue', 0)", "'blue' is no seat: seats are numbers"),
        ("table.take_from_bank(0, 'e5')", "'e5' is no colour"),
        ("table.move_pawn(0, 0, 'red')", "'red' is no spot"),
        ("table.take_from_bank(0)", "write table.take_from_bank(seat, color, count)"),
        ("table.players()", "write table.players"),
        ("peek = table.hand", "write table.hand(seat, color)"),
        ("table.round = 3", "changed only through its methods"),
        ("table.state[0] = 99", "unknown part of the table"),
        ("__context.state", "two underscores"),
        ("table.counter(0, 'pints')", "never set"),
        ("table.ask(0, table.round)", "in quotes"),
        ("print(table.round)", "table.say"),
        ("open('x', 'w')", "unknown name 'open'"),
        ("cards = {1: 2}", "use a tuple or a list"),
        ("import os", "imports belong at the top"),
        ("if table.round", "expected ':'"),
    ],
)
def test_a_mistake_in_a_function_is_refused_before_any_game(tmp_path, body, cause):
    message = refusal(tmp_path, f"def round_ends(table):\n    {body}\n")
    assert message.startswith("rule.py, line 2: ")
    assert cause in message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def round_end(table):\n    pass", "line 1: unknown moment 'round_end'; did you mean 'round_ends'?"),
        ("def round_ends(table, seat):\n    pass", "line 1: this should begin: def round_ends(table):"),
        ("def round_ends(table):\n    round_ends(table)", "line 1: round_ends calls itself"),
        ("def winner(table):\n    table.skip_turn(0)", "line 2: winner may only read the table"),
        ("def after_reward(table, planet):\n    pass", "line 1: this should begin: def after_reward(table, seat,"),
        ("def forbids(seat, action):\n    pass", "line 1: this should begin: def forbids(table, seat, action):"),
        ("def winner(table):\n    return False", "line 2: winner should give a seat, or None"),
        ("def winner(table):\n    return table.round > 5 and 1", "line 2: winner should give a seat, or None"),
        ("def winner(table):\n    return 'blue'", "line 2: 'blue' is no seat"),
        ("from vediic_env.house import RED\ndef turn_ends(table, who):\n    who == RED", "line 3: 'RED' is no seat"),
        ("def forbids(table, seat, action):\n    return action in ('end', 'play')", "line 2: 'play' is no action"),
        ("def turn_starts(table):\n    pass", "line 1: unknown moment 'turn_starts'; did you mean 'turn_begins'?"),
        ("USED = 0\ndef round_ends(table):\n    USED = 1", "line 3: USED cannot be changed"),
        ("USED = [0, 0]\ndef round_ends(table):\n    USED[0] += 1", "use table.set_counter"),
        ("def forbids(table, seat, action):\n    return action.startswith('play')", "line 2: .startswith is for text"),
        ("import random", "line 1: a house rule's only luck is table.throw_die()"),
        (
            "from ranbhoomi_env.house import START",
            "line 1: a house rule for this game imports only from vediic_env.house",
        ),
        ("from vediic_env.house import PINK", "line 1: unknown name"),
        ("HAND_LIMIT = 3\ndef round_ends(table):\n    pass", "line 1: HAND_LIMIT is the name of an option"),
        ("open('x', 'w')", "line 1: outside its functions"),
        ("def count_them(table):\n    pass", "line 1: 'count_them' is no moment, and no function here calls it"),
        ("def before_reward(table):\n    pass", "did you mean 'reward'?"),
        ("def reward(table):\n    return table.round > 1", "line 2: reward should give a number"),
        ("def after_win(table):\n    table.throw_die()", "line 2: the game is over by after_win"),
        ("@action('donate')\ndef mine(table):\n    pass", "line 2: there is an action 'donate' already"),
        ("@action(options=CARDS)\ndef mine(table):\n    pass", "line 1: unknown kind of options 'CARDS'"),
        ("@action(when=lambda table: table.end_turn())\ndef mine(table):\n    pass", "when may only read the table"),
        ("@action()\ndef mine(table, seat, planet):\n    pass", "this should begin: def mine(table, seat):"),
        ("@property\ndef round_ends(table):\n    pass", "line 1: the only decorator"),
        ("", "rule.py: has no function for any moment"),
    ],
)
def test_a_mistake_in_the_file_is_refused(tmp_path, text, message):
    assert message in refusal(tmp_path, text)


def test_a_card_is_not_the_action_that_plays_it(tmp_path):
    (tmp_path / "rule.py").write_text("def forbids(table, seat, action):\n    return action == 'nagastra'\n")
    with pytest.raises(InputError, match=r"line 2: 'nagastra' is no action: .* such as 'play nagastra'"):
        make_game("ranbhoomi", house_rules=tmp_path / "rule.py")


def test_a_planet_and_its_colour_may_stand_for_each_other():
    names = QuotedNames(Table, make_game("vediic"))
    assert names.number("Mars", "colour") == names.number("red", "planet") == RED
    assert names.number("grey", "planet") == names.number("Moon", "colour") == GRAY


@pytest.mark.skipif(not JIT_ENABLED, reason="needs the compiler")
def test_code_that_cannot_be_compiled_is_refused_with_its_line(tmp_path):
    message = refusal(tmp_path, "def round_ends(table):\n    for seat in table.players:\n        pass\n")
    assert message.startswith("rule.py, line 2: cannot be compiled: a loop cannot go over a number")
    message = refusal(tmp_path, "def round_ends(table):\n    half = table.round / 2\n    table.skip_turn(half)\n")
    assert message.startswith("rule.py, line 3: cannot be compiled: the table takes whole numbers")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fault": 1.5}, "should be a whole number"),
        ({"falt": 1}, "'falt'; did you mean 'fault'"),
    ],
)
def test_a_wrong_constant_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        make_game("ranbhoomi", house_rules=FAULTY, **options)


@pytest.mark.parametrize(
    ("value", "cause"), [([FAULTY, FAULTY], "two files are called"), (True, r"should name a \.py file")]
)
def test_anything_but_different_files_is_refused(value, cause):
    with pytest.raises(InputError, match=f"house_rules: .*{cause}"):
        make_game("ranbhoomi", house_rules=value)


def test_a_call_may_loop_as_often_as_the_manual_says(tmp_path):
    rule = tmp_path / "rule.py"
    rule.write_text("PASSES = 100_000\ndef setup_ends(table):\n    for _ in range(PASSES):\n        pass\n")
    ranbhoomi_v0.env(house_rules=rule).reset(seed=0)
    with pytest.raises(InputError, match="line 3: this loop does not end"):
        ranbhoomi_v0.env(house_rules=rule, passes=100_001).reset(seed=0)
