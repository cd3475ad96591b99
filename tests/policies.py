"""Policy files as bare tensors."""

from agents.policy.files import interface_of, read_policy_file
from agents.weights.files import write_weights


def write_policy(path, tensors, game, training):
    write_weights(path, "ppo", tensors, [game], None, **interface_of(game), training=training)


def read_policy(game, where=""):
    return read_policy_file(game, where).tensors
