"""What `speed.py` times. Each function sets up, and returns one that plays a while and counts decisions.

Every loop with observations also picks a random legal action, inside the timing.
"""

import functools
import itertools
import random

import numpy as np

from gamecore.batch import GAMES_PER_CLAIM, Batch
from gamecore.bits import count_of, members
from gamecore.compiler import inlined, kernel, local_array
from gamecore.compiling.processor import claim
from gamecore.compiling.threads import END, work_together
from gamecore.contract import MAX_ACTIONS
from gamecore.streams import random_below, stream_start

BATCH = 1024
MOST_SETS = MAX_ACTIONS // 64
EACH_BYTE = 0x0101010101010101
NTH_IN_BYTE = np.array([(members(byte) + [0] * 8)[:8] for byte in range(256)], np.int8)


def aec(env, decisions):
    env.reset(seed=0)

    def play():
        made = 0
        while made < decisions:
            env.reset()
            for _ in env.agent_iter():
                observation, _, terminated, truncated, _ = env.last()
                if terminated or truncated:
                    env.step(None)
                else:
                    legal = observation["action_mask"].nonzero()[0]
                    env.step(legal[int(random.random() * len(legal))])
                    made += 1
        return made

    return play


@inlined
def random_legal(mask, size, stream, sets):
    """Pick uniformly, with no branch to guess wrong. Eight words of eight flags are folded into each set of bits."""
    whole_words, count = mask[: size // 8 * 8].view(np.int64), 0
    for number in range((size + 63) // 64):
        sets[number] = 0
    for word in range(size // 8):
        sets[word // 8] |= whole_words[word] << word % 8
    for action in range(size // 8 * 8, size):
        sets[action // 64] |= np.int64(mask[action]) << action % 8 * 8 + action // 8 % 8
    for number in range((size + 63) // 64):
        count += count_of(sets[number])
    ticket, chosen = random_below(stream, 0, count), 0
    for _ in range((size - 1) // 64):
        size_of_set = count_of(sets[chosen])
        ticket, chosen = ticket - size_of_set * (ticket >= size_of_set), chosen + (ticket >= size_of_set)
    place = nth_member(sets[chosen], ticket)
    return 64 * chosen + 8 * (place & 7) + (place >> 3)


@inlined
def nth_member(bits, n):
    """Count the members up to each byte, all eight at once, and look up the rest within one byte."""
    pairs = bits - (bits >> 1 & 0x55 * EACH_BYTE)
    nibbles = (pairs & 0x33 * EACH_BYTE) + (pairs >> 2 & 0x33 * EACH_BYTE)
    running = (nibbles + (nibbles >> 4) & 0x0F * EACH_BYTE) * EACH_BYTE
    shift = 8 * count_of(((n + 64) * EACH_BYTE - running) & 64 * EACH_BYTE)
    return shift + NTH_IN_BYTE[bits >> shift & 255, n - (running << 8 >> shift & 255) & 7]


@functools.cache
def pick_kernel(size):
    """Compile the pick for masks of one size, as Pgx's is."""

    @kernel
    def pick_legal(share, masks, seed, actions):
        stream, sets = local_array(1, np.uint64), local_array(MOST_SETS, np.int64)
        first = claim(share, GAMES_PER_CLAIM)
        while first < share[END]:
            stream[0] = stream_start(seed, first, 0)
            for game in range(first, min(first + GAMES_PER_CLAIM, share[END])):
                actions[game] = random_legal(masks[game], size, stream, sets)
            first = claim(share, GAMES_PER_CLAIM)

    return pick_legal


def picker(size, threads=1):
    """Give a function from masks to random legal actions."""
    actions, seeds = np.empty(size, np.int64), itertools.count()

    def pick(masks):
        seed, pick_legal = np.uint64(next(seeds)), pick_kernel(masks.shape[1])
        work_together(lambda share: pick_legal(share, masks, seed, actions), size, threads)
        return actions

    return pick


def batch(game, size, steps=50, threads=1, observation="full", steps_before=0):
    games, pick = Batch(game, size, threads=threads, observation=observation), picker(size, threads)
    latest = [games.reset()]

    def play(steps=steps):
        for _ in range(steps):
            latest[0] = games.step(pick(latest[0].action_mask))
        return steps * size

    play(steps_before)
    return play


def matches(game, agent, games, workers=1):
    import agents

    return lambda: agents.match(game, [agent] * 4, games=games, workers=workers).decisions


def our_ppo(name):
    from agents.scripted import ScriptedAgent
    from training.ppo.learner import PPOLearner
    from training.ppo.settings import PPOSettings
    from training.run.method import Setup

    settings = PPOSettings(game=name)
    games = settings.games()
    learner = PPOLearner(settings, Setup(games, [ScriptedAgent(games[0], "heuristic")]))
    return lambda: learner.learn(0.0)[0]


def vector(envs, steps):
    """Count a Gymnasium vector env's real choices: those with two or more legal actions."""
    pick = picker(envs.num_envs)
    envs.reset(seed=0)

    def play():
        choices = 0
        for _ in range(steps):
            masks = envs.action_masks() if hasattr(envs, "action_masks") else np.stack(envs.call("action_masks"))
            choices += int((masks.sum(axis=1) > 1).sum())
            envs.step(pick(masks.view(np.int8)))
        return choices

    return play


def envpool_batch(name, steps):
    """Give two ways: all games in one call, or half of them at a time while the others are stepped."""
    import envpool

    def player(share):
        size = BATCH // share
        pool, pick = envpool.make_gymnasium(name, num_envs=BATCH, batch_size=size, num_threads=1), picker(size)
        pool.async_reset()

        def play():
            for _ in range(steps * share):
                info = pool.recv()[-1]
                pool.send(pick(info["legal_action_mask"].view(np.int8)).astype(np.int32), info["env_id"])
            return steps * BATCH

        return play

    return [player(1), player(2)]


def connect_four_ppo():
    """MaskablePPO with its defaults on one AEC env, all seats in one trajectory, as PettingZoo's tutorial has it."""
    import gymnasium
    from pettingzoo.classic import connect_four_v3
    from sb3_contrib import MaskablePPO

    class WhoeverActs(gymnasium.Env):
        def __init__(self):
            self.game = connect_four_v3.env()
            self.observation_space = self.game.observation_space("player_0")["observation"]
            self.action_space = self.game.action_space("player_0")

        def reset(self, seed=None, options=None):
            self.game.reset(seed)
            return self.game.last()[0]["observation"], {}

        def step(self, action):
            self.game.step(action)
            observation, *rest = self.game.last()
            return observation["observation"], *rest

        def action_masks(self):
            return self.game.observe(self.game.agent_selection)["action_mask"]

    model = MaskablePPO("MlpPolicy", WhoeverActs(), device="cpu")

    def play():
        model.learn(model.n_steps, reset_num_timesteps=False)
        return model.n_steps

    return play


def maedn_game(game, observe=None):
    state, decisions = game.new_initial_state(), 0
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(int(random.random() * 6))
            continue
        if observe:
            observe(state)
        legal = state.legal_actions()
        state.apply_action(legal[int(random.random() * len(legal))])
        decisions += 1
    return decisions


def maedn_from_python(game):
    """Give two ways: each observation as a new list, or written into one array."""
    from open_spiel.python.observation import make_observation

    in_place = make_observation(game)
    observers = (
        lambda state: state.observation_tensor(),
        lambda state: in_place.set_from(state, state.current_player()),
    )
    return [lambda observe=observe: sum(maedn_game(game, observe) for _ in range(10)) for observe in observers]


def maedn_playouts(game, playouts=200):
    """The C++ rollouts do not count their moves, so the mean length is measured beforehand."""
    import pyspiel

    mean_decisions = np.mean([maedn_game(game) for _ in range(300)])
    evaluator, start = pyspiel.RandomRolloutEvaluator(playouts, 0), game.new_initial_state()
    start.apply_action(5)  # a search begins at a decision
    # Python cannot call the evaluator, but a search of one simulation calls it once.
    bot = pyspiel.MCTSBot(game, evaluator, 2.0, 1, 100, False, 0, False)

    def play():
        bot.mcts_search(start)
        return playouts * mean_decisions

    return play


def pgx_batch(env, steps, has_dice=True):
    """Give two ways: one jitted call a step, or one for all the steps. Without dice, a step needs no new keys."""
    import jax
    import jax.numpy as jnp
    from pgx.experimental import auto_reset

    step_all = jax.vmap(auto_reset(env.step, env.init))

    def advance(state, key):
        key, pick_key, step_key = jax.random.split(key, 3)
        totals = jnp.cumsum(state.legal_action_mask, axis=1)
        tickets = jax.random.uniform(pick_key, (BATCH, 1)) * totals[:, -1:]
        step_keys = jax.random.split(step_key, BATCH) if has_dice else first_keys
        return step_all(state, jnp.argmax(totals > tickets, axis=1), step_keys), key

    def player(jitted, calls):
        latest = [first_state, jax.random.PRNGKey(1)]

        def play():
            for _ in range(calls):
                latest[:] = jitted(*latest)
            latest[0].observation.block_until_ready()
            return steps * BATCH

        return play

    def advance_all(*start):
        return jax.lax.fori_loop(0, steps, lambda _, latest: advance(*latest), start)

    first_keys = jax.random.split(jax.random.PRNGKey(0), BATCH)
    first_state = jax.jit(jax.vmap(env.init))(first_keys)
    return [player(jax.jit(advance), steps), player(jax.jit(advance_all), 1)]
