"""The sizes of a policy network's layers, and the limits that its compiled form relies on."""

from collections.abc import Mapping, Sequence

from gamecore.compiler import Array
from gamecore.errors import InputError, faults_in, require
from gamecore.game import Game, Layout

MAX_WIDTH = 1024
MAX_OBSERVATION = 8192
MAX_SURROUNDED_SITES = 64  # a set of them is the bits of one integer


def layout_for(game: Game, scores_sites: bool) -> Layout:
    """A network without a site scorer is a plain one: its trunk reads all, and its head scores all."""
    return game.layout if scores_sites and game.layout.sites else Layout()


def widths_of(tensors: Mapping[str, Array]) -> tuple[list[int], int]:
    """Give the widths of the trunk's layers, and the site scorer's."""
    depth = sum(name.startswith("trunk.") for name in tensors) // 2
    site_width = len(tensors["site_input.bias"]) if "site_input.bias" in tensors else 0
    return [len(tensors[f"trunk.{layer}.bias"]) for layer in range(max(depth, 1))], site_width


def shapes_for(game: Game, widths: Sequence[int], site_width: int) -> dict[str, tuple[int, ...]]:
    """Give the shape of each tensor of a network for this game, or refuse one that is past a limit."""
    layout = layout_for(game, site_width > 0)
    with faults_in(f"{game.name}'s layout"):
        _check_layout(layout, len(game.observation_names), len(game.action_names))
    sizes = [len(game.observation_names) - layout.sites * layout.site_features, *widths]
    head = 1 + len(game.action_names) + layout.site_groups * (site_width - layout.sites)
    head += sum(run.features for run in layout.subjects)
    for what, size, limit in (
        ("features in an observation", len(game.observation_names), MAX_OBSERVATION - 1),
        ("features of a site", layout.site_features, MAX_WIDTH // 2),
        ("sites with surroundings", layout.sites if layout.surroundings else 0, MAX_SURROUNDED_SITES),
        ("units in a layer", max(*widths, site_width), MAX_WIDTH),
        ("outputs (one for each action, and site_width for each group of site actions)", head, MAX_WIDTH),
    ):
        require(size <= limit, f"{size:,} {what} are past a policy network's limits: it takes {limit:,}")
    layers = {f"trunk.{depth}": (sizes[depth + 1], sizes[depth]) for depth in range(len(widths))}
    layers["head"] = head, sizes[-1]
    shapes: dict[str, tuple[int, ...]] = {}
    if layout.sites:
        layers["site_input"] = site_width, layout.site_features * (2 if layout.surroundings else 1)
        layers["site_hidden"] = site_width, site_width
        layers["site_score"] = 1, site_width
        shapes["site_embedding"] = layout.sites, site_width
    for name, shape in layers.items():
        shapes[f"{name}.weight"], shapes[f"{name}.bias"] = shape, shape[:1]
    return shapes


def require_fit(game: Game, tensors: Mapping[str, Array]) -> None:
    """Compiled code checks no index, so it may see only tensors of exactly the right shapes."""
    try:
        widths = widths_of(tensors)
    except (KeyError, TypeError):
        widths = None
    if not widths or {name: tensor.shape for name, tensor in tensors.items()} != shapes_for(game, *widths):
        raise InputError("its weights do not fit this game")


def _check_layout(layout: Layout, features: int, actions: int) -> None:
    site_actions = range(layout.first_site_action, layout.first_site_action + layout.sites * layout.site_groups)
    require(layout.sites * layout.site_features < features, "the sites leave the observation no other feature")
    require(site_actions.start >= 0 and site_actions.stop <= actions, f"its site actions are not among the {actions}")
    near = {site for sites in layout.surroundings for site in sites}
    require(
        len(layout.surroundings) in (0, layout.sites) and near <= set(range(layout.sites)),
        f"surroundings should list sites from 0 to {layout.sites - 1} for each site",
    )
    plain_actions = set(range(actions)) - set(site_actions)
    for run in layout.subjects:
        require(
            set(range(run.first_action, run.first_action + run.count)) <= plain_actions
            and 0 <= run.first_feature <= features - run.count * run.features,
            f"{run} names actions or features that the game lacks, or site actions",
        )
