"""Bots for the tests: some that behave, and one for each way to fail."""

import hashlib
import json
import os
import random
import subprocess
import sys
import time

import numpy as np


class Steady:
    def act(self, view):
        return view.rng.choice(view.action_mask.nonzero()[0])


class Careless:
    """Draws from the global generator, and prints."""

    def act(self, view):
        print("thinking \x1b[31m")
        return random.choice(view.action_mask.nonzero()[0].tolist())


class Thorough:
    """Its choice depends on every part of the view, and on how often this instance has been asked."""

    def __init__(self):
        self.calls = 0

    def act(self, view):
        self.calls += 1
        guess = view.sample_game().unwrapped.position() if self.calls % 10 == 1 else None
        seen = [self.calls, view.seat, view.position(), view.history, view.action_names, guess, view.rng.random()]
        digest = hashlib.sha256(json.dumps(seen).encode() + view.observation.tobytes()).digest()
        legal = view.action_mask.nonzero()[0]
        return legal[digest[0] % len(legal)]


class Crash:
    def act(self, view):
        return 1 // 0


class CrashAtBirth(Steady):
    def __init__(self):
        raise RuntimeError("no model")


class Hang:
    def act(self, view):
        while True:
            time.sleep(1)


class Exit:
    def act(self, view):
        os._exit(3)


class Quit:
    def act(self, view):
        sys.exit()


class Segfault:
    def act(self, view):
        os.kill(os.getpid(), 11)


class Illegal:
    def act(self, view):
        return int(view.action_mask.argmin())


class Wordy:
    def act(self, view):
        return "rol"


class Flood:
    def act(self, view):
        while True:
            print("x" * 1000)


class Hog:
    def act(self, view):
        self.kept = np.ones(400 * 2**20, np.uint8)
        time.sleep(60)


class Reader:
    def act(self, view):
        return int(input())


class FailsInSeatZero(Steady):
    def act(self, view):
        return super().act(view) if view.seat else None


class SlowToBuild(Steady):
    def __init__(self):
        time.sleep(1.2)


class Parent(Hang):
    """Starts a process in a session of its own, says so, and hangs."""

    def act(self, view):
        subprocess.Popen(["sleep", "600"], start_new_session=True)
        print("started")
        super().act(view)


class Linear:
    """Scores the actions in whole numbers, so that no rounding can tell one row from a batch."""

    def best(self, observations, masks):
        key = (observations * 16).astype(np.int64) @ np.arange(observations.shape[-1])
        scores = (key[..., None] + 1) * np.arange(3, 3 + masks.shape[-1]) ** 2 % 1009
        return np.where(masks, scores, -1).argmax(axis=-1)

    def act(self, view):
        return self.best(view.observation, view.action_mask)


class LinearBatched(Linear):
    def act_batch(self, batch):
        return self.best(batch.observation, batch.action_mask)


class Sampler:
    def act_batch(self, batch):
        tickets = batch.uniform * batch.action_mask.sum(axis=1)
        return (batch.action_mask.cumsum(axis=1) > tickets[:, None]).argmax(axis=1)


class IllegalInSeatZero(LinearBatched):
    def act_batch(self, batch):
        return np.where(batch.seat == 0, batch.action_mask.argmin(axis=1), super().act_batch(batch))


class WrongShape:
    def act_batch(self, batch):
        return batch.action_mask


class Literate:
    """Its choice, which it gives by name, depends on all the words that a view has."""

    def act(self, view):
        digest = hashlib.sha256(json.dumps([view.prompt(), view.narration(), view.describe()]).encode()).digest()
        legal = view.action_mask.nonzero()[0]
        return view.action_names[legal[digest[0] % len(legal)]].upper()
