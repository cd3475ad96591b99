import errno
import hashlib
import json
import os
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from gamecore.records import load_record
from gamecore.storage import checksums as stored
from gamecore.storage import files
from gamecore.storage.checksums import DamagedFile, load_tensors
from gamecore.storage.chunks import ChunkFolder
from gamecore.storage.files import read_toml, write_atomically, write_if_possible
from tests.damage import each_damage
from tests.records.playthroughs import SAMPLES

ARRAYS = {"wins": np.arange(300, dtype=np.int16).reshape(3, 100), "rates": np.linspace(0, 1, 50, dtype=np.float32)}
FACTS = {"format": 1, "label": "अर्जुन", "rates": [0.1, 1e-9, 3.0], "options": {"players": 4}}
SETTINGS = "format = 1\nminutes = 10\nwidths = [256, 256, 128]\n"


def as_lists(arrays):
    return {name: array.tolist() for name, array in arrays.items()}


def reopen(folder):
    stored.check_toml(folder / "settings.toml")
    stored.check_listed(folder / "table.csv")
    tensors, facts = stored.load_tensors(folder / "weights.safetensors")
    return [
        stored.load_json(folder / "run.json")["options"],
        as_lists(stored.load_arrays(folder / "chunk.npz")),
        (as_lists(tensors), {key: facts[key] for key in FACTS}),
        read_toml(folder / "settings.toml"),
        (folder / "table.csv").read_text(),
    ]


WHOLE = [
    {"players": 4},
    as_lists(ARRAYS),
    (as_lists(ARRAYS), FACTS),
    {"format": 1, "minutes": 10, "widths": [256, 256, 128]},
    "a,b\n1,2\n",
]


@pytest.fixture
def folder(tmp_path):
    home = tmp_path / "run"
    stored.store_json(home / "run.json", FACTS)
    stored.store_arrays(home / "chunk.npz", ARRAYS)
    stored.store_tensors(home / "weights.safetensors", ARRAYS, FACTS)
    stored.store_toml(home / "settings.toml", SETTINGS)
    write_atomically(home / "table.csv", "a,b\n1,2\n")
    stored.list_checksums(home, ["table.csv"])
    return home


@pytest.mark.parametrize("seed", range(4))
def test_damage_gives_the_unbroken_result_or_names_the_file(folder, tmp_path, seed):
    assert reopen(folder) == WHOLE
    for case in each_damage(folder, tmp_path, seed):
        case.check(lambda case=case: reopen(case.folder), WHOLE)


def test_the_damage_helper_fails_a_reader_that_checks_nothing(folder, tmp_path):
    case = next(each_damage(folder, tmp_path, pattern="*.csv", ways=["bit flipped"]))
    with pytest.raises(AssertionError, match="changes the result"):
        case.check(case.file.read_bytes, b"a,b\n1,2\n")


def test_files_without_a_checksum_still_open(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps(FACTS))
    np.savez_compressed(tmp_path / "chunk.npz", **ARRAYS)
    save_file(ARRAYS, tmp_path / "weights.safetensors", {"kreeda": json.dumps(FACTS)})
    (tmp_path / "settings.toml").write_text(SETTINGS)
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    assert reopen(tmp_path) == WHOLE


def test_another_layout_or_line_ending_is_no_damage(folder):
    data = json.loads((folder / "run.json").read_bytes())
    (folder / "run.json").write_text(json.dumps(data, sort_keys=True, indent=4), "utf-16")
    (folder / "settings.toml").write_bytes((folder / "settings.toml").read_bytes().replace(b"\n", b"\r\n"))
    assert reopen(folder) == WHOLE


def test_a_chunk_does_not_load_as_another_or_as_another_runs(tmp_path):
    chunks = ChunkFolder(tmp_path, owner="one run")
    chunks.save("first", ARRAYS)
    chunks.path("second").write_bytes(chunks.path("first").read_bytes())
    assert as_lists(chunks.read("first")) == as_lists(ARRAYS)
    with pytest.raises(stored.DamagedFile, match=r"second\.npz: damaged"):
        chunks.read("second")
    with pytest.raises(stored.DamagedFile, match="another run"):
        ChunkFolder(tmp_path, owner="another").read("first")


def test_records_with_padding_and_strings_come_back(tmp_path):
    records = np.frombuffer(bytes(range(48)), np.dtype([("a", "i1"), ("b", "i8")], align=True))
    arrays = {"records": records[::2], "sides": np.array(["Kaurava", "Pandava"]), "count": np.int64(3)}
    stored.store_arrays(tmp_path / "x.npz", arrays)
    assert as_lists(stored.load_arrays(tmp_path / "x.npz")) == as_lists(arrays)


def test_an_edit_to_an_editable_file_only_warns(folder, caplog):
    file = folder / "run.json"
    file.write_bytes(file.read_bytes().replace(b'"players": 4', b'"players": 5'))
    assert stored.load_json(file, editable=True) == FACTS | {"options": {"players": 5}}
    assert "run.json: edited or damaged" in caplog.text
    with pytest.raises(stored.DamagedFile, match=r"run\.json"):
        stored.load_json(file)


def test_the_list_of_checksums_is_in_the_format_of_sha256sum(folder):
    digest = hashlib.sha256(b"a,b\n1,2\n").hexdigest()
    assert (folder / "SHA256SUMS").read_text() == f"{digest}  table.csv\n"


def refuse_renames(monkeypatch, times):
    replace, refusals = os.replace, iter(range(times))

    def refusing(source, target):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied", source)
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    monkeypatch.setattr(files.time, "sleep", lambda _: None)


def test_a_refused_rename_is_tried_again(tmp_path, monkeypatch):
    refuse_renames(monkeypatch, 3)
    write_atomically(tmp_path / "a.csv", "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new"]


def test_a_by_product_that_stays_locked_warns_once(tmp_path, monkeypatch, caplog):
    refuse_renames(monkeypatch, 1000)
    assert [write_if_possible(tmp_path / "a.csv", "new") for _ in range(2)] == [False, False]
    assert caplog.text.count("a.csv: cannot be written") == 1


def test_a_full_disk_names_the_file_and_leaves_the_old_one(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "a.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space left on device: .*a\.csv'"):
        write_atomically(tmp_path / "a.csv", "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_stream_gets_its_name_only_when_whole_and_outlasts_a_refused_rename(tmp_path, monkeypatch):
    refuse_renames(monkeypatch, 3)
    with files.open_atomically(tmp_path / "table", sole_writer=True) as stream:
        stream.write(b"whole")
        assert not (tmp_path / "table").exists()
    with pytest.raises(FileNotFoundError, match="elsewhere"), files.open_atomically(tmp_path / "table"):
        (tmp_path / "elsewhere").read_bytes()
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"whole"]


def test_a_damaged_record_is_the_same_game_or_is_named(tmp_path):
    load_record(SAMPLES / "ranbhoomi-easy.json").save(tmp_path / "records" / "game.json")

    def reopen(folder):
        return load_record(folder / "game.json", editable=False).to_json()

    whole = reopen(tmp_path / "records")
    for seed in range(20):
        for case in each_damage(tmp_path / "records", tmp_path, seed):
            case.check(lambda: reopen(case.folder), whole)  # noqa: B023


def test_all_shipped_weights_carry_a_checksum_that_is_checked(tmp_path):
    shipped = sorted(Path(__file__).parents[2].glob("*_env/players/weights/*.safetensors"))
    assert shipped
    for file in shipped:
        load_tensors(file)
        content = bytearray(file.read_bytes())
        content[-1] ^= 1
        (tmp_path / file.name).write_bytes(content)
        with pytest.raises(DamagedFile, match="does not match its checksum"):
            load_tensors(tmp_path / file.name)
