import json

import PIL.Image
import pytest

import kreeda
from gamecore.records import GameRecord
from kreeda import replays
from kreeda.cli import main
from tests.records.scenes import play, ranbhoomi


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder whose game.json has three turns of two steps."""
    monkeypatch.chdir(tmp_path)
    table = ranbhoomi({"block": 1, "cards": {"manavastra": 1}}, {"block": 5})
    play(table, "roll", "die 1", "roll", "die 2", "roll", "die 1")
    GameRecord.from_table(table, ["[red]mine\x1b", "<b>"]).save("game.json")

    def run(command):
        with pytest.raises(SystemExit) as stopped:
            main(command.split())
        return stopped.value.code, *capsys.readouterr()

    return run


def test_replay_prints_the_seats_and_each_sentence_with_its_step(run):
    assert run("replay game.json --start 2")[1].splitlines() == [
        "ranbhoomi, hard rules: 6 steps, unfinished",
        "  seat 0, Kaurava 0: [red]mine\ufffd",
        "  seat 1, Pandava 1: <b>",
        "",
        "4  Pandava 1 throws 2 and moves to 7.",
        "4  Round 2 begins.",
        "6  Kaurava 0 throws 1 and moves to 3.",
    ]


def test_a_recorded_match_replays_as_json(run):
    assert run("match vediic random random --games 2 --seed 5 --set max_rounds=3 --record games")[0] == 0
    data = json.loads(run("replay games/game-00001.json --json")[1])
    assert (data["version"], data["seed"], data["options"]["max_rounds"]) == (kreeda.__version__, 5, 3)
    assert data["result"]["ending"] == "capped"
    assert [line["text"] for line in data["narration"]] == kreeda.replay("games/game-00001.json").text.splitlines()


@pytest.mark.parametrize("other", ["--every round", "--stop 3", "--seat 1"])
def test_a_folder_takes_the_same_frames_again_but_loses_none_to_another_replay(run, tmp_path, other):
    for _ in range(2):
        assert "Wrote 7 frames to frames." in run("replay game.json --out frames")[1]
    before = {file: file.read_bytes() for file in (tmp_path / "frames").iterdir()}
    status, _, error = run(f"replay game.json --out frames {other}")
    assert (status, "frames holds other frames" in error) == (2, True)
    assert {file: file.read_bytes() for file in (tmp_path / "frames").iterdir()} == before


def test_a_gif_has_the_first_position_and_a_frame_for_each_turn(run):
    run("replay game.json --out game.GIF")
    with PIL.Image.open("game.GIF") as gif:
        assert (gif.format, gif.n_frames) == ("GIF", 4)


def test_one_picture_shows_the_chosen_step_as_the_seat_saw_it(run, tmp_path):
    for seat in (0, 1):
        run(f"replay game.json --stop 2 --seat {seat} --out one.svg")
        picture = (tmp_path / "one.svg").read_text(encoding="utf-8")
        assert 'data-seat="0" data-at="2"' in picture
        assert ("Manavastra" in picture) == (seat == 0)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("replay missing.json", "missing.json: cannot be read"),
        ("replay game.json --seat 2", "seat from 0 to 1, not 2"),
        ("replay game.json --stop 7", "stop: should be a step from 0 to 6"),
        ("replay game.json --start 4 --stop 2", "start: should be a step from 0 to 2"),
        ("replay game.json --out game.mp4", "a folder or end in .gif"),
        ("replay game.json --out a.gif --every rounds", "did you mean 'round'"),
        ("replay game.json --every round", "needs out"),
        ("replay game.json --out a.gif --every step", "7 frames pass the limit of 5"),
        ("match vediic random random --record game.json", "is a file, not a folder"),
        ("match vediic random random --games 100001 --record many", "limit of 100,000"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(run, command, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(replays, "MAX_GIF_FRAMES", 5)
    status, out, error = run(command)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert cause in error
    assert [file.name for file in tmp_path.iterdir()] == ["game.json"]
