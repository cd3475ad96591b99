"""A view in words, and the example bot against a mock of the chat API on this machine."""

import json
import pickle
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import agents
from examples.bots.chat import action_in
from gamecore import InputError
from gamecore.narration import narrate
from gamecore.registry import make_game
from gamecore.table import Table
from tests.core.playing import every_game

CHAT_BOT = Path(__file__).parents[2] / "examples" / "bots" / "chat.py"


def tables_of(game, decisions):
    table, player = Table(game, seed=2), agents.load("random", game)
    table.resolve_chance()
    for _ in range(decisions):
        if not table.over:
            yield table
            table.play(table.ask(player))


def legal_names(view):
    return [view.action_names[action] for action in view.action_mask.nonzero()[0]]


@every_game
def test_a_prompt_lists_exactly_the_legal_actions_and_tells_what_the_seat_saw_last(name):
    for table in tables_of(make_game(name, max_rounds=77), 150):
        view = table.view(table.actor)
        prompt = view.prompt()
        listed = prompt.partition("The legal actions:\n")[2].splitlines()[:-1]
        assert [line[2:].partition(":")[0] for line in listed] == legal_names(view)
    assert view.narration()[-1] in prompt
    assert all(words in prompt for words in (view.describe().strip(), "Goal", "max_rounds=77", "## What comes next"))


@every_game
def test_a_views_words_are_its_seats_and_stay_as_they_were(name):
    *_, table = tables_of(make_game(name), 60)
    view, told = table.view(1), [line.text for line in narrate(table, viewer=1)]
    table.play(table.game.legal_actions(table.state)[0])
    assert table.view(1).narration()[: len(told)] == view.narration() == told
    assert pickle.loads(pickle.dumps(view)).narration() == told


def test_other_hidden_cards_give_the_same_prompt():
    game = make_game("ranbhoomi")
    *_, table = tables_of(game, 9)
    twin = game.resampled(table.state, table.actor, seed=1)
    assert game.position(twin) != game.position(table.state)
    assert len({Table(game, state=state).view(table.actor).prompt() for state in (table.state, twin)}) == 1


def test_a_bot_may_answer_with_an_actions_name():
    def by(answer):
        bot = type("Bot", (), {"act": lambda _, view: answer(view, view.action_mask.argmax())})
        return agents.match("ranbhoomi", [bot, "random"], games=2).decisions

    assert by(lambda view, action: f" {view.action_names[action].title()}") == by(lambda _, action: action)
    with pytest.raises(InputError, match="unknown action 'rol'; did you mean 'roll'"):
        by(lambda *_: "rol")


def completion(content, finish_reason="stop"):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": content}}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "small", "choices": [choice]}


class ChatServer(BaseHTTPRequestHandler):
    """Gives its `script` of replies in turn: a body, its content alone, an error's status, or ... to hang up."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        reply, status = self.server.script.pop(0), 200
        if reply is ...:
            return
        if isinstance(reply, int):
            reply, status = {"error": {"message": f"no such key: {self.headers['Authorization']}"}}, reply
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After", "0.01")
        self.end_headers()
        self.wfile.write(json.dumps(reply if isinstance(reply, dict) else completion(reply)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def chat(monkeypatch):
    """Give the server, a view with many choices, and a function that asks the bot."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    *_, table = tables_of(make_game("vediic"), 1)
    view = table.view(table.actor)
    with HTTPServer(("127.0.0.1", 0), ChatServer) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def ask(script, more=""):
            server.script, server.requests = list(script), []
            name = f"{CHAT_BOT}:url=http://127.0.0.1:{server.server_port}/v1,model=small:8b{more}"
            return agents.load(name, view.game).act(view)

        yield server, view, ask
        server.shutdown()


def test_the_chat_bot_sends_the_prompt_and_retries_an_illegal_answer_and_a_busy_server(chat, monkeypatch):
    server, view, ask = chat
    monkeypatch.setenv("MOCK_KEY", "made-up")
    wanted = legal_names(view)[2]
    assert (
        ask(["fly away", 429, None, f"<think>no</think>So:\nAction: **{wanted}**."], ",key_variable=MOCK_KEY") == wanted
    )
    path, headers, first = server.requests[0]
    assert (path, headers["Authorization"], headers["Content-Type"]) == (
        "/v1/chat/completions",
        "Bearer made-up",
        "application/json",
    )
    assert (first.keys(), first["model"]) == ({"model", "messages"}, "small:8b")
    assert first["messages"][-1] == {"role": "user", "content": view.prompt()}
    last = server.requests[-1][2]["messages"]
    assert [one["role"] for one in last] == ["system", "user", "assistant", "user", "assistant", "user"]
    assert (last[2]["content"], wanted in last[3]["content"]) == ("fly away", True)


def test_the_chat_bot_is_at_fault_after_its_attempts_or_a_refused_request_and_guesses_only_if_told(chat, monkeypatch):
    server, view, ask = chat
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-server")
    with pytest.raises(ValueError, match="no legal action in 2 attempts"):
        ask(["no", "never"], ",attempts=2")
    assert ask(["no", "never"], ",attempts=2,or_random=true") in legal_names(view)
    assert "Authorization" not in server.requests[0][1]
    with pytest.raises(ConnectionError, match=r"401.*no such key"):
        ask([401], ",or_random=true")


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("pass", "pass"),
        ("I keep my cards.\n\n**Pass**", "pass"),
        ("<think>pass</think>\n**Final answer:** `play gada`.", "play gada"),
        ("Action:\n```\nplay gada\n```", "play gada"),
        ("- pass: Do not attack", "pass"),
        ("I choose play gada.\nRejected: pass", None),
        ("I choose play gada.\nRejected:\npass", None),
        ("I could:\n- play gada\n- pass", None),
        ("pass: too timid", None),
        ("Action: pass?", None),
        ("Action: not pass", None),
        ("<think>Perhaps\npass", None),
        ("", None),
    ],
)
def test_the_chat_bot_plays_only_an_action_that_the_reply_chooses(reply, action):
    prompt = "The legal actions:\n- pass: Do not attack\n- play gada\nAnswer with one."
    assert action_in(reply, ["pass", "play gada"], prompt) == action


def test_the_chat_bot_asks_again_after_a_cut_off_reply_and_every_kind_of_busy_signal(chat):
    server, view, ask = chat
    weighed, wanted = legal_names(view)[:2]
    parts = [{"type": "thinking", "thinking": weighed}, {"type": "text", "text": wanted}]
    script = [completion(weighed, "length"), 529, 409, ..., {"error": {"code": 429, "message": "busy"}}, parts]
    assert (ask(script), server.script) == (wanted, [])
    assert "cut off" in server.requests[-1][2]["messages"][-1]["content"]


@pytest.mark.parametrize("key", ["made-up-12345\r\n", "made-up-12345\nsecond line", "made-up-12345é"])
def test_the_chat_bots_key_is_in_none_of_its_errors(chat, monkeypatch, key):
    monkeypatch.setenv("ANY_NAME", key)
    with pytest.raises((ConnectionError, ValueError), match=r"401.*Bearer \[key\]|should hold a key") as raised:
        chat[2]([401], ",key_variable=ANY_NAME")
    assert "made-up-12345" not in "".join(traceback.format_exception(raised.value))


def test_the_chat_bot_has_no_server_of_its_own():
    with pytest.raises(InputError, match="needs the argument url"):
        agents.load(str(CHAT_BOT), make_game("vediic"))
