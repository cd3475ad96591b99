import json
import os

import numpy as np
import pytest

from agents.entrants import entrant
from agents.play.games import play_games
from agents.play.matches import match
from agents.play.schedule import match_schedule
from gamecore import InputError, records
from gamecore.narration import narrate
from gamecore.records import Forfeit, GameRecord, load_record
from gamecore.registry import make_game
from tests.records.playthroughs import SAMPLES, random_game, stored
from tests.records.scenes import play, ranbhoomi, vediic

RECORDED_GAMES = int(os.environ.get("KREEDA_RECORDED_GAMES", "24"))


@pytest.fixture
def data():
    """A record of four steps, the last a throw."""
    table = play(ranbhoomi({"block": 1}, {"block": 5}), "roll", "die 1", "roll", "die 2")
    return GameRecord.from_table(table, ["a", "b"]).to_json()


@pytest.mark.parametrize("name", ["vediic", "ranbhoomi"])
def test_recorded_games_replay_to_the_final_position_of_the_compiled_match(name, tmp_path):
    game, agents = make_game(name), ["heuristic", "greedy", "a=random", "b=random"]
    match(game, agents, games=RECORDED_GAMES, seed=7, record=tmp_path)
    schedule = match_schedule(7, 0, RECORDED_GAMES // 4, 4)
    outcomes = play_games(game, [entrant(agent, game) for agent in agents], schedule, 7)
    files = sorted(tmp_path.glob("*.json"))
    assert len(files) == RECORDED_GAMES
    for number, file in enumerate(files):
        record = load_record(file)
        assert game.position(record.final_state) == game.position(outcomes.final_states[number : number + 1])
        assert record.rewards == outcomes.rewards[number].tolist()
        assert record.agents == tuple(agents[n].partition("=")[0] for n in schedule.seatings[number])
        assert (record.seed, record.game_number) == (7, number)


def test_a_python_bots_games_are_recorded_and_earlier_records_are_kept(tmp_path):
    class First:
        def act(self, view):
            return int(view.action_mask.argmax())

    match("ranbhoomi", ["random", "random"], games=2, record=tmp_path)
    earlier = {file: file.read_bytes() for file in tmp_path.iterdir()}
    match("ranbhoomi", [First, "random"], games=2, record=tmp_path)
    assert earlier == {file: file.read_bytes() for file in earlier}
    assert "First" in load_record(tmp_path / "game-00003.json").agents


def test_a_record_names_each_step_and_holds_its_start(data):
    assert data["steps"] == ["0: roll", "chance: die 1", "1: roll", "chance: die 2"]
    assert data["result"] == {"ending": "unfinished", "round": 2, "rewards": [0, 0]}
    record = load_record(json.loads(json.dumps(data)))
    assert [seat["block"] for seat in record.game.position(record.final_state)["seats"]] == [2, 7]
    assert record.to_json() == data


def test_a_record_needs_no_board_file(tmp_path):
    board = tmp_path / "track.toml"
    board.write_text('throne = 12\nevents = [{ block = 3, side = "pandava" }]\n')
    random_game(make_game("ranbhoomi", board=board), seed=0).save(tmp_path / "game.json")
    board.unlink()
    assert load_record(tmp_path / "game.json").game.options.board.throne == 12


def test_a_game_can_be_taken_over_at_any_step_with_fresh_luck():
    record = stored("ranbhoomi-hard")

    def played_on(step, seed):
        table = record.table(step, seed)
        table.resolve_chance()
        while not table.over:
            table.play(record.game.legal_actions(table.state)[0])
        assert table.steps[:step] == list(record.steps[:step])
        assert load_record(GameRecord.from_table(table).to_json()).ending == "finished"
        return table.steps

    for step in (0, 10, 45, 46, 100):
        assert played_on(step, 1) == played_on(step, 1) != played_on(step, 2)
    with pytest.raises(InputError, match="step: should be from 0 to"):
        record.table(-1)


def test_a_forfeit_is_noted_where_it_happened_even_if_the_game_goes_on(tmp_path):
    table = play(vediic(), "move 0 e5", "end")
    GameRecord.from_table(table, forfeits=[Forfeit(np.int64(1), "too slow", step=1)]).save(tmp_path / "game.json")
    record = load_record(tmp_path / "game.json")
    assert [line.text for line in narrate(record)][1:] == ["Blue forfeits: too slow.", "Red ends the turn."]
    assert (record.ending, record.rewards) == ("forfeit", [0.5, -1, 0.5])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_as_an_editor_saves_it_is_the_same_game(encoding, tmp_path):
    clean = (SAMPLES / "vediic-standard.json").read_text()
    edited = clean.replace("chance: die", "Chance :  Die").replace('"steps"', '"Steps"').replace("\n", "\r\n")
    (tmp_path / "game.json").write_bytes(edited.encode(encoding))
    assert load_record(tmp_path / "game.json").steps == stored("vediic-standard").steps


@pytest.mark.parametrize(
    ("step", "text", "cause"),
    [
        (1, "1: roll", "seat 0 is to act here"),
        (1, "0: pass", "do not allow this action here; they allow roll"),
        (2, "0: roll", "chance is to act here"),
        (2, "chance: deal nagastra", "do not allow this outcome here; they allow die 1, die 2"),
        (3, "1: rol", "unknown action 'rol'; did you mean 'roll'"),
        (4, "chance: die 7", "unknown outcome"),
        (4, 2, "a step is a seat or 'chance', a colon and a name"),
        (4, None, "a step is a seat"),
    ],
)
def test_an_edited_record_names_the_first_step_that_fails(data, step, text, cause):
    data["steps"][step - 1] = text
    data["steps"].append("nonsense")
    with pytest.raises(InputError, match=rf"^step {step} \(.*\): .*{cause}"):
        load_record(data)


def test_a_finished_record_takes_no_more_steps_and_no_fewer():
    data = stored("ranbhoomi-easy").to_json()
    steps = data["steps"]
    with pytest.raises(InputError, match=rf"step {len(steps) + 1} .* already over"):
        load_record(data | {"steps": [*steps, "0: roll"]})
    with pytest.raises(InputError, match=r"result: after step 10 the game is unfinished .*, not finished"):
        load_record(data | {"steps": steps[:10]})
    assert load_record(data | {"steps": steps[:10], "result": None}).ending == "unfinished"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2, "new_key": 1}, "reads format 1, not 2"),
        ({"game": "vedic"}, "did you mean 'vediic'"),
        ({"rules": "mine.toml"}, "unknown ranbhoomi rule set"),
        ({"options": {"Board": "mine.toml"}}, "board: a record holds the whole table"),
        ({"options": {"rules": "mine.toml"}}, "unknown option 'rules'"),
        ({"options": {"players": 9}}, "options: players"),
        ({"agents": ["a"]}, "2 players need 2 names"),
        ({"start": {"seats": []}}, "position: seats"),
        ({"forfeits": [{"seat": 2}]}, "the seat should be from 0 to 1"),
        ({"forfeits": [{"seat": 0, "step": 5}]}, "the step should be from 0 to 4"),
        ({"steps": "roll"}, "steps: should be a list"),
        ({"steps": ["0: roll"] * 200_001}, "more than the limit of 200,000"),
        ({"stepz": []}, "did you mean 'steps'"),
    ],
)
def test_a_damaged_record_gets_its_cause(data, change, cause):
    with pytest.raises(InputError, match=cause):
        load_record(data | change)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not valid JSON"),
        ('{"format": 1, "steps": ["0: ro', "not valid JSON"),
        ('{"seed": ' + "9" * 5000 + "}", "not valid JSON"),
        ("[1]", "not a game record"),
        (" " * (records.MAX_RECORD_BYTES + 1), "larger than the limit"),
    ],
    ids=["empty", "cut short", "endless number", "a list", "too large"],
)
def test_a_file_that_is_no_record_is_named_with_the_cause(content, cause, tmp_path):
    (tmp_path / "game.json").write_text(content)
    with pytest.raises(InputError, match=rf"game\.json: .*{cause}"):
        load_record(tmp_path / "game.json")


def test_a_record_saved_under_a_tilde_is_in_the_home_folder_where_loading_looks(data, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    load_record(data).save("~/game.json")
    assert [file.name for file in tmp_path.iterdir()] == ["game.json"]
    assert load_record("~/game.json").to_json() == data
