"""What the torch network reads of a batch of decisions: its legal actions alone, about one in fifteen."""

from typing import Any, NamedTuple

import numpy as np
import torch

from agents.policy.network import Network, describe_site, unit_of
from agents.policy.shape import MAX_OBSERVATION
from gamecore import contract, driver
from gamecore.compiler import Array, kernel, local_array
from gamecore.contract import MAX_ACTIONS
from gamecore.view import Decisions


class Choices(NamedTuple):
    """A choice is one legal action of one decision. The kernel fills arrays; the network gets tensors.

    The inputs of both parts of the network end in some rows of zeros, which stand for nothing.
    """

    trunk_inputs: Any  # [decision, feature]
    # For each choice.
    decision: Any
    action: Any
    # A choice that names no site scores the sum of its terms: each a unit of the flattened heads, times a factor.
    term_choice: Any
    term_unit: Any
    term_factor: Any
    # For each choice that names a site.
    site_choice: Any
    site: Any
    site_context: Any  # the row of its decision and group
    site_inputs: Any


def list_choices(network: Network, decisions: Decisions, choices: int, device: torch.device) -> Choices:
    """`choices` is the number of legal actions in all. Only the network's shape is used."""
    shape = network.shapes[0]
    most_terms = choices * (1 + network.queries["length"].max())
    rows, most_sites = len(decisions.slots), _round_size(choices)
    arrays = Choices(
        trunk_inputs=np.empty((_round_size(rows), network.layers[0]["inputs"]), np.float32),
        decision=np.empty(choices, np.int64),
        action=np.empty(choices, np.int64),
        term_choice=np.empty(most_terms, np.int64),
        term_unit=np.empty(most_terms, np.int64),
        term_factor=np.empty(most_terms, np.float32),
        site_choice=np.empty(most_sites, np.int64),
        site=np.empty(most_sites, np.int64),
        site_context=np.empty(most_sites, np.int64),
        site_inputs=np.empty((most_sites, 2 * shape["site_features"]), np.float32),
    )
    terms, sites = _fill(*decisions[:4], network, arrays)
    padded = _round_size(sites)
    arrays.trunk_inputs[rows:] = arrays.site_inputs[sites:padded] = 0
    arrays.site[sites:padded] = arrays.site_context[sites:padded] = 0
    lengths = None, None, None, terms, terms, terms, sites, padded, padded, padded
    return Choices(*(torch.from_numpy(part[:end]).to(device) for part, end in zip(arrays, lengths, strict=True)))


def _round_size(rows: int) -> int:
    """Round up by at most a sixteenth: torch builds its matrix kernels anew for each size that it meets."""
    step = 1 << max(0, rows.bit_length() - 5)
    return -(-rows // step) * step


@kernel
def _fill(
    states: Array, rules: Array, slots: Array, variants: Array, network: Network, out: Choices
) -> tuple[int, int]:
    shape, trunk_size = network.shapes[0], network.layers[0].inputs
    head_size = network.layers[shape.trunk_layers].outputs
    observation = local_array(MAX_OBSERVATION, np.float32)[: shape.observation_size]
    legal = local_array(MAX_ACTIONS, np.int64)
    choice = terms = sites = 0
    for decision in range(len(slots)):
        state, variant, head = states[slots[decision]], rules[variants[decision]], decision * head_size
        driver.write_observation(state, variant, state.actor, observation)
        inputs = out.trunk_inputs[decision]
        for feature in range(trunk_size):
            inputs[feature] = observation[feature]
        for action in legal[: contract.legal_actions(state, variant, legal)]:
            out.decision[choice], out.action[choice] = decision, action
            site_action = action - shape.first_site_action
            if 0 <= site_action < shape.site_actions:
                out.site_choice[sites], out.site[sites] = choice, site_action % shape.sites
                out.site_context[sites] = (decision * shape.site_actions + site_action) // shape.sites
                describe_site(network, observation[trunk_size:], out.site[sites], out.site_inputs[sites])
                sites += 1
            else:
                query = network.queries[action]
                out.term_choice[terms], out.term_unit[terms] = choice, head + unit_of(shape, action)
                out.term_factor[terms] = 1
                terms += 1
                for feature in range(query.length):
                    factor = observation[query.in_observation + feature]
                    out.term_choice[terms], out.term_unit[terms] = choice, head + query.in_head + feature
                    out.term_factor[terms] = factor
                    terms += factor != 0
            choice += 1
    return terms, sites
