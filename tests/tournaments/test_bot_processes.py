import contextlib
import json
import multiprocessing
import shutil
import signal
import sys
import threading
import time

import numpy as np
import psutil
import pytest

import agents
import kreeda
from agents.bots.programs import Program
from agents.entrants import entrant, isolated_entrant
from agents.play.games import play_games
from agents.play.schedule import match_schedule
from agents.processes.launcher import Launcher
from agents.processes.pipes import Limits
from agents.processes.protocol import PARTS
from agents.processes.referee import refereeing
from gamecore import InputError
from gamecore.records import load_record, replay_actions
from gamecore.registry import make_game
from gamecore.table import Table
from tests.commands import json_of, run
from tests.tournaments.helpers import LAST_LEGAL, bot, write
from vediic_env import vediic_v0

pytestmark = pytest.mark.usefixtures("one_keeper", "here")

SEED = 918_273_645_546
# Keeps every line that it is sent. It needs nothing of ours, and so stands for a bot in any language.
SCRIBE = """
import json, os, sys
log = open(f"sent-{os.getpid()}.jsonl", "w", buffering=1)
for line in sys.stdin:
    log.write(line)
    message = json.loads(line)
    if message["type"] == "hello":
        names = message["action_names"]
    if message["type"] != "end":
        print(json.dumps({"action": names[message["legal"][-1]]} if "legal" in message else {"ready": True}))
"""


def play(names, game="ranbhoomi", deals=1, patience=None, move_time=30, memory=2048, **options):
    played = make_game(game, players=len(names), **options)
    schedule = match_schedule(SEED, 0, deals, len(names))
    with refereeing(played, Limits(move_time, memory), patience) as referee:
        entrants = [referee.admit(isolated_entrant(name, played)) for name in names]
        return play_games(played, entrants, schedule, SEED, True, referee)


def forfeits_of(outcomes):
    return [forfeit for of_game in outcomes.forfeits.values() for forfeit in of_game]


@pytest.mark.parametrize("name", ["vediic", "ranbhoomi"])
def test_a_bot_sees_the_same_view_and_plays_the_same_game_in_its_own_process(name):
    names = [bot("Thorough"), "heuristic", bot("Thorough")]
    game = make_game(name, players=3, max_rounds=12)
    here = play_games(game, [entrant(one, game) for one in names], match_schedule(SEED, 0, 1, 3), SEED, True)
    there = play(names, name, max_rounds=12)
    assert not there.forfeits
    assert [actions.tolist() for actions in there.actions] == [actions.tolist() for actions in here.actions]


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("Crash", "error", "ZeroDivisionError"),
        ("CrashAtBirth", "error", "no model"),
        ("Quit", "error", "SystemExit"),
        ("Reader", "error", "EOFError"),
        ("Exit", "exit", "status 3"),
        ("Segfault", "exit", "Segmentation fault"),
        ("Illegal", "illegal", "is not legal now"),
        ("Wordy", "illegal", "unknown action 'rol'; did you mean 'roll'"),
        ("Flood", "flood", "256 KB"),
        ("Hog", "memory", "300 MB"),
    ],
)
def test_a_fault_forfeits_the_game_which_is_played_to_its_end(name, kind, words):
    outcomes = play([bot(name), "random"], memory=300)
    assert [(forfeit.name, forfeit.kind) for forfeit in forfeits_of(outcomes)] == [(name, kind)] * 2
    assert words in forfeits_of(outcomes)[0].message
    assert outcomes.wins.tolist() == (~outcomes.forfeited).tolist()
    table = replay_actions(make_game("ranbhoomi", players=2), SEED, 0, outcomes.actions[1])
    assert table.over
    assert table.state == outcomes.final_states[1]


def test_a_bot_that_hangs_is_shown_where_and_is_not_waited_for_again_and_again():
    forfeits = forfeits_of(play([bot("Hang"), "random"], deals=3, patience=2, move_time=0.2))
    assert [forfeit.kind for forfeit in forfeits] == ["timeout"] * 6
    assert ["not asked" in forfeit.message for forfeit in forfeits] == [False] * 2 + [True] * 4
    assert "bots.py" in forfeits[0].traceback


def test_a_fault_costs_that_game_only():
    outcomes = play([bot("FailsInSeatZero"), "random", "random"], deals=2)
    assert [forfeit.seat for forfeit in forfeits_of(outcomes)] == [0, 0]


def test_starting_up_does_not_count_against_the_move_time():
    assert not play([bot("SlowToBuild"), "random"], move_time=1, max_rounds=2).forfeits


def test_the_seat_after_a_forfeit_wins_no_more_than_the_others():
    outcomes = play([bot("Crash"), "random", "random", "random"], deals=25)
    after = (outcomes.forfeited.argmax(axis=1)[:, None] + np.arange(4)) % 4
    shares = np.take_along_axis(outcomes.wins, after, axis=1).mean(axis=0)
    assert shares == pytest.approx([0, 1 / 3, 1 / 3, 1 / 3], abs=0.12)


def test_a_bot_that_uses_the_global_generator_repeats_and_its_prints_go_to_stderr(capsys):
    first, second = (play([bot("Careless"), "random"], "vediic", max_rounds=3) for _ in range(2))
    assert first.actions[1].tolist() == second.actions[1].tolist()
    out, err = capsys.readouterr()
    assert (out, "[Careless] thinking" in err, "\x1b" in err) == ("", True, False)


def test_any_program_can_play_and_is_sent_neither_hidden_cards_nor_the_seed(here):
    write("scribe.py", SCRIBE)
    assert not play([f"cmd:{sys.executable} -S scribe.py", "greedy", "greedy"], max_rounds=10).forfeits
    lines = max((log.read_text() for log in here.glob("sent-*")), key=len)
    assert str(SEED) not in lines
    assert f"{SEED:x}" not in lines
    messages = [json.loads(line) for line in lines.splitlines()]
    assert [one["type"] for one in messages if one["type"] != "act"] == ["hello"] + ["start", "end"] * 3  # one process
    for message in messages:
        if message["type"] == "start":
            seat = message["seat"]
        elif message["type"] == "act":
            assert ["cards" in one for one in message["position"]["seats"]] == [other == seat for other in range(3)]
            assert len(message["observation"]) == len(messages[0]["observation_names"])


def test_a_python_bots_process_gets_the_same_state_whatever_the_hidden_cards_are():
    table = Table(make_game("ranbhoomi"), SEED)
    table.resolve_chance()
    other = Table(table.game, state=table.game.resampled(table.state, 0, seed=5))
    assert other.state != table.state
    assert PARTS["guess"](other.view(0)) == PARTS["guess"](table.view(0))


@pytest.mark.parametrize("answer", ["hello there", "[1]", '{"move": 0}', '{"action": 0}\\n{"action": 0}'])
def test_an_answer_outside_the_protocol_forfeits(answer):
    write(
        "bad.sh",
        f"""read a; echo '{{"ready":1}}'; read a; echo '{{"ready":1}}'; read a; printf '{answer}\\n'; read a""",
    )
    assert {forfeit.kind for forfeit in forfeits_of(play(["cmd:sh bad.sh", "random"]))} == {"protocol"}


def test_a_program_can_be_an_envs_opponent():
    write("scribe.py", SCRIBE)
    env = vediic_v0.env()
    env.reset(seed=1)
    view = env.unwrapped.view(env.agent_selection)
    assert agents.load(f"cmd:{sys.executable} -S scribe.py", env).act(view) == view.action_mask.nonzero()[0][-1]


def test_a_match_with_a_move_time_has_the_same_result_and_survives_a_fault(capsys, here):
    line = ["match", "ranbhoomi", bot("Steady"), "greedy", "--games", 8]
    assert json_of(capsys, *line, "--move-time", 30)["agents"] == json_of(capsys, *line)["agents"]
    result = kreeda.match("ranbhoomi", [bot("Crash"), "greedy"], games=4, move_time=30, record="games")
    assert [(one.win_rate, one.forfeits) for one in result.agents] == [(0, 4), (1, 0)]
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert "ZeroDivisionError" in load_record(next(here.glob("games/*.json"))).forfeits[0].reason


@pytest.mark.parametrize("limits", [{"move_time": 0}, {"move_time": float("nan")}, {"move_time": "1"}, {"memory": -5}])
def test_impossible_limits_are_refused(limits):
    with pytest.raises(InputError, match=next(iter(limits))):
        kreeda.match("ranbhoomi", ["random", "random"], **limits)


@pytest.mark.parametrize("game", ["vediic", "ranbhoomi"])
@pytest.mark.parametrize(("file", "name"), [("bots/new.py", "bots/new.py"), ("new.js", "cmd:node new.js")])
def test_a_new_bot_passes_its_check(capsys, game, file, name):
    if file.endswith(".js") and not shutil.which("node"):
        pytest.skip("needs Node.js")
    assert file in run(capsys, "new-bot", file)[1]
    check = json_of(capsys, "check-bot", game, name, "--games", 4, "--set", "max_rounds=10", "--move-time", 30)
    assert (check["ok"], check["repeatable"], check["games"]) == (True, True, 4)


def test_a_new_bot_overwrites_nothing(capsys, here):
    write("mine.py", "my work")
    assert run(capsys, "new-bot", "mine.py")[0] == 2
    assert (here / "mine.py").read_text() == "my work"


def test_the_check_shows_a_fault_with_its_traceback(capsys):
    status, out, _ = run(capsys, "check-bot", "ranbhoomi", bot("Crash"))
    assert status == 1
    assert "return 1 // 0" in out


def test_the_check_notices_a_bot_that_does_not_repeat():
    write(
        "restless.py", "import secrets\n" + LAST_LEGAL.replace("return ", "return secrets.choice(").replace("[-1]", ")")
    )
    assert not kreeda.check_bot("vediic", "restless.py", games=4, max_rounds=5, move_time=30).repeatable


@pytest.mark.parametrize("names", [["Sampler", "LinearBatched"], ["Sampler", "Steady"], ["Literate", "Literate"]])
def test_batches_and_words_are_the_same_in_a_bots_own_process(names):
    names, game = [*map(bot, names), "greedy"], make_game("vediic", players=3, max_rounds=2)
    here = play_games(game, [entrant(one, game) for one in names], match_schedule(SEED, 0, 1, 3), SEED, True)
    there = play(names, "vediic", max_rounds=2)
    assert not there.forfeits
    assert [actions.tolist() for actions in there.actions] == [actions.tolist() for actions in here.actions]


def test_an_illegal_row_forfeits_its_own_game_and_a_wrong_shape_every_game_of_the_batch():
    game = make_game("vediic", players=2, max_rounds=5)
    outcomes = play([bot("IllegalInSeatZero"), "greedy"], "vediic", deals=2, max_rounds=5)
    assert [(one.seat, one.kind) for one in forfeits_of(outcomes)] == [(0, "illegal")] * 2
    for index, (forfeit,) in outcomes.forfeits.items():
        table = replay_actions(game, SEED, index // 2, outcomes.actions[index])
        assert (table.over, forfeit.game, table.steps[forfeit.step].actor) == (True, index, 0)
    forfeits = forfeits_of(play([bot("WrongShape"), "greedy"], "vediic", deals=2, max_rounds=5))
    assert [(one.game, one.kind, "shape" in one.message) for one in forfeits] == [
        (n, "illegal", True) for n in range(4)
    ]


def test_a_bot_has_its_own_folder_and_modules_in_its_own_process_too():
    write("a/agents.py", "PICK = int(open('pick.txt').read())")
    write("a/pick.txt", "-1")
    write("a/bot.py", LAST_LEGAL.replace("return ", "import agents; return ").replace("[-1]", "[agents.PICK]"))
    write("last.py", LAST_LEGAL)
    first, second = (play([name, "random"], max_rounds=10) for name in ("a/bot.py", "last.py"))
    assert not first.forfeits
    assert first.actions[0].tolist() == second.actions[0].tolist()


def test_where_forking_is_unsafe_a_bot_starts_as_a_new_program_and_plays_the_same(monkeypatch):
    write("new.py", "import sys\nassert '--host' in sys.orig_argv\n" + LAST_LEGAL)
    write("last.py", LAST_LEGAL)
    game = make_game("ranbhoomi", players=2)
    table = Table(game)
    table.resolve_chance()
    monkeypatch.setattr("agents.processes.launcher.FORK_IS_SAFE", False)
    with contextlib.closing(isolated_entrant("new.py", game).make()) as fresh:
        assert fresh.act(table.view(0)) == agents.load("last.py", game).act(table.view(0))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_program_inherits_no_ignored_signal(here):
    ignored = {number: signal.signal(number, signal.SIG_IGN) for number in (signal.SIGINT, signal.SIGHUP)}
    try:
        with contextlib.closing(Launcher()) as launcher, open("status", "w") as out:
            program = Program(str(here), command=("grep", "SigIgn", "/proc/self/status"))
            pid = launcher.start(program, make_game("ranbhoomi"), [out.fileno()] * 3)
            while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.01)
    finally:
        for number, handler in ignored.items():
            signal.signal(number, handler)
    assert int((here / "status").read_text().split()[1], 16) % 2**31 == 0  # the C library keeps the next two


@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_a_forked_worker_starts_its_own_copy_of_a_program_and_leaves_the_parents_alone(here):
    write("scribe.py", SCRIBE)
    table = Table(make_game("vediic"))
    table.resolve_chance()
    view = table.view(table.actor)
    last = view.action_mask.nonzero()[0][-1]
    with contextlib.closing(agents.load(f"cmd:{sys.executable} -S scribe.py", table.game)) as program:
        assert program.act(view) == last
        worker = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(int(program.act(view) != last)))
        worker.start()
        worker.join(120)
        worker.kill()
        assert (worker.exitcode, program.act(view)) == (0, last)
    assert sorted(log.read_text().count('"act"') for log in here.glob("sent-*")) == [1, 2]


def test_a_standalone_bot_has_a_time_limit_and_can_be_closed_while_it_thinks():
    table = Table(make_game("ranbhoomi"))
    table.resolve_chance()
    hanging = isolated_entrant(bot("Hang"), table.game)
    with pytest.raises(InputError, match=r"Hang: gave no answer within 0\.1 s"):
        hanging.make(move_time=0.1).act(table.view(0))
    agent = hanging.make()
    threading.Timer(1, agent.close).start()
    with pytest.raises(InputError, match="Hang: was ended"):
        agent.act(table.view(0))
