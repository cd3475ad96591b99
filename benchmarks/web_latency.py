"""How long `kreeda serve` takes to answer a person's move, with 20 games open.

The time is the client's, and includes saving the game and drawing the board. With --busy, a search agent
thinks in a further game all the while.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time

import httpx

GAMES = ("vediic", "ranbhoomi")
PERSON_AND_AGENTS = ("person", "heuristic", "heuristic", "heuristic")


def start(client: httpx.Client, game: str, players: tuple[str, ...], seed: int) -> dict:
    seats = [{"agent": player} for player in players]
    return client.post("/api/games", json={"game": game, "seats": seats, "seed": seed}).raise_for_status().json()


def post(client: httpx.Client, view: dict, route: str, **body: object) -> dict:
    address = f"/api/games/{view['id']}/{route}?after={view['line_count']}"
    return client.post(address, json={"step": view["step"], **body}).raise_for_status().json()


def time_moves(client: httpx.Client, open_games: int, moves: int, seed: int) -> dict[str, list[float]]:
    """Make a move in each game in turn. A game that ends gives its place to a new one."""
    rng = random.Random(seed)
    views = [start(client, GAMES[slot % 2], PERSON_AND_AGENTS, rng.getrandbits(32)) for slot in range(open_games)]
    times: dict[str, list[float]] = {game: [] for game in GAMES}
    for number in range(-open_games, moves):  # the first lap loads the kernels, and is not counted
        view = views[number % open_games]
        while not view["choices"]:
            if view["status"] == "playing":
                view = post(client, view, "advance")
            else:
                client.delete(f"/api/games/{view['id']}").raise_for_status()
                view = start(client, view["game"], PERSON_AND_AGENTS, rng.getrandbits(32))
        began = time.perf_counter()
        views[number % open_games] = post(client, view, "moves", seat=0, actions=rng.choice(view["choices"])["actions"])
        if number >= 0:
            times[view["game"]].append(1000 * (time.perf_counter() - began))
    return times


def keep_thinking(client: httpx.Client, is_warm: threading.Event, is_done: threading.Event) -> None:
    while not is_done.is_set():
        view = start(client, "vediic", ("mcts:20000",) * 4, 0)
        while view["status"] == "playing" and not is_done.is_set():
            view = post(client, view, "advance")
            is_warm.set()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--moves", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--busy", action="store_true")
    flags = parser.parse_args()
    is_warm, is_done = threading.Event(), threading.Event()
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "kreeda", "serve", "--port", "0", "--folder", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                client = httpx.Client(base_url=server.stdout.readline().split()[-1], timeout=600, trust_env=False)
                thinker = threading.Thread(target=keep_thinking, args=(client, is_warm, is_done), daemon=True)
                if flags.busy:
                    thinker.start()
                    is_warm.wait(600)
                times = time_moves(client, flags.games, flags.moves, flags.seed)
                is_done.set()
                if flags.busy:
                    thinker.join()
            finally:
                server.terminate()
    for game, samples in times.items():
        figures = {
            "median": statistics.median(samples),
            "p99": statistics.quantiles(samples, n=100, method="inclusive")[-1],
            "most": max(samples),
        }
        milliseconds = {f"{name}_ms": round(figure, 1) for name, figure in figures.items()}
        print(json.dumps({"game": game, "moves": len(samples), "busy": flags.busy, **milliseconds}))


if __name__ == "__main__":
    main()
