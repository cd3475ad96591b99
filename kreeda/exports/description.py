"""All that an export's JavaScript must know of its game: names, and where each thing lies in memory."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from agents.planner import queries
from agents.planner.agent import FUTILITY
from gamecore import __version__, contract
from gamecore.game import Game
from gamecore.house import entry_points
from gamecore.records import MAX_STEPS, RECORD_FORMAT
from kreeda.exports.calls import Calls
from kreeda.exports.sight import Shown, Sight

BUFFERS = [
    "state",
    "luck",
    "streams",
    "seed",
    "choices",
    "weights",
    "rewards",
    "observation",
    "mask",
    "logits",
    "value",
    "query",
]
TYPED_ARRAYS = {
    "b1": "Uint8", "u1": "Uint8", "i1": "Int8", "u2": "Uint16", "i2": "Int16", "u4": "Uint32", "i4": "Int32",
    "u8": "BigUint64", "i8": "BigInt64", "f4": "Float32", "f8": "Float64",
}  # fmt: skip
ANY_VALUE = 987_654_321


def describe(game: Game, calls: Calls, sight: Sight) -> dict[str, Any]:
    buffers = {name: _buffer(calls, getattr(calls, name)) for name in BUFFERS}
    constants = "DICE", "DIE_FACES", "FINISHED", "CAPPED", "NO_ACTION"
    return {
        "version": __version__,
        "recordFormat": RECORD_FORMAT,
        "mostSteps": MAX_STEPS,
        "game": game.name,
        "rules": game.rule_set,
        "players": game.players,
        "options": game.resolved_options(),
        "actions": game.action_names,
        "outcomes": game.outcome_names,
        "features": () if sight.fields else game.observation_names,
        "agent": calls.agent.spec.kind if calls.agent.spec and calls.agent.spec.method else _kind_of(calls),
        "level": calls.level,
        "futility": FUTILITY,
        "constants": {name: getattr(contract, name) for name in constants},
        "buffers": buffers,
        "stateFields": {name: _field(game.state_dtype, name) for name in ("actor", "round_number")},
        "queryFields": {name: _field(queries.QUERY, name) for name in queries.QUERY.names or ()},
        "sight": _shown(game, sight.fields),
        "houseRule": _house_rule(game),
        "calls": calls.calls,
        "packed": calls.packed,
        "scratchBytes": calls.memory.scratch_bytes,
    }


def _kind_of(calls: Calls) -> str:
    """A run's folder says nothing of the user's paths in the export."""
    weights = calls.agent.weights
    return weights.name.partition(":")[0] if weights else calls.agent.name


def _buffer(calls: Calls, array: Any) -> dict[str, Any]:
    kind = np.dtype(np.uint8) if array.dtype.names else array.dtype
    return {
        "offset": calls.memory.offset_of(array),
        "type": TYPED_ARRAYS[kind.str[1:]],
        "length": array.nbytes // kind.itemsize,
    }


def _field(record: np.dtype[Any], name: str) -> dict[str, Any]:
    assert record.fields
    kind, offset = record.fields[name][:2]
    return {"offset": offset, "type": TYPED_ARRAYS[kind.base.str[1:]], "shape": kind.shape}


def _shown(game: Game, fields: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: one._asdict() | _field(game.state_dtype, one.field)
        if isinstance(one, Shown)
        else {"table": _shown(game, one)}
        for key, one in fields.items()
    }


def _house_rule(game: Game) -> dict[str, Any] | None:
    if not (rule := game.house_rules):
        return None
    explain, sources = entry_points.entry_point_of(game.rules[0].house_key).explain, rule.sources
    causes = [explain(cause, 0, ANY_VALUE) for cause in rule.causes]
    shown = {
        "moment": Shown("moment"),
        "question": Shown("question", "name", rule.questions),
        "table_counters": Shown("table_counters", "numbers", rule.table_counters),
        "seats": {
            "counters": Shown("seat_counters", "numbers", rule.seat_counters),
            "extra_turns": Shown("extra_turns"),
        },
    }
    return {
        "causes": [text.replace(f"{ANY_VALUE:,}", "{}").replace(str(ANY_VALUE), "{}") for text in causes],
        "files": [[before, script.name] for before, script in zip(sources.lines_before, sources.scripts, strict=True)],
        "faultWord": [entry_points.SLOTS, entry_points.CAUSES, entry_points.LINES],
        "sight": _shown(game, shown),
    }
