"""Time two cores against one, by the clock, and write the docs' table. Nothing else may run on the machine.

Two processes that each do half of the work share nothing, so their gain is all that the machine can give.
"""

import argparse
import functools
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import psutil

from benchmarks import contestants
from benchmarks.pages import publish
from benchmarks.speed import GAMES, PAGE, hardware, pin, rate, spread
from gamecore.registry import make_game

LARGE_BATCH = 32_768
MATCH_GAMES = {"vediic": 2048, "ranbhoomi": 16_384}
STEPS_UNTIL_GAMES_END = 250
SECONDS = 1.0
MOST_OTHER_WORK = 0.1  # of one core
CONTESTS = ("batch env, compact", "batch env", "match")


@functools.lru_cache(maxsize=2)
def prepared(name, contest, cores, parts):
    game = make_game(name)
    if contest == "match":
        play = contestants.matches(game, "heuristic", MATCH_GAMES[name] // parts, cores)
    else:
        form = "compact" if "compact" in contest else "full"
        play = contestants.batch(game, LARGE_BATCH // parts, 5, cores, form, STEPS_UNTIL_GAMES_END)
    play()
    return play


def timed(name, contest, cores, parts=1):
    play = prepared(name, contest, cores, parts)
    pin(cores if parts == 1 else 2)
    return rate(play, time.perf_counter, SECONDS)


def gains(name, contest, repeats, processes):
    """Give each repeat's gain from two threads, and that from two processes."""
    for _ in range(repeats + 1):
        one, two = timed(name, contest, 1), timed(name, contest, 2)
        halves = [process.submit(timed, name, contest, 1, 2) for process in processes]
        yield two / one, sum(half.result() for half in halves) / one


def other_work():
    return sum(psutil.cpu_percent(interval=2, percpu=True)) / 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    if other_work() > MOST_OTHER_WORK:
        raise SystemExit("Other programs are using the processor, so two cores cannot be timed now.")
    processes = [ProcessPoolExecutor(1, get_context("spawn")) for _ in range(2)]
    lines = [f"Median (lowest–highest) of {repeats} repeats, on {hardware()}.", ""]
    lines += ["| game | what | two cores beside one | beside two separate processes |", "|---|---|--:|--:|"]
    for name in GAMES:
        for contest in CONTESTS:
            _, *found = gains(name, contest, repeats, processes)  # the first sets up
            ours, shares = [two for two, _ in found], [two / separate for two, separate in found]
            lines.append(f"| {name.title()} | {contest} | {spread(ours, '×')} | {spread(shares, '×')} |")
    publish(PAGE, "cores", "\n".join(lines))


if __name__ == "__main__":
    main()
