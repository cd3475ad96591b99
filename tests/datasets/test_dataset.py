import hashlib
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kreeda
from gamecore import InputError
from gamecore.records import Forfeit, GameRecord, load_record
from kreeda.datasets import dataset, writer
from tests.commands import json_of, run
from tests.damage import each_damage
from tests.records.playthroughs import SAMPLES
from vediic_env import vediic_v0

AGENTS = ["heuristic", "greedy", "अर्जुन=random"]
SHORT = {"vediic": {"win_cards": 1, "max_rounds": 3}, "ranbhoomi": {"board": "short"}}


def decisions_in(record, number):
    """List a record's decisions by playing it step by step."""
    table, rows = record.table(0), []
    for seat, choice in record.steps:
        if seat >= 0:
            seen = record.game.observation(table.state, seat), record.game.action_mask(table.state, seat)
            ending = np.float32(record.rewards[seat]), record.ending
            rows.append((number, len(rows), seat, record.agents[seat], *(x.tobytes() for x in seen), choice, *ending))
        table.take_step(choice)
    return rows


def rows_of(folder):
    table = pd.read_parquet(folder)
    table[["observation", "action_mask"]] = table[["observation", "action_mask"]].map(np.ndarray.tobytes)
    return list(table.drop(columns=["round", "variant"]).itertuples(index=False, name=None))


@pytest.mark.parametrize("game", SHORT)
def test_the_rows_are_the_decisions_of_the_match_with_that_seed_played_or_from_records(game, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "BLOCK_ROWS", 50)  # so that games lie across blocks
    monkeypatch.setattr("agents.play.matches.SCRIPTED_DEALS_PER_CHUNK", (1, 1))
    asked = {"games": 11, "seed": 3, **SHORT[game]}
    match = kreeda.match(game, AGENTS, record=tmp_path / "records", **asked)
    records = map(load_record, sorted((tmp_path / "records").glob("*.json")))
    wanted = [row for number, record in enumerate(records) for row in decisions_in(record, number)]
    result = dataset(game, AGENTS, out=tmp_path / "played", workers=2, **asked)
    assert (result.games, result.decisions, result.endings.get("capped", 0)) == (12, match.decisions, match.truncated)
    assert rows_of(tmp_path / "played") == wanted
    dataset(game, records=tmp_path / "records", out=tmp_path / "read")
    assert rows_of(tmp_path / "read") == wanted


def test_compact_rows_without_the_forced_moves_expand_to_the_real_choices_of_the_full_ones(tmp_path, capsys):
    command = "dataset", "vediic", "greedy", "--games", 2, "--players", 2, "--set", "max_rounds=3", "--out"
    assert "of 2 games (2 capped)" in run(capsys, *command, tmp_path / "full")[1]
    told = json_of(capsys, *command, tmp_path / "small", "--observation", "compact", "--no-forced")
    full, small = pd.read_parquet(tmp_path / "full"), pd.read_parquet(tmp_path / "small")
    choices = full[full.action_mask.map(sum) > 1]
    assert 0 < len(choices) == told["decisions"] < len(full)
    assert small.step.tolist() == choices.step.tolist()
    (variant,) = json.loads((tmp_path / "small" / "_dataset.json").read_text(encoding="utf-8"))["variants"]
    expanded = vediic_v0.expand(np.stack(small.observation), rules=variant["rules"], **variant["options"])
    assert (expanded == np.stack(choices.observation)).all()


def test_records_of_different_rules_are_each_observed_by_their_own(tmp_path):
    files = [SAMPLES / f"vediic-{rules}.json" for rules in ("extended", "simplified", "standard")]
    result = dataset("vediic", records=[*files, files[0]], out=tmp_path)
    assert [variant["rules"] for variant in result.variants] == ["extended", "simplified", "standard"]
    assert rows_of(tmp_path) == [row for n, file in enumerate(files) for row in decisions_in(load_record(file), n)]


def test_a_stand_ins_moves_are_left_out_and_an_unfinished_game_has_no_result(tmp_path):
    record = load_record(SAMPLES / "ranbhoomi-easy.json")
    GameRecord.from_table(record.table(), forfeits=[Forfeit(1, "too slow", 30)]).save(tmp_path / "a.json")
    GameRecord.from_table(record.table(30)).save(tmp_path / "b.json")
    table = pd.read_parquet(dataset("ranbhoomi", records=tmp_path, out=tmp_path / "out").path)
    forfeited, unfinished = (table[table.game == number] for number in range(2))
    before = sum(seat == 1 for seat, _ in record.steps[:30])
    assert ((forfeited.seat == 1).sum(), (unfinished.seat == 1).sum()) == (before, before)
    assert (forfeited.seat == 0).sum() == sum(seat == 0 for seat, _ in record.steps)
    assert unfinished.result.isna().all()


def test_a_dataset_is_never_overwritten_and_a_failed_one_leaves_no_table(tmp_path):
    for name in ("vediic-standard.json", "ranbhoomi-easy.json"):
        shutil.copy(SAMPLES / name, tmp_path)
    with pytest.raises(InputError, match=r"vediic-standard\.json: is a game of vediic"):
        dataset("ranbhoomi", records=tmp_path, out=tmp_path / "out")
    assert not list((tmp_path / "out").glob("*parquet*"))
    written = dataset("ranbhoomi", "random", games=1, out=tmp_path / "out").path.read_bytes()
    with pytest.raises(InputError, match="already holds a dataset"):
        dataset("ranbhoomi", "greedy", games=1, out=tmp_path / "out")
    assert (tmp_path / "out" / "decisions.parquet").read_bytes() == written
    with pytest.raises(InputError, match="not empty"):
        dataset("ranbhoomi", "greedy", games=1, out=tmp_path)


def test_a_damaged_or_copied_record_changes_no_row_or_is_named(tmp_path):
    kreeda.match("ranbhoomi", ["random", "greedy"], games=2, board="short", record=tmp_path / "records")

    def rows_from(folder):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        return rows_of(dataset("ranbhoomi", records=folder, out=tmp_path / "out").path)

    whole = rows_from(tmp_path / "records")
    for case in each_damage(tmp_path / "records", tmp_path, ways=("cut short", "block zeroed", "bit flipped")):
        case.check(lambda: rows_from(case.folder), whole)  # noqa: B023
    for case in each_damage(tmp_path / "records", tmp_path, ways=["duplicated"]):
        assert rows_from(case.folder) == whole


def test_the_table_outlasts_a_refused_rename_and_its_description_holds_its_checksum(tmp_path, monkeypatch):
    refused = set()

    def replace(source, target, real=os.replace):
        if target not in refused:
            refused.add(target)
            raise PermissionError(13, "Access is denied", str(source))
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    table = dataset("ranbhoomi", "random", games=1, out=tmp_path).path
    assert table in refused
    described = json.loads((tmp_path / "_dataset.json").read_text(encoding="utf-8"))
    assert described["sha256"] == hashlib.sha256(table.read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "name the agents"),
        ({"agents": ["random"] * 2, "players": 3}, "does not fit the 2 agents"),
        ({"agents": "random", "games": 0}, "games"),
        ({"agents": "random", "observation": "tiny"}, "full, compact"),
        ({"agents": "random", "records": SAMPLES}, "agents: records bring their own"),
        ({"records": Path("nowhere")}, "no file or folder nowhere"),
    ],
)
def test_a_mistake_is_named(arguments, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        dataset("ranbhoomi", out=tmp_path, **arguments)


@pytest.mark.parametrize(
    ("players", "forfeiter", "expected"),
    [(2, 0, [-1, 1]), (4, 0, [-1, 1 / 3, 1 / 3, 1 / 3]), (4, 1, [1, -1, -1 / 3, -1 / 3])],
)
def test_a_seat_that_forfeited_has_lost_whatever_its_stand_in_did(players, forfeiter, expected, tmp_path):
    """Seats are counted from the one that won on the board."""
    kreeda.match("ranbhoomi", ["greedy"] * players, games=1, seed=1, record=tmp_path / "played")
    record = load_record(min((tmp_path / "played").glob("*.json")))
    seats = (np.argmax(record.rewards) + np.arange(players)) % players
    late = Forfeit(seats[forfeiter], "too slow", len(record.steps) - 1)
    GameRecord.from_table(record.table(), forfeits=[late]).save(tmp_path / "late.json")
    table = pd.read_parquet(dataset("ranbhoomi", records=tmp_path / "late.json", out=tmp_path / "out").path)
    assert table.groupby("seat").result.mean()[seats].tolist() == pytest.approx(expected)
    assert set(table.ending) == {"forfeit"}
