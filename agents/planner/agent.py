"""`planner` or `planner:RUN_FOLDER`: look ahead with the rules, and judge with a value network."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from agents.built_in import BuiltInAgent, Identity
from agents.planner.features import features_of, planning_of
from agents.planner.layout import fits, pack
from agents.planner.network import Network, new_evaluator
from agents.planner.queries import (
    CHOOSE,
    JUDGE,
    LONGEST_DEED,
    NO_RATINGS,
    PLAN,
    Ratings,
    answer,
    new_queries,
    new_ratings,
)
from agents.planner.search import PLANNING, ROOT, Search, new_search
from agents.planner.weights import read_network
from agents.play.restrictions import NOTHING_BARRED
from agents.spec import AgentSpec
from agents.weights.files import Weights
from gamecore.compiler import Array
from gamecore.errors import InputError, shorten
from gamecore.game import Game, action_number, actor_of, copy_states, count_within, game_of
from gamecore.storage.checksums import checksum
from gamecore.storage.files import StrPath
from gamecore.view import FIRST, Decisions

OPTIMISM = 0.12
MAX_EFFORT = 10_000  # expansions, or guesses
MAX_NOISE = 100
GUESSES_FOR_PEOPLE = 4  # at least: values that are shown should not hang on one guess
EXPANSIONS_FOR_PEOPLE = 12  # at most, since each deed gets a search of its own
FUTILITY = 0.0005  # an offer that would be refused is rated so much below the best deed
MOST_DEEDS = 256


class Deed(NamedTuple):
    """A seat's own actions, up to its next free choice, or to chance or another seat's answer."""

    actions: tuple[int, ...]
    names: tuple[str, ...]
    value: float  # the seat's chance to win after it
    chances: tuple[float, ...]  # every seat's


def from_spec(game: Game, spec: AgentSpec) -> "Planner":
    return Planner(game, spec.weights or "")


class Planner(BuiltInAgent):
    """Plays the deed after which its chance to win is highest, on guesses at what it cannot see.

    `game` is a game or one of its envs. `weights` name a run's folder or a file, or by default the shipped ones. A
    decision lists the deeds of up to `expansions` positions on each of its `guesses`. It neither plays nor plans on a
    `forbidden` action while it has another. `noise` is the scale of Gumbel noise on the logit of each action's value.
    """

    insight = 1.0  # the weight of the network beside the game's prior

    def __init__(
        self,
        game: Any,
        weights: StrPath | Weights | Mapping[str, Array] | Network = "",
        *,
        forbidden: Iterable[int | str] = (),
        quiet: bool = False,
        expansions: int | None = None,
        guesses: int | None = None,
        noise: float = 0.0,
        offers: bool = True,
    ) -> None:
        self.game = game = game_of(game, "Planner")
        self.weights = weights if isinstance(weights, Weights) else None
        if isinstance(weights, Network):
            self.network = weights
        elif isinstance(weights, Weights | Mapping):
            self.network = pack(features_of(game), weights.tensors if isinstance(weights, Weights) else weights)
        else:
            self.weights, self.network = read_network(game, weights)
            if not quiet:
                self.weights.warn_if_untrained(game)
        if not fits(self.network, features_of(game)):  # compiled code checks no index
            raise InputError("this planner's network was made for another game, or for rules with other features")
        if not isinstance(offers, bool | np.bool_):
            raise InputError(f"offers: should be True or False, not {shorten(offers)}")
        if not (isinstance(noise, int | float) and 0 <= noise <= MAX_NOISE):
            raise InputError(f"noise: should be a number from 0 to {MAX_NOISE}, not {shorten(noise)}")
        usual = planning_of(game)
        self.planning = np.zeros(1, PLANNING)
        for name, given in (("expansions", expansions), ("guesses", guesses)):
            self.planning[name] = count_within(name, getattr(usual, name) if given is None else given, MAX_EFFORT)
        self.planning["optimism"], self.planning["noise"], self.planning["offers"] = OPTIMISM, noise, offers
        self.barred = _barred_from(game, forbidden)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"weights": self.weights and self.weights._replace(tensors={})}  # the network has them

    def identity(self) -> Identity:
        parameters = {name: self.planning[name].item() for name in ("expansions", "guesses", "noise", "offers")}
        parameters |= {"insight": self.insight, "barred": np.argwhere(self.barred).tolist()}
        digest = self.weights.digest if self.weights else ""
        arrays = {name: getattr(self.network, name) for name in ("table", "dense", "boards")}
        return Identity("planner", parameters, digest or checksum(None, arrays))

    def changed(self, **planning: float) -> Self:
        """Give the same network with other `expansions`, `guesses`, `noise` or `offers`."""
        other = copy.copy(self)
        other.weights, other.planning = self.weights, copy_states(self.planning)
        for name, value in planning.items():
            other.planning[name] = value
        return other

    def restricted(self, barred: Array) -> Self:
        """Give the same planner, barred from some actions. `barred` is [phase, action], as `is_barred` reads it."""
        other = self.changed()
        other.barred = np.ascontiguousarray(barred, np.bool_)
        return other

    def workspace(self) -> Search:
        return new_search(new_evaluator(self.game, self.network), self.planning, self.barred, self.game.state_dtype)

    def choose(self, decisions: Decisions) -> Array:
        queries = new_queries(decisions.slots, decisions.variants, decisions.seeds)
        answer(decisions.states, decisions.rules, self.workspace(), CHOOSE, queries, NO_RATINGS)
        return queries["action"].copy()

    def rate(self, decisions: Decisions) -> Ratings:
        """Rate every action that is worth a look, to teach a policy."""
        ratings = new_ratings(len(decisions.slots), len(self.game.action_names))
        queries = new_queries(decisions.slots, decisions.variants, decisions.seeds)
        answer(decisions.states, decisions.rules, self.workspace(), CHOOSE, queries, ratings)
        return ratings

    def win_chances(self, states: Array, rules: Array | None = None, variants: Array | int = 0) -> Array:
        """[state, seat]: each seat's chance to win, with the cards face up. With `rules` every row has MAX_SEATS."""
        chances = self._ask(states, JUDGE, new_queries(np.arange(len(states)), variants), rules)["chances"]
        return chances[:, : self.game.players if rules is None else None].copy()

    def planned_chances(self, states: Array) -> Array:
        """[state, seat]: as `win_chances`, but a seat that is to act first plays its best deeds."""
        planned = self.for_people().changed(offers=False)._ask(states, PLAN, new_queries(np.arange(len(states))))
        return planned["chances"][:, : self.game.players].copy()

    def win_chances_seen_by(self, state: Array, seat: int, seed: int = 0) -> Array:
        """[seat]: the mean over guesses at what one seat cannot see."""
        judged = self.for_people()._ask(state, JUDGE, new_queries(FIRST, 0, seed, seat))
        return judged["chances"][0, : self.game.players]

    def deeds(self, state: Array, seed: int = 0, also: Iterable[Sequence[int]] = ()) -> list[Deed]:
        """Rate the acting seat's deeds from what it can see, best first. Each legal action begins at least one.

        `also` adds runs of its own actions, which the caller has checked, such as what a person played.
        """
        seat = actor_of(state)
        if seat < 0:
            raise InputError("no seat is to act in this position")
        listed = list(dict.fromkeys([*self._list_deeds(state, seat, seed), *map(tuple, also)]))
        queries = new_queries(np.zeros(len(listed), np.int64), 0, seed, seat)
        for row, actions in zip(queries["deed"], listed, strict=True):
            row[: min(len(actions), LONGEST_DEED)] = actions[:LONGEST_DEED]
        chances = self.for_people().changed(offers=False)._ask(state, PLAN, queries)["chances"][:, : self.game.players]
        is_futile = queries["is_futile"]
        if not is_futile.all():
            chances[is_futile] = chances[np.where(is_futile, -1, chances[:, seat]).argmax()]
            chances[is_futile, seat] *= 1 - FUTILITY
        names = self.game.action_names
        deeds = [
            Deed(actions, tuple(names[action] for action in actions), row[seat], tuple(row))
            for actions, row in zip(listed, chances.tolist(), strict=True)
        ]
        return [deeds[index] for index in np.lexsort((is_futile, -chances[:, seat]))]

    def choice_spreads(self, states: Array) -> dict[str, Array]:
        """Look one deed ahead in each state, face up: the actor's chance after its `best` and `second_best` action,
        their `average`, how many `choices` were worth a look, and whether it `is_free`: not in the middle of a deed."""
        found = self.changed(expansions=1, offers=False)._ask(states, PLAN, new_queries(np.arange(len(states))))
        best = found["chances"][np.arange(len(states)), np.maximum(states["actor"], 0)]
        others = {name: found[name] for name in ("second_best", "average", "choices")}
        return {"best": best, "is_free": found["is_at_rest"], **others}

    def _ask(self, states: Array, kind: int, queries: Array, rules: Array | None = None) -> Array:
        rules = self.game.rules if rules is None else rules
        answer(np.ascontiguousarray(states), rules, self.workspace(), kind, queries, NO_RATINGS)
        return queries

    def for_people(self) -> Self:
        """Give the planner whose values are shown to people."""
        guesses, expansions = self.planning["guesses"][0], self.planning["expansions"][0]
        return self.changed(guesses=max(guesses, GUESSES_FOR_PEOPLE), expansions=min(expansions, EXPANSIONS_FOR_PEOPLE))

    def _list_deeds(self, state: Array, seat: int, seed: int) -> list[tuple[int, ...]]:
        search = self.changed(expansions=1, guesses=1, thorough=True).workspace()
        answer(state, self.game.rules, search, PLAN, new_queries(FIRST, 0, seed, seat), NO_RATINGS)
        nodes = search.nodes[: search.planning["nodes"][0]]
        first, children, choice, actor, is_futile = (
            nodes[field].tolist() for field in ("first_child", "children", "choice", "actor", "is_futile")
        )
        values = nodes["chances"][:, seat].tolist()

        def deeds_from(at: int, actions: tuple[int, ...]) -> Iterator[tuple[float, tuple[int, ...]]]:
            if actor[at] != seat or not children[at] or len(actions) == LONGEST_DEED:
                yield -values[at], actions
            else:
                for child in range(first[at], first[at] + children[at]):
                    if not is_futile[child] or is_futile[at]:
                        yield from deeds_from(child, (*actions, choice[child]))
                        if is_futile[at]:
                            return

        ranked = [actions for _, actions in sorted(deeds_from(ROOT, ()))]
        best_of: dict[int, tuple[int, ...]] = {action: (action,) for action in self.game.legal_actions(state)}
        best_of |= {actions[0]: actions for actions in reversed(ranked)}
        return list(dict.fromkeys([*ranked[:MOST_DEEDS], *best_of.values()]))


def choose_nothing(game: Game) -> None:
    Planner(game).choose(Decisions.none(game))


def _barred_from(game: Game, forbidden: Iterable[int | str]) -> Array:
    barred = np.zeros((1, len(game.action_names)), np.bool_)
    for action in forbidden if isinstance(forbidden, Iterable) and not isinstance(forbidden, str) else [forbidden]:
        number = game.action_numbers.get(action) if isinstance(action, str) else action_number(action)
        if number is None or not 0 <= number < barred.size:
            raise InputError(f"forbidden: {shorten(action)} is neither the name nor the number of an action")
        barred[0, number] = True
    return barred if barred.any() else NOTHING_BARRED
