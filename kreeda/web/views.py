"""A hosted game as JSON for one viewer. States leave the server only through here, as positions and drawings.

A view has these keys. The five rows from `round` on are its *frame*.

version, id, game, rules, options, seats, viewer  what the game is, and who looks at it
status, result          "playing", "over" or "stopped"; the `text` and `rewards` of a game that is over
open, seed              whether all cards may be shown; the seed is null until then
saved                   whether the last save worked
note, warning           what an opened record says of itself; that it was edited or damaged, if so
step                    the number of steps so far, which a move must repeat
lines, line_count       the narration: each line's `text`, `step`, `seat` and `die`, and `house_die` for a house rule's
round, actor, names     the round, the seat to act, and the seats' names
position, board         the position as the viewer sees it, and its SVG; a presenter's `outlook` may add keys
turn                    whose turn it is, with what tells it from that seat's next
still_in                the seats that can still act
covered                 while the view holds hidden cards, what an onlooker sees; a line has it where its text differs
prompt, legal, choices  for a person who is to act: the legal actions' names, and choices, each with its `actions`,
                        its `label` and whether it `finishes` a deed
hides_cards, choices_are_public  what a shared screen must cover while that person decides

A move's actions are played all or not at all, and only the last may hand over to chance or to another seat.
"""

from typing import Any

from gamecore import __version__
from gamecore.compiler import Array
from gamecore.contract import DICE
from gamecore.errors import InputError
from gamecore.game import ONLOOKER, actor_of
from gamecore.house.calls import NO_MOMENT
from gamecore.records import states_of
from gamecore.showing import plain
from gamecore.view import guess_at
from kreeda.web.bodies import Move
from kreeda.web.hosted import HostedGame
from kreeda.web.limits import Refusal


def frame(hosted: HostedGame, state: Array, viewer: int | None) -> dict[str, Any]:
    game, actor = hosted.game, actor_of(state)
    covered = None
    if _holds_secrets(hosted, viewer):
        covered = {"position": game.position(state, ONLOOKER), **hosted.presenter.outlook(state, ONLOOKER)}
    return {
        "round": int(state["round_number"][0]),
        "actor": actor if actor >= 0 else None,
        "names": game.seat_names(state, hosted.names),
        "position": game.position(state, viewer),
        "turn": hosted.presenter.turn_of(state),
        "still_in": [seat for seat in range(game.players) if hosted.presenter.can_still_act(state, seat)],
        "board": game.draw(state, viewer, names=hosted.names, panel=False),
        **hosted.presenter.outlook(state, viewer),
        "covered": covered,
    }


def _holds_secrets(hosted: HostedGame, viewer: int | None) -> bool:
    """Such a view also brings what an onlooker sees, so that the page needs no request to cover a hand."""
    return viewer != ONLOOKER and not hosted.is_open


def guide(hosted: HostedGame) -> dict[str, Any]:
    return hosted.presenter.guide() | {"changes": hosted.presenter.changes()}


def frame_after(hosted: HostedGame, line_count: int, viewer: int | None) -> dict[str, Any]:
    lines = hosted.lines(viewer)
    if not 0 <= line_count <= len(lines):
        raise Refusal(404, f"the frames are numbered from 0 to {len(lines)}")
    return frame(hosted, lines[line_count - 1].state if line_count else hosted.table.first_state, viewer)


def decision(hosted: HostedGame, state: Array) -> dict[str, Any]:
    return {
        "legal": [hosted.game.action_names[action] for action in hosted.game.legal_actions(state)],
        "prompt": hosted.presenter.prompt(state),
        "choices": hosted.presenter.choices(state),
        "hides_cards": hosted.presenter.hides_cards(state),
        "choices_are_public": hosted.presenter.is_public(state),
    }


def preview(hosted: HostedGame, move: Move) -> dict[str, Any]:
    """Show a deed that is under way, on a guess at the hidden cards so that it can reveal none."""
    hosted.check_person_to_act(move.seat)
    _, state = hosted.try_move(move, guess_at(hosted.game, hosted.table.state, move.seat))
    if actor_of(state) != move.seat:
        raise InputError("these actions end the move: there is nothing more to choose")
    return frame(hosted, state, move.seat) | decision(hosted, state)


def view(hosted: HostedGame, viewer: int | None, after: int = 0) -> dict[str, Any]:
    """Give the game as it stands, and its narration from line `after` on."""
    game, table, state = hosted.game, hosted.table, hosted.table.state
    is_asked = hosted.status == "playing" and table.actor in hosted.people
    may_choose = is_asked and (viewer == table.actor or hosted.presenter.is_public(state))
    record = hosted.record() if hosted.is_open else None
    result = None
    if record and table.over:
        result = {"text": plain.status(game, state, game.seat_names(state, hosted.names)), "rewards": record.rewards}
    return {
        "version": __version__,
        "id": hosted.id,
        "game": game.name,
        "rules": hosted.rules,
        "options": game.resolved_options(),
        "seed": record and record.seed,
        "seats": [seat.model_dump() for seat in hosted.seats],
        "viewer": "all" if viewer is None else "onlooker" if viewer == ONLOOKER else viewer,
        "status": hosted.status,
        "note": hosted.note,
        "warning": hosted.warning,
        "open": hosted.is_open,
        "saved": hosted.is_saved,
        "step": hosted.step,
        "result": result,
        "line_count": len(hosted.lines(viewer)),
        "lines": _lines(hosted, viewer, max(after, 0)),
        **frame(hosted, state, viewer),
        **(decision(hosted, state) if may_choose else {"legal": [], "prompt": "", "choices": []}),
    }


def _lines(hosted: HostedGame, viewer: int | None, after: int) -> list[dict[str, Any]]:
    """The first line of a step names its die, and the seat whose doing it is."""
    lines, steps, told = hosted.lines(viewer), hosted.table.steps, []
    public = hosted.lines(ONLOOKER) if _holds_secrets(hosted, viewer) else lines
    for number in range(after, len(lines)):
        line = lines[number]
        newly_told = steps[lines[number - 1].step if number else 0 : line.step]
        seats = [actor for actor, _ in newly_told if actor >= 0]
        die = newly_told[-1].choice + 1 if newly_told and newly_told[-1].actor == DICE else None
        told.append({"step": line.step, "text": line.text, "seat": seats[-1] if seats else None, "die": die})
        public_text = public[number].text if len(public) == len(lines) else "…"
        if public_text != line.text:
            told[-1]["covered"] = public_text
    if hosted.game.house_rules and (throws := [line for line in told if line["die"]]):
        _mark_house_dice(hosted, throws)
    return told


def _mark_house_dice(hosted: HostedGame, throws: list[dict[str, Any]]) -> None:
    """This replays the whole game."""
    steps = {step for step, state in enumerate(states_of(hosted.table), 1) if state["moment"][0] > NO_MOMENT}
    for line in throws:
        if line["step"] in steps:
            line["house_die"] = True
