"""One game at the server, with who sits where, who may see what, and its saved form."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from gamecore.compiler import Array
from gamecore.contract import CHANCE_STREAMS
from gamecore.errors import InputError, shorten, unknown
from gamecore.game import ONLOOKER, Game, actor_of, copy_states
from gamecore.house import HouseRuleError
from gamecore.narration import Line, narrate
from gamecore.reading.settings_files import check_format
from gamecore.records import GameRecord, load_record
from gamecore.schema import Schema, parse, plain_name
from gamecore.streams import MAX_SEED, checked_seed
from gamecore.table import Table
from gamecore.view import Agent
from kreeda.coach.reviews import TAKEN_AT, seats_taken_at
from kreeda.presenter import presenter_class
from kreeda.web import limits
from kreeda.web.bodies import Move, Seat, Seats
from kreeda.web.limits import Refusal

SAVED_FORMAT = 1
EXTRAS_KEY = "web"
EDITED_KEY = "edited"  # among the extras
EDITED = "This record was edited or damaged after it was written, so it may not show the game that was played."
GOING_ON = 'To play on, open it on the page of kreeda serve, and choose "Go on from here".'

Bits = Annotated[int, Field(ge=0, le=MAX_SEED)]


class Summary(Schema):
    """What the list of games shows, so that it need replay none."""

    game: str
    rules: str
    seats: Seats
    round: int
    status: str
    updated: float = Field(allow_inf_nan=False)


class Saved(Schema):
    format: int
    summary: Summary
    seed: Bits
    luck: list[Bits] = Field(min_length=CHANCE_STREAMS, max_length=CHANCE_STREAMS)
    record: dict[str, Any]
    agent_names: dict[str, str] = {}  # of the user's own agents, by label: only ever shown, never run

    def listed(self) -> dict[str, Any]:
        """Give the game's entry in the list of games."""
        options, result = (
            part if isinstance(part := self.record.get(key), dict) else {} for key in ("options", "result")
        )
        rewards, rule = result.get("rewards", ()), options.get("house_rules") or {}
        winners = [seat for seat, reward in enumerate(rewards) if 0 < reward == max(rewards)]
        return self.summary.model_dump() | {"winners": winners, "house_rule": rule.get("name")}


class Seating(Schema):
    """What a record holds beside the moves, so that the page opens it as the same game."""

    rules: str = Field(max_length=200)
    seats: Seats
    dealt_anew: bool = False


def seating_of(record: GameRecord) -> Seating:
    with contextlib.suppress(InputError):  # the moves are worth showing even so
        seating = parse(Seating, record.extras.get(EXTRAS_KEY))
        if len(seating.seats) == record.game.players:
            return seating
    return Seating(rules=record.game.rule_set, seats=[Seat(agent=agent[:200]) for agent in record.agents])


def read_saved(data: Any) -> Saved:
    if isinstance(data, dict):
        check_format(data.get("format"), SAVED_FORMAT)
    return parse(Saved, data)


def load_kernels(game: Game) -> None:
    """A kernel's first call waits while anything else compiles, so make the calls before a move needs them."""
    table = Table(game)
    table.resolve_chance()
    game.rewards(table.state)
    if not table.over:
        game.apply(game.resampled(table.state, table.actor, 0), game.legal_actions(table.state)[0])


def distinct_names(names: Sequence[str]) -> list[str]:
    """Number the names that look alike. A seat without one goes by the game's own title for it."""
    keys = [plain_name(name) for name in names]
    return [
        f"{name[: limits.NAME_LENGTH - 4]} ({keys[: seat + 1].count(key)})" if key and keys.count(key) > 1 else name
        for seat, (name, key) in enumerate(zip(names, keys, strict=True))
    ]


class HostedGame:
    """Hold `lock` to read or change it. Agents think outside the lock, so the game can be looked at meanwhile."""

    def __init__(self, table: Table, seats: Sequence[Seat], origin: GameRecord, stopped: bool = False) -> None:
        if len(seats) != table.game.players:
            raise InputError(f"seats: this game has {table.game.players}, not {len(seats)}")
        self.table, self.game, self.seats, self.stopped = table, table.game, list(seats), stopped
        self.rules = self.game.rule_set  # or the name of the rule file that it was started with
        self.names = distinct_names([seat.name for seat in seats])
        self.presenter = presenter_class(self.game.name)(self.game, self.names)
        self.id, self.is_saved = "", True
        self.agent_names: dict[str, str] = {}
        self.lock, self._thinking = threading.RLock(), threading.Lock()
        self._origin = origin  # gives the record its seed, forfeits and note
        self.note, self._is_dealt_anew = origin.note, seating_of(origin).dealt_anew
        self._agents: dict[int, Agent] = {}
        self._told: dict[int | None, tuple[int, list[Line]]] = {}
        load_kernels(self.game)

    @classmethod
    def begin(cls, table: Table, seats: Sequence[Seat], extras: Mapping[str, Any] | None = None) -> "HostedGame":
        origin = replace(GameRecord.from_table(table), extras=extras or {})
        if table.steps:  # the seed did not make them
            origin = replace(origin, seed=None, game_number=None)
        table.resolve_chance()
        return cls(table, seats, origin)

    @classmethod
    def of_record(cls, record: GameRecord, is_edited: bool = False) -> "HostedGame":
        """A download gets a sound checksum, so the record itself must say that it once had none."""
        if is_edited and not record.extras.get(EDITED_KEY):
            record = replace(record, note=f"{EDITED} {record.note}".strip(), extras={**record.extras, EDITED_KEY: True})
        seating = seating_of(record)
        hosted = cls(record.table(), seating.seats, record, stopped=True)
        hosted.rules = seating.rules
        return hosted

    @classmethod
    def restore(cls, saved: Saved) -> "HostedGame":
        record = load_record(saved.record)
        table = record.table(seed=saved.seed)
        table.luck[:] = saved.luck  # a restart is no way to throw again
        hosted = cls(table, saved.summary.seats, record, stopped=saved.summary.status != "playing")
        hosted.rules, hosted.agent_names = saved.summary.rules, saved.agent_names
        return hosted

    def fork(self, step: int, seats: Sequence[Seat], seed: int) -> "HostedGame":
        """Begin a game from a step of this one. Its record notes from which step each seat's player has held it."""
        record = self.record()
        table = record.table(step, seed)
        if table.over:
            raise InputError(f"step: the game is over at step {step}; take over earlier")
        held = zip(self.seats, seats, seats_taken_at(record), strict=False)
        taken_at = [min(since, step) if old.agent == new.agent else step for old, new, since in held]
        return self.begin(table, seats, {TAKEN_AT: taken_at} | ({EDITED_KEY: True} if self.warning else {}))

    @property
    def warning(self) -> str:
        return EDITED if self._origin.extras.get(EDITED_KEY) else ""

    def saved(self) -> Saved:
        round_number = int(self.table.state["round_number"][0])
        about = {"game": self.game.name, "rules": self.rules, "round": round_number, "status": self.status}
        summary = Summary(**about, seats=self.seats, updated=time.time())  # type: ignore[arg-type]
        luck, record = self.table.luck.tolist(), self.record().to_json()
        played = {"seed": self.table.seed, "luck": luck, "record": record}
        return Saved(format=SAVED_FORMAT, summary=summary, agent_names=self.agent_names, **played)  # type: ignore[arg-type]

    @property
    def step(self) -> int:
        return len(self.table.steps)

    @property
    def status(self) -> str:
        return "over" if self.table.over else "stopped" if self.stopped else "playing"

    @property
    def people(self) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if seat.is_person]

    @property
    def is_open(self) -> bool:
        """Whether every card may be shown: no person is playing any more, or none ever was."""
        return self.status != "playing" or not self.people

    def check_open(self, what: str) -> None:
        if not self.is_open:
            raise Refusal(403, f"{what} would show hidden cards; finish or stop the game first")

    def viewer(self, asked: str | None) -> int | None:
        """Read a seat's number, "all" or "onlooker". By default it is the only person, if there is just one."""
        if asked is None:
            may_go_on = not self.is_open or self._is_dealt_anew
            return self.people[0] if len(self.people) == 1 else ONLOOKER if may_go_on else None
        viewers = {str(seat): seat for seat in range(self.game.players)} | {"onlooker": ONLOOKER, "all": None}
        if asked not in viewers:
            raise unknown("viewer", asked, viewers)
        if viewers[asked] not in (ONLOOKER, *self.people):
            self.check_open(f"the view of {'all' if asked == 'all' else 'an agent'}")
        return viewers[asked]

    def record(self) -> GameRecord:
        """The whole truth, hidden cards and seed included."""
        played = GameRecord.from_table(self.table, [seat.name or seat.agent for seat in self.seats])
        origin = self._origin
        played = replace(played, note=self.note, extras=self._extras(self._is_dealt_anew))
        return replace(played, seed=origin.seed, game_number=origin.game_number, forfeits=origin.forfeits)

    def _extras(self, dealt_anew: bool) -> dict[str, Any]:
        seating = Seating(rules=self.rules[:200], seats=self.seats, dealt_anew=dealt_anew)
        return {**self._origin.extras, EXTRAS_KEY: seating.model_dump()}

    def record_for(self, viewer: int | None) -> GameRecord:
        """While cards are hidden, give the present position with the unseen ones dealt anew."""
        record, state = self.record(), self.table.state
        if self.is_open:
            return record
        note = "This game is unfinished."
        if self.presenter.hides_cards(state):
            if viewer not in self.people:
                raise Refusal(403, "a game in progress is downloaded for one person's seat: give viewer=SEAT")
            guess = self.game.resampled(state, viewer, checked_seed(None))
            record = replace(record, first_state=guess, steps=(), final_state=guess, extras=self._extras(True))
            note += f" The cards that {self.presenter.name_of(state, viewer)} could not see were dealt anew."
        return replace(record, seed=None, game_number=None, note=f"{note} {GOING_ON}")

    def lines(self, viewer: int | None) -> list[Line]:
        told, lines = self._told.get(viewer, (0, []))
        if told < self.step or viewer not in self._told:
            played = self.record() if self._origin.forfeits else self.table
            lines.extend(narrate(played, viewer, names=self.names, after=told))
            self._told[viewer] = self.step, lines
        return lines

    def check_step(self, step: int) -> None:
        if self.status != "playing":
            raise Refusal(409, f"the game is {self.status}")
        if step != self.step:
            raise Refusal(409, f"the game is at step {self.step}, not {shorten(step)}: it has moved on")
        if self.step >= limits.STEPS:
            raise Refusal(409, f"the game has reached the limit of {limits.STEPS:,} steps")

    def check_person_to_act(self, seat: int | None) -> None:
        if seat not in self.people:
            raise Refusal(403, "that is not a person's seat")
        if seat != self.table.actor:
            raise Refusal(409, f"seat {self.table.actor} is to act, not seat {seat}")

    def try_move(self, move: Move, state: Array | None = None) -> tuple[list[int], Array]:
        """Check a move on a copy. Chance ends a move, so a refusal never tells what it would bring."""
        self.check_step(move.step)
        self.check_person_to_act(move.seat)
        game, after, actions = self.game, copy_states(self.table.state if state is None else state), []
        for name in move.actions:
            if actor_of(after) != move.seat:
                raise InputError(f"{shorten(name)} comes too late: the action before it ends the move")
            legal = {game.action_names[action]: action for action in game.legal_actions(after)}
            if name not in legal:
                raise InputError(f"{shorten(name)} is not legal now; legal: {', '.join(legal)}")
            actions.append(legal[name])
            game.apply(after, legal[name])
        return actions, after

    def play(self, move: Move) -> None:
        self._play(self.try_move(move)[0])

    def _play(self, actions: Sequence[int]) -> None:
        """A house rule can fail half way through a step. The game then stays as it was before the actions."""
        table, step, luck = self.table, self.step, self.table.luck.copy()
        try:
            for action in actions:
                table.play(action)
        except HouseRuleError:
            self.table = Table(self.game, table.seed, state=table.first_state)
            for _, choice in table.steps[:step]:
                self.table.take_step(choice)
            self.table.luck[:] = luck
            raise

    def advance(self, step: int, make_agent: Callable[[str], Agent]) -> None:
        """Let the agent that is to act play on until another seat is, or for one move's worth of actions."""
        with self._sole_thinker():
            with self.lock:
                self.check_step(step)
                seat = self.table.actor
                if seat in self.people:
                    raise Refusal(409, f"seat {seat} is to act, and a person sits there")
            agent = self._agents.get(seat) or make_agent(self.seats[seat].agent)
            with self.lock:
                self.check_step(step)  # it may have been stopped while the agent loaded
                self._agents[seat] = agent
            for _ in range(limits.ACTIONS):
                try:
                    action = self.table.ask(agent)
                    with self.lock:
                        if not self.stopped:
                            self._play([action])
                except HouseRuleError:
                    raise
                except InputError as error:
                    _close(self._agents.pop(seat, None))  # another try gets a fresh one
                    if not self.stopped:
                        raise Refusal(502, f"the agent in seat {seat} failed: {error}") from None
                if self.table.actor != seat or self.stopped:
                    break

    @contextlib.contextmanager
    def _sole_thinker(self) -> Iterator[None]:
        if not self._thinking.acquire(blocking=False):
            raise Refusal(409, "the agent is thinking already")
        try:
            yield
        finally:
            self._thinking.release()

    def close_agents(self) -> None:
        """End the processes of users' bots, even of one that is thinking."""
        agents, self._agents = self._agents, {}
        for agent in agents.values():
            _close(agent)


def _close(agent: Agent | None) -> None:
    if close := getattr(agent, "close", None):
        close()
