"""A real server on a free port of this machine, and a client for one of its games."""

import contextlib
from pathlib import Path

import httpx

from kreeda.web.catalog import Catalog
from kreeda.web.server import Server

RECORDS = Path(__file__).parents[1] / "records" / "samples"
COMPILING = 600  # seconds, for a request that meets a cold cache
PLANETS = {"yellow": 4, "purple": 9, "blue": 1, "green": 7, "red": 7, "gray": 2, "orange": 11}


@contextlib.contextmanager
def serving(folder, catalog=None):
    with (
        Server("127.0.0.1", 0, folder, catalog or Catalog()) as server,
        httpx.Client(base_url=server.address, timeout=COMPILING, trust_env=False) as client,
    ):
        yield client


def seats(*agents):
    return [{"agent": agent} for agent in agents]


def vediic_position(*hands, pawns=(("e5", "a1"), ("d6", "i1"), ("i9", "a9")), **changes):
    """Red, blue and green, with red to play. Justice rides Mercury, which lights g3."""
    colors = ("red", "blue", "green")
    rows = [{"color": colors[n], "pawns": list(pawns[n]), "cards": hand} for n, hand in enumerate(hands)]
    return {"round": 1, "turn": 0, "justice": "green", "planets": PLANETS, "seats": rows} | changes


def refusal(response, status):
    assert response.status_code == status, response.text
    return response.json()["error"]


class Remote:
    def __init__(self, client, game="vediic", players=("person", "greedy"), **more):
        response = client.post("/api/games", json={"game": game, "seats": seats(*players), "seed": 1} | more)
        assert response.status_code == 201, response.text
        self.client, self.view = client, response.json()
        self.path = f"/api/games/{self.view['id']}"

    def get(self, route="", **query):
        return self.client.get(self.path + route, params=query)

    def post(self, route, body=None, **query):
        response = self.client.post(self.path + route, json=body, params=query)
        if response.status_code == 200 and "status" in response.json():
            self.view = response.json()
        return response

    def move(self, *actions, route="/moves", **changes):
        return self.post(route, {"step": self.view["step"], "seat": self.view["actor"], "actions": actions} | changes)

    def play_on(self, most=10_000):
        """People take their last choice, which ends a turn or plays a card."""
        for _ in range(most):
            if self.view["status"] != "playing":
                break
            if self.view["choices"]:
                self.move(*self.view["choices"][-1]["actions"]).raise_for_status()
            else:
                self.post("/advance", {"step": self.view["step"]}).raise_for_status()
        return self.view
