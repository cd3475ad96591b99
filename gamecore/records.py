"""Records: a game as a small JSON file that holds its rules and every action and chance outcome."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Annotated, Any

from pydantic import Field

from gamecore import __version__
from gamecore.compiler import Array
from gamecore.contract import CAPPED, FINISHED, MAX_SEATS
from gamecore.envs.episodes import forfeit_rewards
from gamecore.errors import InputError, faults_in, shorten, unknown
from gamecore.game import Game, action_number, actor_of, copy_states
from gamecore.house.option import give_again, refuse_code
from gamecore.reading.settings_files import check_format
from gamecore.registry import game_class
from gamecore.schema import Schema, Whole, one_of, parse, plain_keys, plain_name
from gamecore.storage.checksums import with_checksum, without_checksum
from gamecore.storage.files import StrPath, read_json, write_atomically
from gamecore.streams import checked_seed
from gamecore.table import Step, Table

__all__ = ["Forfeit", "GameRecord", "load_record", "replay_actions"]

RECORD_FORMAT = 1
MAX_RECORD_BYTES = 8_000_000
MAX_STEPS = 200_000
MAX_TEXT = 1000  # of an agent's name or a forfeit's reason
MOST_CHOICES_LISTED = 8
CHANCE = "chance"
ENDINGS = ("finished", "capped", "forfeit", "unfinished")

Text = Annotated[str, Field(max_length=MAX_TEXT)]


@dataclass(frozen=True)
class Forfeit:
    """A seat lost by breaking a rule of the contest, such as by an illegal action or a slow one.

    The game may stop there, or go on with a stand-in.
    """

    seat: int
    reason: str = ""
    step: int | None = None  # how many steps came before it; by default all


@dataclass(frozen=True, eq=False)
class GameRecord:
    """A whole game, or one so far. It holds every hidden card."""

    game: Game
    agents: tuple[str, ...]  # by seat
    first_state: Array
    steps: tuple[Step, ...]
    final_state: Array
    seed: int | None = None  # with `game_number`, where the game came from; replaying needs neither
    game_number: int | None = None
    forfeits: tuple[Forfeit, ...] = ()
    note: str = ""  # for whoever opens it
    extras: Mapping[str, Any] = field(default_factory=dict)  # JSON data of the programs that wrote it, by their names

    @classmethod
    def from_table(
        cls, table: Table, agents: Sequence[str] | None = None, forfeits: Iterable[Forfeit] = ()
    ) -> "GameRecord":
        """Record a table's game as it stands. `agents` names each seat's player."""
        players = table.game.players
        names = [f"player_{seat}" for seat in range(players)] if agents is None else agents
        if isinstance(names, str) or len(names) != players:
            raise InputError(f"agents: {players} players need {players} names, not {shorten(names)}")
        noted = tuple(_checked_forfeit(forfeit, table) for forfeit in forfeits)
        labels = tuple(str(name)[:MAX_TEXT] for name in names)
        first, final = copy_states(table.first_state), copy_states(table.state)
        steps, origin = tuple(table.steps), (int(table.seed), int(table.game_number))
        return cls(table.game, labels, first, steps, final, *origin, noted)

    @property
    def ending(self) -> str:
        """One of "finished", "capped", "forfeit" and "unfinished"."""
        stopped = "forfeit" if self.forfeits else "unfinished"
        return {FINISHED: "finished", CAPPED: "capped"}.get(actor_of(self.final_state), stopped)

    @property
    def rewards(self) -> list[float]:
        """By seat: the rules' own, unless a forfeit stopped the game."""
        if self.ending == "forfeit":
            return forfeit_rewards(self.game, self.forfeits[-1].seat)
        return list(self.game.rewards(self.final_state).tolist())

    def table(self, step: int | None = None, seed: int | None = None) -> Table:
        """Give the game after so many steps, by default all, with its history and fresh luck.

        Chance may be next there: call the table's `resolve_chance` before playing on.
        """
        if step is not None and action_number(step) not in range(len(self.steps) + 1):
            raise InputError(f"step: should be from 0 to {len(self.steps)}, not {shorten(step)}")
        table = Table(self.game, checked_seed(seed), state=self.first_state)
        for _, choice in self.steps[:step]:
            table.take_step(choice)
        return table

    def to_json(self) -> dict[str, Any]:
        game = self.game
        from_setup = self.first_state.tobytes() == game.opening_state.tobytes()
        result = {"ending": self.ending, "round": int(self.final_state["round_number"][0]), "rewards": self.rewards}
        return {
            "format": RECORD_FORMAT,
            "version": __version__,
            "game": game.name,
            "rules": game.rule_set,
            "agents": list(self.agents),
            "seed": self.seed,
            "game_number": self.game_number,
            "result": result,
            "forfeits": [asdict(forfeit) for forfeit in self.forfeits],
            **{key: value for key, value in (("note", self.note[:MAX_TEXT]), ("extras", dict(self.extras))) if value},
            "options": game.resolved_options(),
            "start": None if from_setup else game.position(self.first_state),
            "steps": [_step_text(game, step) for step in self.steps],
        }

    def save(self, path: StrPath) -> None:
        """Write the record with a line for each key and each step, so that two records diff well."""
        if len(self.steps) > MAX_STEPS:
            raise InputError(f"{path}: {len(self.steps):,} steps are more than a record's limit of {MAX_STEPS:,}")
        data = with_checksum(self.to_json())
        steps = json.dumps(data.pop("steps"), indent=0)
        head = "".join(f'"{key}": {json.dumps(value)},\n' for key, value in data.items())
        write_atomically(path, f'{{\n{head}"steps": {steps}\n}}\n')


def _checked_forfeit(forfeit: Forfeit, table: Table) -> Forfeit:
    step = len(table.steps) if forfeit.step is None else forfeit.step
    for key, value, most in (("seat", forfeit.seat, table.game.players - 1), ("step", step, len(table.steps))):
        if action_number(value) not in range(most + 1):
            raise InputError(f"forfeits: the {key} should be from 0 to {most}, not {shorten(value)}")
    return Forfeit(int(forfeit.seat), str(forfeit.reason)[:MAX_TEXT], int(step))


def states_of(played: Table | GameRecord) -> Iterator[Array]:
    """Go through a game: give its first state, and then the state after each step. Each is a copy of its own."""
    state = copy_states(played.first_state)
    yield state
    for _, choice in played.steps:
        state = copy_states(state)
        played.game.apply(state, choice)
        yield state


def replay_actions(game: Game, seed: int, deal: int, actions: Iterable[int], game_number: int | None = None) -> Table:
    """Play a game again from its seats' actions: the seed and the deal give its luck."""
    table = Table(game, seed, int(deal), game_number=None if game_number is None else int(game_number))
    table.resolve_chance()
    for action in actions:
        table.play(action)
    return table


class _Forfeit(Schema):
    seat: Whole
    reason: Text = ""
    step: Whole | None = None


class _Result(Schema):
    ending: Annotated[str, one_of("ending", ENDINGS)]
    round: Whole
    rewards: list[Annotated[float, Field(allow_inf_nan=False)]] = Field(max_length=MAX_SEATS)


class _File(Schema):
    format: Whole
    version: Text = ""
    game: Text
    rules: Text
    agents: list[Text] = Field(max_length=MAX_SEATS)
    seed: Whole | None = None
    game_number: Whole | None = None
    result: _Result | None = None
    forfeits: list[_Forfeit] = Field([], max_length=MAX_SEATS)
    note: Text = ""
    extras: dict[str, Any] = {}
    options: dict[str, Any]
    start: Any = None
    steps: list[Any]


def load_record(
    source: StrPath | Mapping[str, Any], house_rules: StrPath | None = None, *, editable: bool = True
) -> GameRecord:
    """Read a record from a file or from parsed JSON, checking each step against the rules.

    Nothing in a record is taken for a path, so one from a stranger reads no other file and runs no
    code. For a game with a house rule, give that rule's file again as `house_rules`. A record that
    no longer fits its checksum gives a warning if it is `editable`, and is otherwise refused.
    """
    if not isinstance(source, str | os.PathLike):
        return _checked_record(without_checksum(source, "the record", editable), house_rules)
    data = without_checksum(read_json(source, MAX_RECORD_BYTES), source, editable)
    with faults_in(source):
        return _checked_record(data, house_rules)


def _checked_record(data: object, house_rules: StrPath | None) -> GameRecord:
    file = _checked_file(data)
    game = _game_of(file, house_rules)
    table = Table(game, state=None if file.start is None else game.load_position(file.start))
    for number, text in enumerate(file.steps, 1):
        try:  # not `faults_in`, which would word a place for every sound step too
            table.take_step(_checked_choice(table, text))
        except InputError as error:
            raise InputError(f"step {number} ({shorten(text)}): {error}") from None
    record = GameRecord.from_table(table, file.agents, [Forfeit(**vars(noted)) for noted in file.forfeits])
    if file.result is not None:
        _check_result(record, file.result)
    return replace(record, seed=file.seed, game_number=file.game_number, note=file.note, extras=file.extras)


def _checked_file(data: object) -> _File:
    keys = plain_keys(data) if isinstance(data, Mapping) else {}
    check_format(keys.get("format", RECORD_FORMAT), RECORD_FORMAT)
    if "steps" not in keys:
        raise InputError('not a game record: it has no "steps"')
    if isinstance(keys["steps"], list) and len(keys["steps"]) > MAX_STEPS:
        raise InputError(f"steps: {len(keys['steps']):,} are more than the limit of {MAX_STEPS:,}")
    return parse(_File, data)


def _game_of(file: _File, house_rules: StrPath | None) -> Game:
    kind, options = game_class(file.game), plain_keys(file.options)
    if plain_name(file.rules) not in kind.rule_sets:
        raise unknown(f"{kind.name} rule set", file.rules, kind.rule_sets)
    for key, value in options.items():
        if key in ("rules", "self"):  # they would be taken for the constructor's own arguments
            raise InputError(f"options: unknown option {key!r}")
        if key in kind.data_options and isinstance(value, str | os.PathLike):
            raise InputError(f"options: {key}: a record holds the whole table, not a name such as {shorten(value)}")
    stored = options.get("house_rules")
    if house_rules is not None and isinstance(stored, Mapping):
        give_again(stored, house_rules)
    with faults_in("options"):
        refuse_code(options)
        return kind(file.rules, **options)


def _step_text(game: Game, step: Step) -> str:
    if step.actor >= 0:
        return f"{step.actor}: {game.action_names[step.choice]}"
    return f"{CHANCE}: {game.outcome_names[step.choice]}"


def _checked_choice(table: Table, text: object) -> int:
    game = table.game
    if not isinstance(text, str) or ":" not in text:
        raise InputError(f"a step is a seat or {CHANCE!r}, a colon and a name, such as '{CHANCE}: die 3'")
    if table.over:
        raise InputError("the game is already over")
    who, _, name = text.partition(":")
    if table.actor >= 0:
        actor, kind, names, numbers = str(table.actor), "action", game.action_names, game.action_numbers
        possible = game.legal_actions(table.state)
    else:
        actor, kind, names, numbers = CHANCE, "outcome", game.outcome_names, game.outcome_numbers
        possible = list(game.chance_weights(table.state))
    if who.strip().lower() != actor:
        raise InputError(f"{'' if actor == CHANCE else 'seat '}{actor} is to act here")
    choice = numbers.get(name.strip())
    if choice is None:
        choice = next((number for number, known in enumerate(names) if plain_name(known) == plain_name(name)), None)
    if choice is None:
        raise unknown(kind, name.strip(), names)
    if choice not in possible:
        listed = ", ".join(names[one] for one in possible[:MOST_CHOICES_LISTED])
        more = f" and {len(possible) - MOST_CHOICES_LISTED} more" if len(possible) > MOST_CHOICES_LISTED else ""
        raise InputError(f"the rules do not allow this {kind} here; they allow {listed}{more}")
    return choice


def _check_result(record: GameRecord, stated: _Result) -> None:
    def summary(ending: str, round_number: int, rewards: Sequence[float]) -> str:
        shares = ", ".join(f"{round(reward, 3) + 0:g}" for reward in rewards)
        return f"{ending} in round {round_number} with rewards {shares}"

    said = summary(stated.ending, stated.round, stated.rewards)
    found = summary(record.ending, int(record.final_state["round_number"][0]), record.rewards)
    if said != found:
        raise InputError(f"result: after step {len(record.steps)} the game is {found}, not {said}")
