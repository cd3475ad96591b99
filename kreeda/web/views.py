"""A sitting as JSON for one viewer. States leave the server only through here, as positions and drawings."""

from typing import Any

from gamecore import __version__
from gamecore.compiler import Array
from gamecore.contract import DICE
from gamecore.errors import InputError
from gamecore.game import ONLOOKER, actor_of
from gamecore.showing import plain
from kreeda.web.bodies import Move
from kreeda.web.limits import Refusal
from kreeda.web.sittings import Sitting


def frame(sitting: Sitting, state: Array, viewer: int | None) -> dict[str, Any]:
    game, actor = sitting.game, actor_of(state)
    return {
        "round": int(state["round_number"][0]),
        "actor": actor if actor >= 0 else None,
        "names": game.seat_names(state, sitting.names),
        "position": game.position(state, viewer),
        "board": game.draw(state, viewer, names=sitting.names, panel=False),
        **sitting.presenter.outlook(state, viewer),
    }


def frame_after(sitting: Sitting, line_count: int, viewer: int | None) -> dict[str, Any]:
    lines = sitting.lines(viewer)
    if not 0 <= line_count <= len(lines):
        raise Refusal(404, f"the frames are numbered from 0 to {len(lines)}")
    return frame(sitting, lines[line_count - 1].state if line_count else sitting.table.first_state, viewer)


def decision(sitting: Sitting, state: Array) -> dict[str, Any]:
    return {
        "legal": [sitting.game.action_names[action] for action in sitting.game.legal_actions(state)],
        "prompt": sitting.presenter.prompt(state),
        "choices": sitting.presenter.choices(state),
    }


def preview(sitting: Sitting, move: Move) -> dict[str, Any]:
    """Show a deed that is under way, on a guess at the hidden cards so that it can reveal none."""
    sitting.check_person_to_act(move.seat)
    _, state = sitting.rehearse(move, sitting.game.resampled(sitting.table.state, move.seat, 0))
    if actor_of(state) != move.seat:
        raise InputError("these actions end the move: there is nothing more to choose")
    return frame(sitting, state, move.seat) | decision(sitting, state)


def view(sitting: Sitting, viewer: int | None, after: int = 0) -> dict[str, Any]:
    """Give the game as it stands, and its narration from line `after` on."""
    game, table, state = sitting.game, sitting.table, sitting.table.state
    is_asked = sitting.status == "playing" and table.actor in sitting.people
    may_choose = is_asked and (viewer == table.actor or sitting.presenter.is_public(state))
    record = sitting.record() if sitting.is_open else None
    result = None
    if record and table.over:
        result = {"text": plain.status(game, state, game.seat_names(state, sitting.names)), "rewards": record.rewards}
    return {
        "version": __version__,
        "id": sitting.id,
        "game": game.name,
        "rules": sitting.rules,
        "options": game.resolved_options(),
        "seed": record and record.seed,
        "seats": [seat.model_dump() for seat in sitting.seats],
        "viewer": "all" if viewer is None else "onlooker" if viewer == ONLOOKER else viewer,
        "status": sitting.status,
        "open": sitting.is_open,
        "saved": sitting.is_saved,
        "step": sitting.step,
        "result": result,
        "line_count": len(sitting.lines(viewer)),
        "lines": _lines(sitting, viewer, max(after, 0)),
        **frame(sitting, state, viewer),
        **(decision(sitting, state) if may_choose else {"legal": [], "prompt": "", "choices": []}),
    }


def _lines(sitting: Sitting, viewer: int | None, after: int) -> list[dict[str, Any]]:
    """The first line of a step names its die, and the seat whose doing it is."""
    lines, steps, told = sitting.lines(viewer), sitting.table.steps, []
    for number in range(after, len(lines)):
        line = lines[number]
        newly_told = steps[lines[number - 1].step if number else 0 : line.step]
        seats = [actor for actor, _ in newly_told if actor >= 0]
        die = newly_told[-1].choice + 1 if newly_told and newly_told[-1].actor == DICE else None
        told.append({"step": line.step, "text": line.text, "seat": seats[-1] if seats else None, "die": die})
    return told
