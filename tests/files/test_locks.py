"""Whatever writes to a folder keeps others out of it."""

import pytest

import kreeda
from gamecore import InputError
from gamecore.storage.locks import locked
from tests.web.serving import RECORDS, serving

TINY = {"games": 2, "workers": 1}
WRITERS = {
    "match": lambda out: kreeda.match("ranbhoomi", ["random", "random"], record=out, **TINY),
    "dataset": lambda out: kreeda.dataset("ranbhoomi", "random", out=out, **TINY),
    "tournament": lambda out: kreeda.tournament("ranbhoomi", ["random", "greedy"], out=out, **TINY),
    "study": lambda out: kreeda.study("ranbhoomi", agents="heuristic", out=out, **TINY),
    "train": lambda out: kreeda.train("ranbhoomi", method="planner", steps=1, out=out),
    "replay": lambda out: kreeda.replay(RECORDS / "ranbhoomi-easy.json", out=out),
    "serve": lambda out: serving(out).__enter__(),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_folder_that_is_in_use_is_refused_and_left_as_it_is(writer, tmp_path):
    with locked(tmp_path), pytest.raises(InputError, match="is in use by another run"):
        WRITERS[writer](tmp_path)
    assert not list(tmp_path.glob("[!.]*"))


def test_a_server_holds_its_folder_until_it_stops(tmp_path):
    with serving(tmp_path), pytest.raises(InputError, match="stop the other server"), serving(tmp_path):
        pass
    with serving(tmp_path) as client:
        assert client.get("/api/games").status_code == 200
