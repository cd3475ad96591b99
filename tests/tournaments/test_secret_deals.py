"""Nothing that a bot is sent, has seen or can read in the results tells it a deal."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import kreeda
from gamecore.records import load_record
from kreeda.tournaments.ratings.fitting import fit_ratings
from tests.tournaments.helpers import LAST_LEGAL, write

pytestmark = pytest.mark.usefixtures("one_keeper", "here")

QUICK = {"players": 2, "games": 8, "move_time": 30, "workers": 1}
SEED = 7_310_582_946_117
# It logs the hands that it is dealt, outside its own folder.
WATCHER = """
def note(hand):
    with open(%r + ".log", "a") as log:
        print(hand, file=log)

class Bot:
    fresh = True
    def act(self, view):
        if self.fresh:
            self.fresh = False
            note([view.seat, view.position()["seats"][view.seat]["cards"], len(view.history)])
        return view.action_mask.nonzero()[0][-1]
"""
BATCHED = "class Bot:\n    def act_batch(self, batch):\n        return batch.action_mask.argmax(axis=1)\n"


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr("kreeda.tournaments.report.output.write_output", lambda *_: None)


def deal_of(record):
    """All that chance did before the first action: the hands, and the first throw."""
    first_action = next(number for number, step in enumerate(record.steps) if step.actor >= 0)
    return record.steps[:first_action]


def deals_of(result):
    return [deal_of(result.record(number)) for number in result.games_table()["game"]]


def dice_of(record):
    return tuple(name for step in record.steps if (name := record.table(0).name_of(step)).startswith("die"))[:12]


@pytest.mark.parametrize("source", [LAST_LEGAL, BATCHED])
def test_a_bots_games_each_have_their_own_deal_and_built_in_tables_share_theirs(source):
    write("ann.py", source)
    result = kreeda.tournament("ranbhoomi", ["ann.py", "random", "greedy"], **QUICK | {"games": 12}, seed=SEED)
    with_bot = (result.games_table()[["entrant_0", "entrant_1"]] == "ann.py").any(axis=1)
    records = [result.record(number) for number in range(12)]
    assert len({dice_of(record)[:10] for record, has in zip(records, with_bot, strict=True) if has}) == 8
    assert len({dice_of(record)[:10] for record, has in zip(records, with_bot, strict=True) if not has}) == 2
    assert result.luck_removed


def test_no_two_tournaments_with_a_bot_deal_alike_unless_they_are_given_one_seed():
    write("ann.py", LAST_LEGAL)
    first, second, given, again = (
        set(deals_of(kreeda.tournament("ranbhoomi", ["ann.py", "random"], seed=seed, **QUICK)))
        for seed in (None, None, SEED, SEED)
    )
    public = set(deals_of(kreeda.tournament("ranbhoomi", ["greedy", "random"], **QUICK)))
    assert len(first | second | given | public) == 8 + 8 + 8 + 4
    assert given == again


@pytest.mark.parametrize("seed", [None, SEED])
def test_only_the_ladders_own_file_holds_a_secret(seed):
    write("ann.py", LAST_LEGAL)
    result = kreeda.tournament("ranbhoomi", ["ann.py", "random"], seed=seed, out="cup", **QUICK)
    (secret,) = json.loads(Path("cup/ladder.json").read_text())["secrets"].values()
    holders = [file.name for file in Path("cup").rglob("*.*") if str(secret).encode() in file.read_bytes()]
    assert (holders, result.seed) == (["ladder.json"], None)
    assert {load_record(file).seed for file in Path("cup/records").iterdir()} == {None}


@pytest.mark.usefixtures("no_report")
def test_a_copy_of_a_whole_ladder_does_not_foretell_its_next_games():
    write("ann.py", LAST_LEGAL)
    first = deals_of(kreeda.tournament("ranbhoomi", ["ann.py", "random"], out="cup", **QUICK))
    shutil.copytree("cup", "copy")
    ours, theirs = (deals_of(kreeda.tournament("ranbhoomi", games=16, out=out)) for out in ("cup", "copy"))
    assert ours[:8] == theirs[:8] == first
    assert len({*ours, *theirs}) == 24


@pytest.mark.usefixtures("no_report")
def test_the_games_that_a_broken_run_left_are_dealt_anew():
    def stop(*_):
        raise KeyboardInterrupt

    write("ann.py", LAST_LEGAL)
    with pytest.raises(KeyboardInterrupt):
        kreeda.tournament("ranbhoomi", ["ann.py", "random"], out="cup", progress=stop, **QUICK)
    shutil.copytree("cup", "copy")
    assert len({deal for out in ("cup", "copy") for deal in deals_of(kreeda.tournament("ranbhoomi", out=out))}) == 16


@pytest.mark.usefixtures("no_report")
def test_a_lost_batch_of_secret_deals_is_restored():
    write("ann.py", LAST_LEGAL)
    whole = kreeda.tournament("ranbhoomi", ["ann.py", "random"], out="cup", **QUICK)
    deals = deals_of(whole)
    Path("cup/batches/deal-000000000.npz").unlink()
    restored = kreeda.tournament("ranbhoomi", out="cup")
    assert (restored, deals_of(restored)) == (whole, deals)


@pytest.mark.usefixtures("no_report")
def test_a_changed_bot_does_not_meet_the_deals_of_a_batch_that_was_given_up():
    write("ann.py", LAST_LEGAL)
    seen = deals_of(kreeda.tournament("ranbhoomi", ["ann.py", "random"], seed=SEED, out="cup", **QUICK))
    write("ann.py", LAST_LEGAL + "# edited")
    Path("cup/batches/deal-000000000.npz").unlink()
    later = deals_of(kreeda.tournament("ranbhoomi", out="cup", drop=["deal-000000000.npz"]))
    assert len({*seen, *later}) == 16


@pytest.mark.usefixtures("no_report")
def test_a_stored_ladder_keeps_its_games_and_its_published_seed_deals_to_no_bot():
    write("ann.py", LAST_LEGAL)
    for out in ("cup", "copy"):
        shutil.copytree(Path(__file__).with_name("samples") / "ladder", out)
    before = kreeda.tournament("ranbhoomi", out="cup")
    ours, theirs = (kreeda.tournament("ranbhoomi", ["ann.py"], seed=before.seed, out=out) for out in ("cup", "copy"))
    assert ours.games_table()[:8].equals(before.games_table())
    assert ours.record(5).steps == before.record(5).steps
    assert ours.new_games > 0
    assert "drawn in secret" in ours.notes[-1]
    new = range(8, ours.games)
    assert len({dice_of(one.record(number)) for one in (ours, theirs) for number in new}) == 2 * len(new)


def test_compare_deals_a_bot_new_secret_hands_and_takes_out_their_luck(tmp_path):
    write("bots/ann.py", WATCHER % str(tmp_path / "hands"))
    logs = []
    for seed in (None, None, SEED, SEED):
        result = kreeda.compare("ranbhoomi", "bots/ann.py", "random", seed=seed, **QUICK)
        assert (result.seed, result.luck_removed) == (None, True)
        logs.append(Path("hands.log").read_text())
        Path("hands.log").unlink()
    assert logs[0] != logs[1]
    assert logs[2] == logs[3]
    built_in = kreeda.compare("ranbhoomi", "greedy", "random", **QUICK)
    assert (built_in.seed, built_in.luck_removed) == (0, False)


def test_taking_out_luck_narrows_the_ratings_around_the_truth_and_spares_one_that_never_wins():
    """Entrant 0 beats entrant 1 with a chance of 0.6 plus its luck, and both always beat entrant 2."""
    generator, games = np.random.default_rng(0), 3000
    seatings = generator.permuted(np.array([[0, 1], [0, 2], [1, 2]]).repeat(games // 3, axis=0), axis=1)
    luck = generator.choice([-0.38, 0.38], games)[:, None] * np.where(seatings == seatings.min(axis=1)[:, None], 1, -1)
    first_wins = (generator.random(games) < 0.6 + luck[seatings == seatings.min(axis=1)[:, None]]) | (
        seatings.max(axis=1) == 2
    )
    scores = ((seatings == seatings.min(axis=1)[:, None]) == first_wins[:, None]).astype(float)
    plain, adjusted = (
        fit_ratings(seatings, scores, np.arange(games), 3, luck=given).entrants for given in (None, luck[:, None])
    )
    (plain_low, plain_high), (low, high) = (
        np.percentile(one.resampled[:, 0] - one.resampled[:, 1], (2.5, 97.5)) for one in (plain, adjusted)
    )
    assert low < 400 * np.log10(0.6 / 0.4) < high
    # Luck explains 0.38² of the variance of 0.6 × 0.4.
    assert (high - low) / (plain_high - plain_low) == pytest.approx(np.sqrt(1 - 0.38**2 / 0.24), abs=0.06)
    assert adjusted.values[2] == pytest.approx(plain.values[2], abs=20)
