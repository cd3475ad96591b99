"""The module as an app uses it, and the command."""

import functools
import gzip
import json
import re
import shutil
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from gamecore.records import GameRecord
from gamecore.table import Table
from tests.commands import run
from tests.export.running import HERE, VEDIIC_HOUSE_RULES, exported, node
from tests.web.conftest import browser  # noqa: F401

MIDWAY = """
const game = rules.newGame({ seed: 1 });
for (let n = 0; n < 50; n++) game.play(game.choose({ level: 4 }));
const before = game.save();
const finished = (one) => { while (!one.over) one.play(one.choose({ level: 4 })); return one; };
"""


@pytest.fixture(scope="module")
def folder():
    return exported("vediic")[1]


def test_it_is_under_three_megabytes_gzipped_and_its_record_replays(folder, tmp_path, capsys):
    assert sum(len(gzip.compress(file.read_bytes())) for file in folder.iterdir()) < 3_000_000
    (tmp_path / "game.json").write_text(node(folder, MIDWAY + "answer(finished(game).save())"))
    status, printed, _ = run(capsys, "replay", tmp_path / "game.json")
    assert (status, "wins" in printed) == (0, True)


def test_a_mistake_names_its_cause_and_changes_nothing(folder):
    checks = """
    const other = (game.actor + 1) % 4, absent = rules.actions.find((name) => !game.legal.includes(name));
    for (const [mistake, cause] of [
      [() => game.play(absent), /is not legal now; legal: /],
      [() => game.play("fly"), /"fly" is no action of this game/],
      [() => game.play(-1), /-1 is no action/],
      [() => game.play(game.legal[0], { seat: other }), new RegExp(`is to act, not seat ${other}`)],
      [() => game.observe(4), /the seat should be a whole number from 0 to 3, not 4/],
      [() => game.winChances("0"), /the seat should be/],
      [() => game.choose({ level: 11 }), /the level should be a whole number from 1 to 10/],
      [() => game.choose({ levle: 1 }), /unknown setting "levle"/],
      [() => game.choose(4), /settings come as an object/],
      [() => game.policy(), /needs an export of ppo/],
      [() => rules.newGame({ seed: 1.5 }), /the seed should be/],
    ]) assert.throws(mistake, cause);
    game.actionValues(), game.winChances(0), game.choose(), game.steps.pop();
    assert.equal(game.save(), before);
    finished(game);
    for (const late of [() => game.play("end"), () => game.choose()]) assert.throws(late, /the game is over/);
    answer([game.actor, game.legal]);
    """
    assert node(folder, MIDWAY + checks) == [None, []]


def test_a_restored_game_goes_on_alike_and_a_damaged_one_is_refused(folder):
    game = exported("vediic")[0]
    table = Table(game, 9)
    table.resolve_chance()
    checks = """
    assert.deepEqual(finished(rules.restore(before)).steps, finished(game).steps);
    const changed = (change) => { const data = JSON.parse(before); change(data); return data; };
    for (const [saved, cause] of [
      [before.slice(0, 900), /not whole JSON/],
      ["7", /not a saved game/],
      [before.replace(/die (\\d)/, (_, face) => `die ${face % 6 + 1}`), /does not match its checksum/],
      [changed((data) => { delete data.extras; data.game_number = 0; data.steps[30] = "2: fly"; }), /at step 31/],
      [before.replace('"export"', '"exporu"'), /a part is missing/],
      [{ ...given, result: { ...given.result, ending: "finished" } }, /do not lead to its result/],
      [changed((data) => (data.options.win_cards = 2)), /other rules: they differ in win_cards/],
      [changed((data) => (data.game = "ranbhoomi")), /not of vediic/],
      [changed((data) => (data.extras.export.format = 2)), /a later Kreeda/],
    ]) assert.throws(() => rules.restore(saved), cause);
    answer(rules.restore(given).actor);
    """
    assert node(folder, MIDWAY + checks, GameRecord.from_table(table).to_json()) == table.actor


def test_a_file_of_another_export_is_refused_and_none_names_this_machine(folder):
    other = exported("vediic", win_cards=1)[1] / "data.bin"
    checks = """
    await assert.rejects(load({ data: readFileSync(given) }), /data.bin is damaged, or belongs to another export/);
    await assert.rejects(load({ code: readFileSync("index.html") }), /rules.wasm is damaged/);
    """
    node(folder, checks, str(other))
    for made in (folder, exported("vediic", "heuristic", house_rules=VEDIIC_HOUSE_RULES, failing_round=1)[1]):
        for path in (HERE.parents[1], Path(sys.prefix)):
            assert not [file.name for file in made.iterdir() if str(path).encode() in file.read_bytes()]


def test_a_game_that_was_saved_in_format_1_is_restored(folder):
    saved = (HERE / "saved_format_1.json").read_text()
    assert node(folder, "answer(rules.restore(given).steps)", saved) == json.loads(saved)["steps"]


def test_an_app_throws_its_own_dice_and_other_hidden_cards_change_no_choice():
    checks = """
    const dealt = (ofOthers) => {
      const game = rules.newGame({ seed: 5, chance: "manual" });
      assert.throws(() => game.choose(), /chance is to act/);
      assert.throws(() => game.play("die 1"), /not legal now/);
      while (game.actor === "chance") {
        assert.ok(Math.abs(Object.values(game.chances).reduce((a, b) => a + b) - 1) < 1e-9);
        const isWeapon = (name) => / (nag|varun)astra$/.test(name);
        const others = game.legal.filter((name) => !isWeapon(name));
        game.play(game.observe(0).turn === 0 ? game.legal.find(isWeapon) : others.at(ofOthers));
      }
      return game;
    };
    const [one, other] = [dealt(0), dealt(-1)];
    assert.notDeepEqual(one.observe(1), other.observe(1));
    assert.deepEqual(one.observe(0), other.observe(0));
    assert.equal(one.actor, 0);
    for (const level of [1, 9, 10]) assert.equal(one.choose({ level }), other.choose({ level }));
    assert.deepEqual([one.winChances(0), one.actionValues()], [other.winChances(0), other.actionValues()]);
    const game = rules.restore(one.save());
    while (game.actor !== "chance") game.play(game.legal.find((name) => name.startsWith("throw")) ?? game.legal[0]);
    const block = game.observe(0).seats[0].block;
    game.play("die 2", { seat: "chance" });
    answer(game.observe(0).seats[0].block - block);
    """
    assert node(exported("ranbhoomi", hand_size=2)[1], checks) == 2


def test_a_house_rules_fault_names_its_line_and_changes_nothing():
    checks = """
    const game = rules.newGame({ seed: 1 });
    for (;;) {
      const before = game.save();
      try { game.play(game.choose()); } catch (error) {
        assert.equal(game.save(), before);
        answer(error.message);
        break;
      }
    }
    """
    _, folder = exported("vediic", "heuristic", house_rules=VEDIIC_HOUSE_RULES, failing_round=1)
    assert re.search(r"take_from_bank: there is no seat -9 in this game \(lists.py, line 16\)", node(folder, checks))


def test_the_page_plays_a_whole_game_against_the_worker(browser):  # noqa: F811
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    _, folder = exported("vediic", "level:2", players=2, win_cards=1)
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page, faults = browser.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        waiting = page.locator("#status", has_text=re.compile(r"Your move|won|round cap"))
        while waiting.inner_text() == "Your move.":
            page.evaluate("document.querySelector('#hint').click()")
            best = page.locator("#actions button").first
            assert best.inner_text().endswith("%")
            best.dispatch_event("click")
        assert page.locator("#pieces rect").count() == 7 + 2 * 2
        assert page.locator("#level").input_value() == "2"
        server.shutdown()
    assert faults == []


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--agent", "mcts"], "cannot be exported"),
        (["--agent", "bot.py"], "cannot be exported"),
        (["--set", "wn=1"], "wn"),
    ],
)
def test_what_cannot_be_exported_gets_one_line(capsys, tmp_path, flags, complaint):
    status, _, said = run(capsys, "export", "vediic", *flags, "--out", tmp_path / "a")
    assert (status, said.count("\n"), complaint in said, (tmp_path / "a").exists()) == (2, 1, True, False)


def test_it_replaces_an_export_and_no_other_folder(capsys, tmp_path, folder):
    (tmp_path / "package.json").write_text("{}")
    assert "neither empty nor an earlier export" in run(capsys, "export", "vediic", "--out", tmp_path)[2]
    assert (tmp_path / "package.json").read_text() == "{}"
    again = shutil.copytree(folder, tmp_path / "again")
    assert run(capsys, "export", "vediic", "--players", 3, "--out", again)[0] == 0
    assert node(again, "answer(rules.players)") == 3


def test_without_a_linker_one_line_says_how_to_get_it(capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("kreeda.exports.webassembly.importlib.util.find_spec", lambda name: None)
    status, _, said = run(capsys, "export", "vediic", "--out", tmp_path)
    assert (status, said.count("\n"), "pip install ziglang" in said) == (2, 1, True)
