"""Time two cores against one, by the clock, and write the docs' table. Nothing else may run on the machine."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks import contestants
from benchmarks.pages import publish
from benchmarks.speed import GAMES, PAGE, hardware, pin, rate, spread, verdict
from gamecore.registry import make_game

AIM = 1.7
LARGE_BATCH = 32_768
REFERENCE = "for reference: two separate batch envs"
MOST_OTHER_WORK = 0.1  # of one core


def separate_batches(game, cores):
    """A batch env for each core. They never wait for each other, so their gain is all that the machine gives."""
    plays = [contestants.batch(game, LARGE_BATCH // cores, 20, 1, "compact") for _ in range(cores)]
    pool = ThreadPoolExecutor(cores)
    return lambda: sum(pool.map(lambda play: play(), plays))


def contests(game, cores):
    return {
        REFERENCE: separate_batches(game, cores),
        "batch env, compact": contestants.batch(game, LARGE_BATCH, 5, cores, "compact"),
        "batch env": contestants.batch(game, LARGE_BATCH, 2, cores),
        "match": contestants.matches(game, "heuristic", 2048 if game.name == "vediic" else 16_384, cores),
        "the planner's training": contestants.planner_self_play(game, cores),
    }


def gains(name, repeats):
    game = make_game(name)
    one, two = contests(game, 1), contests(game, 2)
    return {what: [timed(two[what], 2) / timed(one[what], 1) for _ in range(repeats + 1)][1:] for what in one}


def timed(play, cores):
    pin(cores)
    return rate(play, time.perf_counter)


def other_work():
    return sum(psutil.cpu_percent(interval=2, percpu=True)) / 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    if other_work() > MOST_OTHER_WORK:
        raise SystemExit("Other programs are using the processor, so two cores cannot be timed now.")
    found = [gains(name, repeats) for name in GAMES]
    lines = [f"Median (lowest–highest) of {repeats} repeats, on {hardware()}.", ""]
    lines += ["| two cores beside one | aim | Vediic | Ranbhoomi |", "|---|--:|--:|--:|"]
    lines.append(f"| {REFERENCE} | | {' | '.join(spread(each.pop(REFERENCE), '×') for each in found)} |")
    lines += [f"| {what} | {AIM}× | {' | '.join(verdict(each[what], AIM) for each in found)} |" for what in found[0]]
    publish(PAGE, "cores", "\n".join(lines))


if __name__ == "__main__":
    main()
