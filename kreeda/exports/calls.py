"""The kernels that an export holds, and their arguments. They are the very ones that Python calls."""

from typing import Any

import numba
import numpy as np

from agents import scripted
from agents.entrants import Entrant, entrant
from agents.planner import Planner, queries, rollouts
from agents.planner.expert import expert_on
from agents.planner.features import features_of
from agents.planner.layout import LARGEST_BYTE, RowLayout, boards_in
from agents.planner.levels import PLANNER_LEVEL, at_level
from agents.planner.network import UNIT_SCALE
from agents.planner.weights import for_boards_of, has_shipped_planner
from agents.policy import agent as policy
from agents.spec import KINDS, TOP_LEVEL, AgentSpec
from gamecore import kernels
from gamecore.compiler import Array
from gamecore.contract import CHANCE_STREAMS, MAX_ACTIONS, MAX_OUTCOMES, MAX_SEATS
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.view import FIRST
from kreeda.exports.memory import Given, Memory, Scratch, as_example, scratch

NUMBER, SEED = Given(0), Given(np.uint64(0))
CAN_BE_EXPORTED = "planner, level:N, expert, ppo with Kreeda's own network, or a script such as heuristic"


def exported_agent(game: Game, name: str | None) -> Entrant:
    spec = AgentSpec.parse(name or ("planner" if has_shipped_planner(game) else scripted.strongest_script(game)))
    is_weights = spec.kind not in KINDS and any((spec.folder / spec.name).glob("policy.safetensors"))
    is_weights |= spec.name.endswith(".safetensors")
    is_built_in = (spec.method and not spec.network) or spec.kind in scripted.styles_of(game)
    if not (is_built_in or is_weights):  # a bot's code is not even loaded
        raise InputError(f"{spec.name}: cannot be exported; name {CAN_BE_EXPORTED}")
    return entrant(spec, game)


class Calls:
    """`kernels` has each one with its argument types, and `calls` each way in which JavaScript calls one."""

    def __init__(self, game: Game, agent: Entrant) -> None:
        self.memory, self.agent, self._game = Memory(), agent, game
        self.kernels: dict[str, tuple[Any, tuple[Any, ...]]] = {}
        self.calls: dict[str, dict[str, Any]] = {}
        self.packed: dict[str, Any] | None = None  # the table that JavaScript unpacks as it loads
        self.level: int | None = None  # at which it plays unless it is told another
        self.state, self.luck = scratch(1, game.state_dtype), scratch(CHANCE_STREAMS, np.uint64)
        self.streams, self.seed = scratch(MAX_SEATS, np.uint64), scratch(1, np.uint64)
        self.choices, self.weights = scratch(MAX_ACTIONS, np.int64), scratch(MAX_OUTCOMES, np.int64)
        self.rewards = scratch(game.players, np.float64)
        self.observation = scratch((1, len(game.observation_names)), np.float32)
        self.mask, self.logits = (scratch((1, len(game.action_names)), kind) for kind in (np.bool_, np.float32))
        self.value, self.query = scratch(1, np.float32), scratch(1, queries.QUERY)
        self._decision = self.state, game.rules, FIRST, FIRST, self.seed
        self._add_rules()
        self._add_agent(agent.compiled)

    def _add(self, name: str, kernel: Any, *arguments: Any) -> None:
        symbol = f"{kernel.__module__}.{kernel.__name__}".replace(".", "_")
        self.kernels[symbol] = kernel, tuple(numba.typeof(as_example(one)) for one in arguments)
        self.calls[name] = {"symbol": symbol, "arguments": list(self.memory.flattened(arguments))}

    def _add_rules(self) -> None:
        table = self.state, self._game.rules
        self._add("start", kernels.start, *table)
        self._add("seedStreams", kernels.seed_streams, SEED, 0, NUMBER, self.luck, self.streams)
        self._add("legalActions", kernels.legal_actions, *table, self.choices)
        self._add("chanceWeights", kernels.chance_weights, *table, self.choices, self.weights)
        self._add("drawOutcome", kernels.draw_outcome, *table, self.luck)
        self._add("apply", kernels.apply, *table, NUMBER)
        self._add("observe", kernels.observe, *table, NUMBER, self.observation[0])
        self._add("result", kernels.result, *table, self.rewards)

    def _add_agent(self, agent: object) -> None:
        if isinstance(agent, Planner):
            self._add_planner(agent)
        elif isinstance(agent, policy.PolicyAgent):
            self._add("choose", policy.choose_actions, *self._decision, agent.network, agent.sample, self.choices)
            self._add(
                "score", policy.score_actions, agent.network, self.observation, self.mask, self.logits, self.value
            )
        else:
            assert isinstance(agent, scripted.ScriptedAgent)
            self._add("choose", scripted.choose_actions, *self._decision, agent.style, self.choices)

    def _add_planner(self, named: Planner) -> None:
        spec, game = self.agent.spec, self._game
        assert spec
        assert named.weights
        weights = for_boards_of(named.weights, [game])
        planner = Planner(game, weights)
        planner.network = planner.network._replace(table=planner.network.table.view(Scratch))
        self._pack(
            planner.network.table, RowLayout(features_of(game), boards_in(weights.tensors)).table_of(weights.tensors)
        )
        self.level = {"level": spec.strength, "expert": TOP_LEVEL}.get(spec.kind, PLANNER_LEVEL)
        for level in range(1, TOP_LEVEL + 1):
            agent = at_level(planner, level)
            if level == TOP_LEVEL and spec.kind == "expert":
                agent = expert_on(planner, spec.strength)
            if isinstance(agent, rollouts.RolloutPlanner):
                room = scratch(rollouts.MOST_PLANS + 1, rollouts.PLAN), scratch(1, game.state_dtype)
                arguments = *self._decision, _workspace(agent), agent.trial, agent.script.style, *room, self.choices
                self._add(f"choose {level}", rollouts.choose_actions, *arguments)
            else:
                self._add_query(f"query {level}", agent, queries.CHOOSE)
        self._add_query("judge", planner.for_people(), queries.JUDGE)
        self._add_query("plan", planner.for_people().changed(offers=False), queries.PLAN)

    def _pack(self, table: Array, rows: Array) -> None:
        """Store a byte for each weight and a step for each row, as a weight file does. That halves the download."""
        rows = rows * UNIT_SCALE
        steps = np.maximum(1, np.abs(rows).max(axis=1) / LARGEST_BYTE).astype(np.float32)
        parts = {"table": table, "steps": steps, "bytes": np.rint(rows / steps[:, None]).astype(np.int8)}
        self.packed = {"shape": table.shape} | {name: self.memory.offset_of(part) for name, part in parts.items()}

    def _add_query(self, name: str, planner: Planner, kind: int) -> None:
        table = self.state, self._game.rules
        self._add(name, queries.answer, *table, _workspace(planner), kind, self.query, queries.NO_RATINGS)


def _workspace(planner: Planner) -> Any:
    search = planner.workspace()
    return search._replace(nodes=search.nodes.view(Scratch), states=search.states.view(Scratch))
