"""A bot is what its author runs: its own modules, folder and arguments. A change in its data is a change in it."""

import copy
import os
import pickle
import shutil
import subprocess
import sys
import unicodedata
import zipfile
from pathlib import Path

import pytest

import agents
from agents.entrants import entrant
from agents.identity import fingerprint_of_entrant
from agents.spec import AgentSpec
from gamecore import InputError
from gamecore.registry import make_game
from tests.tournaments.helpers import write

GAME = make_game("ranbhoomi")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def bot_that_returns(answer, head="", inside="pass"):
    return f"{head}\nclass Bot:\n    def act(self, view):\n        {inside}\n        return {answer}\n"


def answer_of(name):
    return agents.load(name, GAME).act(None)


@pytest.mark.parametrize("module", ["helper", "agents", "training", "statistics", "numpy"])
@pytest.mark.parametrize(
    ("file", "head", "inside"),
    [
        ("{m}.py", "import {m} as mine", "pass"),
        ("{m}.py", "", "import {m} as mine"),
        ("{m}.py", "import importlib", "mine = importlib.import_module('{m}')"),
        ("{m}/taste.py", "", "from {m} import taste as mine"),
        ("{m}/__init__.py", "import {m} as mine", "pass"),
    ],
)
def test_two_bots_each_get_the_module_beside_them_whatever_its_name(module, file, head, inside):
    ours, path = sys.modules.get(module), list(sys.path)
    for pick in (1, 2):
        write(f"v{pick}/{file.format(m=module)}", f"PICK = {pick}")
        write(f"v{pick}/bot.py", bot_that_returns("mine.PICK", head, inside).format(m=module))
    first, second = agents.load("v1/bot.py", GAME), agents.load("v2/bot.py", GAME)
    assert [bot.act(None) for bot in (first, second, first, second)] == [1, 2, 1, 2]
    assert (sys.modules.get(module), sys.path) == (ours, path)


def test_a_folder_that_a_bot_adds_to_the_path_is_its_own_too():
    for pick in (1, 2):
        write(f"v{pick}/lib/taste.py", f"PICK = {pick}")
        write(f"v{pick}/bot.py", bot_that_returns("taste.PICK", "import sys; sys.path.append('lib')", "import taste"))
    assert [answer_of(f"v{pick}/bot.py") for pick in (1, 2, 1)] == [1, 2, 1]


def test_a_classmates_bot_called_random_does_not_hide_pythons_own():
    write("bots/random.py", bot_that_returns("random.choice([5])", "import random"))
    write("bots/ann.py", bot_that_returns("random.choice([6])", "import random"))
    assert (answer_of("bots/random.py"), answer_of("bots/ann.py")) == (5, 6)


def test_a_bot_can_unpickle_an_object_of_its_own_module():
    write("a/model.py", "class Net:\n    pick = 7")
    write("a/net.pkl", "cmodel\nNet\n(tR.")
    write("a/bot.py", bot_that_returns("pickle.load(open('net.pkl', 'rb')).pick", "import pickle"))
    assert answer_of("a/bot.py") == 7


@pytest.mark.parametrize("path", ["w.txt", "team/a/w.txt", "a/w.txt"], ids=["own", "where named", "between"])
def test_a_bot_runs_in_the_folder_that_its_paths_start_from_and_we_stay_in_ours(here, path):
    write("team/a/w.txt", "4")
    write("team/a/bot.py", bot_that_returns(f"int(open({path!r}).read())"))
    assert (answer_of("team/a/bot.py"), os.getcwd()) == (4, str(here))


def test_a_bot_is_sent_to_another_machine_with_its_modules_and_data():
    write("a/taste.py", "class Taste:\n    def pick(self):\n        return int(open('w.txt').read())")
    write("a/w.txt", "4")
    write("a/bot.py", "import taste\nclass Bot:\n    def __init__(self): self.taste = taste.Taste()\n"
          "    def act(self, view): return self.taste.pick()")  # fmt: skip
    bot = agents.load("a/bot.py", GAME)
    assert copy.deepcopy(bot).act(None) == 4
    sent = pickle.dumps(bot)
    shutil.rmtree("a")
    assert pickle.loads(sent).act(None) == 4


def test_arguments_reach_the_class_as_numbers_words_and_paths_from_where_it_was_named(here):
    write("bots/net.py", "class Net:\n    def __init__(self, weights, tag='', **more):\n"
          "        self.got = weights, tag, more\n    def act(self, view): return self.got")  # fmt: skip
    write("a.pt", "")
    more = {"depth": 3, "heat": 0.5, "greedy": True, "url": "http://127.0.0.1:9/v1", "sizes": "1,2"}
    written = "weights=a.pt,tag=007,depth=3,heat=.5,greedy=True,url=http://127.0.0.1:9/v1,sizes=1,2"
    for name in ("bots/net.py:Net", "bots/net.py", "bots.net:Net", "mine=bots/net.py"):
        assert answer_of(f"{name}:{written}") == (str(here / "a.pt"), "007", more)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [("", "needs the argument weights"), (":weight=1", "did you mean 'weights'"), (":weights=1,weights=2", "twice")],
)
def test_a_wrong_argument_is_refused_before_any_game(arguments, words):
    write("net.py", "class Bot:\n    def __init__(self, weights): ...\n    def act(self, view): ...")
    with pytest.raises(InputError, match=words):
        entrant(f"net.py{arguments}", GAME)


@pytest.mark.parametrize(
    "parameter", ["word: str", "word=''", "word: 'str | None' = None", "word: Optional[str] = None"]
)
@pytest.mark.parametrize("typed", ["llama3", "org/model", "notes.txt", "./notes.txt", "007", "true", ".", "~"])
def test_text_reaches_a_bot_as_typed_even_if_a_file_has_that_name(parameter, typed):
    for file in ("llama3", "org/model/weights", "notes.txt", "007"):
        write(f"plans/{file}", "")
    write("plans/a/bot.py", f"from typing import Optional\ndef act(view, {parameter}): return word")
    from_a_file = AgentSpec.parse(f"a/bot.py:word={typed}", "plans").absolute_name
    assert answer_of(from_a_file) == pickle.loads(pickle.dumps(entrant(from_a_file, GAME).bot))().act(None) == typed
    os.chdir("plans")
    assert answer_of(f"a/bot.py:word={typed}") == answer_of(f"a:word={typed}") == typed


def test_without_a_type_a_word_or_number_is_no_path_and_with_one_a_path_always_is(here):
    write("bot.py", "from pathlib import Path\ndef act(view, a, b, c: Path | None = None): return a, b, c")
    write("greedy", "")
    write("3", "")
    assert answer_of("bot.py:a=greedy,b=3,c=3") == ("greedy", 3, here / "3")


def test_a_path_that_a_bot_takes_as_text_leads_to_its_file():
    write("bots/net.py", "def act(view, weights: str): return weights, open(weights).read()")
    for content in ("1", "2"):
        write("runs/a.pt", content)
        assert answer_of("bots/net.py:weights=runs/a.pt") == ("runs/a.pt", content)


@pytest.mark.parametrize("script", ["bot.py", "model.py"])
def test_each_bot_gets_its_own_class_from_a_pickle_that_its_script_made(script):
    main = sys.modules["__main__"]
    for pick in (1, 2):
        model = f"import pickle\nclass Net:\n    pick = {pick}\n"
        model += "if __name__ == '__main__':\n    open('net.pkl', 'wb').write(pickle.dumps(Net()))"
        write(f"v{pick}/model.py", model)
        head = model if script == "bot.py" else "import pickle, model"
        write(f"v{pick}/bot.py", bot_that_returns("pickle.loads(open('net.pkl', 'rb').read()).pick", head))
        subprocess.run([sys.executable, "-S", script], cwd=f"v{pick}", check=True)
    assert [answer_of(f"v{pick}/bot.py") for pick in (1, 2, 1)] == [1, 2, 1]
    assert sys.modules["__main__"] is main


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("भार.txt", "भार.txt".encode()),
        ("größe.txt", unicodedata.normalize("NFD", "größe.txt").encode()),
        ("größe.txt", "größe.txt".encode("cp437")),
    ],
    ids=["zip", "macOS", "Windows"],
)
def test_a_zips_names_are_kept_though_no_flag_says_how_they_are_written(name, stored):
    with zipfile.ZipFile("ben.zip", "w") as archive:
        archive.writestr("bot.py", bot_that_returns(f"open({name!r}).read()"))
        archive.writestr("?" * len(stored), "found")
    Path("ben.zip").write_bytes(Path("ben.zip").read_bytes().replace(b"?" * len(stored), stored))
    assert answer_of("ben.zip") == "found"


def test_a_file_with_only_a_function_is_a_bot():
    write("plain.py", "def act(view, pick=3):\n    return pick")
    assert (answer_of("plain.py"), answer_of("plain.py:pick=4")) == (3, 4)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ppo:run", "ppo:{}/run"),
        ("expert:10:run", "expert:10:{}/run"),
        ("planner:runs\\a", "planner:{}/runs/a"),
        ("me=level:4:run", "level:4:{}/run"),
        ("net.py:Bot:weights=a.pt,depth=2", "{0}/net.py:Bot:weights={0}/././a.pt,depth=2"),
        ("net:Bot", "{}/net.py:Bot"),
        ("cmd:node --no-warnings hari.js", "cmd:node --no-warnings {}/hari.js"),
        *((name, name) for name in ("ppo", "expert:10", "level:4", "heuristic:noise=0.5", "x.y:Bot")),
    ],
)
def test_any_agents_paths_start_from_the_folder_of_the_file_that_names_it(here, typed, meant):
    for file in ("net.py", "a.pt", "hari.js"):
        write(f"plans/{file}", "")
    assert AgentSpec.parse(typed, "plans").absolute_name == meant.format(here / "plans")


def test_a_name_with_arguments_still_plays_when_it_is_labelled_with_what_was_typed():
    write("plans/plain.py", "def act(view, pick): return pick")
    assert answer_of(AgentSpec.parse("plain.py:pick=4", "plans")) == 4


def test_a_bots_arguments_are_part_of_it():
    write("net.py", "def act(view, weights): ...")
    assert len({fingerprint_of_entrant(entrant(f"net.py:weights={n}", GAME)) for n in (1, 2)}) == 2


def test_a_retrained_bot_is_imported_anew():
    write("a/bot.py", bot_that_returns("PICK", "PICK = int(open('w.txt').read())"))
    for pick in (1, 2):
        write("a/w.txt", str(pick))
        assert answer_of("a/bot.py") == pick


def test_a_bot_is_imported_anew_when_weights_that_it_looked_for_have_come():
    write("a/bot.py", bot_that_returns("PICK", "import os\nPICK = os.path.exists('w.txt')"))
    assert not answer_of("a/bot.py")
    write("a/w.txt", "")
    assert answer_of("a/bot.py")


@pytest.mark.parametrize(
    ("typed", "label", "name"),
    [
        ("runs/lr=0.01", "runs/lr=0.01", "runs/lr=0.01"),
        ("runs/lr=0.01/bot.py:Bot:depth=2", "runs/lr=0.01/bot.py:Bot:depth=2", "runs/lr=0.01/bot.py:Bot:depth=2"),
        ("slow=runs/lr=0.01", "slow", "runs/lr=0.01"),
        ("runs/lr=greedy", "runs/lr", "greedy"),
    ],
)
def test_a_path_with_an_equals_sign_is_no_label(typed, label, name):
    write("runs/lr=0.01/bot.py", "")
    spec = AgentSpec.parse(typed)
    assert (spec.label, spec.name) == (label, name)
