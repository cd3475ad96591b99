"""Starting a house rule, and checking one by playing it."""

import itertools
import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from agents.entrants import entrant
from agents.play.games import play_games
from agents.play.schedule import match_schedule
from agents.scripted import strongest_script
from gamecore import __version__
from gamecore.errors import InputError
from gamecore.game import Game, count_within
from gamecore.house.counting import CallCounter
from gamecore.house.members import members_of, moments_of
from gamecore.house.option import read_rules
from gamecore.house.table import HouseTable
from gamecore.narration import narrate
from gamecore.records import GameRecord, replay_actions, states_of
from gamecore.registry import game_class, game_names, make_game
from gamecore.showing.plain import counted
from gamecore.states import actor_of, copy_states
from gamecore.storage.files import StrPath, write_atomically
from gamecore.streams import checked_seed
from gamecore.table import Table
from kreeda.lab.analysis.endless import endless_game, first_endless_turn
from kreeda.lab.listeners import listener_for
from kreeda.lab.listeners.house import answers_to_each_question

__all__ = ["HouseRuleCheck", "check_house_rules", "new_rule"]

DEFAULT_GAMES, MAX_GAMES = 200, 100_000
GAMES_SEARCHED_FOR_LEAKS = 20
LINES_BEFORE, LINES_AFTER = 3, 2  # around the example
COMMENT_WIDTH = 116


def new_rule(game: str, file: StrPath = "my_rule.py") -> Path:
    """Write a working house rule, with comments on all that one can do. No file is overwritten."""
    table, target = _table_of(game_class(game)), Path(file).expanduser()
    if target.is_dir() or str(file).endswith(("/", "\\")):
        target /= "my_rule.py"
    if not target.suffix:
        target = target.with_suffix(".py")
    if target.suffix.lower() != ".py":
        raise InputError(f"{target}: a house rule's name ends in .py")
    if target.exists():
        raise InputError(f"{target}: exists already; choose another name")
    write_atomically(target, "\n".join([table.example, "", *_reference(table), ""]))
    return target


def _table_of(game: type[Game]) -> type[HouseTable]:
    if game.house_table is None:
        raise InputError(f"{game.name} takes no house rules")
    return game.house_table


def _reference(table: type[HouseTable]) -> Iterator[str]:
    yield "# A file may have a function for any of these moments. Those that it has not, go by the book."
    for name, moment in moments_of(table).items():
        entry = f"def {name}({', '.join(['table', *moment.arguments])}): {moment.description}"
        yield from textwrap.wrap(entry, COMMENT_WIDTH, initial_indent="#     ", subsequent_indent="#         ")
    yield from ("#", f"# A new action may have one of {', '.join(table.choosable)} as its options:")
    yield '#     @action("greet", options=SEATS, when=lambda table, seat, other: other != seat)'
    yield "#     def greet(table, seat, other):"
    members = members_of(table)
    for heading, changes in (("What `table` tells:", False), ("What it can do:", True)):
        yield from ("#", f"# {heading}")
        for name, member in members.items():
            if (member.changes_game or name == "say") == changes:
                usage = name if member.is_property else f"{name}({', '.join(member.kinds)})"
                entry = f"table.{usage}: {' '.join((member.function.__doc__ or '').split())}"
                yield from textwrap.wrap(entry, COMMENT_WIDTH, initial_indent="#     ", subsequent_indent="#         ")


def game_of_rule(file: StrPath) -> str:
    """Name the game that a house rule is for: the one that it imports from, or the only one that can take it."""
    files = read_rules(file)
    text = "".join(one.text for one in files)
    tables = {name: table for name in game_names() if (table := game_class(name).house_table)}
    fitting = [name for name, table in tables.items() if table.__module__.rpartition(".")[0] in text]
    if not fitting:
        offered = {name: {*members_of(table), *moments_of(table), *table.choosable} for name, table in tables.items()}
        words = {
            word
            for found in re.findall(r"\btable\.(\w+)|^def (\w+)|options=(\w+)", text, re.MULTILINE)
            for word in found
        }
        known = {name: len(words & offered[name]) for name in tables}
        fitting = [name for name in tables if known[name] == max(known.values())]
    if len(fitting) != 1:
        raise InputError(f"{files.name}: does not say which game it is for; name one of {', '.join(tables)}")
    return fitting[0]


@dataclass(frozen=True)
class FunctionUse:
    name: str
    calls: int  # for a new action, the decisions at which it was legal
    fired: int  # the calls that changed or cancelled something, forbade an action, or named a winner
    games: int  # in which it fired
    is_action: bool = False

    def __str__(self) -> str:
        use = "used at {:,} of {:,} chances" if self.is_action else "fired in {:,} of {:,} calls"
        return f"{self.name}: {use.format(self.fired, self.calls)}, in {counted(self.games, 'game')}"


@dataclass(frozen=True)
class QuestionUse:
    text: str
    asked: int  # where the seat could do more than decline
    declined: int

    def __str__(self) -> str:
        return f"“{self.text}”: a seat had this choice {counted(self.asked, 'time')}, and declined {self.declined:,}"


@dataclass(frozen=True)
class HouseRuleCheck:
    game: Game
    agents: list[str]
    games: int
    capped: int
    mean_rounds: float
    functions: list[FunctionUse]
    example: list[str]  # sentences around the first time that it fired
    warnings: list[str]
    seed: int
    questions: list[QuestionUse]
    endless: GameRecord | None  # a game that was stopped in an endless turn

    def lines(self) -> list[str]:
        rule = self.game.house_rules
        assert rule is not None
        constants = ", ".join(f"{name}={value}" for name, value in rule.constants.items())
        return [
            f"{rule.name} is a valid house rule for {self.game.name}, {self.game.rule_set} rules.",
            *([f"Its constants can be set like options: {constants}."] if constants else []),
            f"It was played in {counted(self.games, 'game')} among {', '.join(self.agents)}. They took"
            f" {self.mean_rounds:.1f} rounds on average, and {self.capped} hit the round limit.",
            "",
            *(f"  {one}" for one in (*self.functions, *self.questions)),
            *(["", "For example:", *(f"  {line}" for line in self.example)] if self.example else []),
            *([""] if self.warnings else []),
            *(f"Warning: {line}" for line in self.warnings),
        ]

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def to_json(self) -> dict[str, Any]:
        named = {"version": __version__, "game": self.game.name, "rules": self.game.rule_set}
        uses = {key: [vars(one) for one in getattr(self, key)] for key in ("functions", "questions")}
        endless = self.endless and self.endless.to_json()
        return vars(self) | named | uses | {"options": self.game.resolved_options(), "endless": endless}


def check_house_rules(
    file: StrPath,
    game: str | Game | None = None,
    *,
    rules: StrPath | None = None,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    **options: Any,
) -> HouseRuleCheck:
    """Compile a house rule and play it: one random seat against the game's best script. A fault raises InputError."""
    game = game or game_of_rule(file)
    _table_of(type(game) if isinstance(game, Game) else game_class(game))
    played = make_game(game, rules, **options | {"house_rules": file})
    if (rule := played.house_rules) is None:
        raise InputError(f"{file}: names no house rule")
    games, seed = count_within("games", games, MAX_GAMES), checked_seed(seed)
    agents = [*[strongest_script(played)] * (played.players - 1), "random"]
    schedule = match_schedule(seed, 0, -(-games // played.players), played.players)[:games]
    outcomes = play_games(played, [entrant(name, played) for name in agents], schedule, seed, keep_actions=True)

    counter, fired_in = CallCounter(played), dict.fromkeys((*rule.moments, *rule.new_actions), 0)
    example: list[str] = []
    leaks: set[str] = set()
    listener = listener_for(played)
    heard = listener.listen(seed, schedule.deals, outcomes.actions, outcomes.rounds)
    for number, (deal, actions) in enumerate(zip(schedule.deals, outcomes.actions, strict=True)):
        if heard["endless"][number]:  # its calls would outnumber all others
            continue
        table = _replayed(played, seed, deal, actions)
        effects = counter.replay(table.steps)
        for name in dict(effects):
            fired_in[name] += 1
        if effects and not example:
            example = _example(table, counter, *effects[0])
        if number < GAMES_SEARCHED_FOR_LEAKS:
            leaks.update(_leaks(table))
    functions = [
        FunctionUse(name, counter.calls[name], counter.effects[name], count, name in rule.new_actions)
        for name, count in fired_in.items()
    ]
    warnings = [f"{one.name} never fired in these games." for one in functions if not one.fired and counter.calls]
    warnings += [
        f"{name} is called by {script.name} itself, so it is a helper, and does not run at the moment of that name."
        for script in rule.sources.scripts
        for name in script.helpers
        if name in rule.declared and name not in script.moments
    ]
    heard |= endless_game(heard, schedule.deals, outcomes.actions) | {"seatings": schedule.seatings}
    turn, endless = first_endless_turn(listener, heard), None
    if turn:
        endless = GameRecord.from_table(
            _replayed(played, seed, turn.deal, turn.actions), [agents[n] for n in turn.seating]
        )
        warnings.append(
            f"{counted(int(heard['endless'].sum()), 'game')} stopped in an endless turn, which {turn.repeats}."
        )
    capped, rounds = int((outcomes.capped & ~heard["endless"]).sum()), float(np.mean(outcomes.rounds))
    if capped > games / 2:
        warnings.append("most games had no winner by the round limit.")
    warnings += sorted(leaks)
    questions = [QuestionUse(*one) for one in answers_to_each_question(played, heard)]
    return HouseRuleCheck(played, agents, games, capped, rounds, functions, example, warnings, seed, questions, endless)


def _replayed(game: Game, seed: int, deal: int, actions: Iterable[int]) -> Table:
    """As `replay_actions`, without checking again what compiled agents chose."""
    table = replay_actions(game, seed, deal, ())
    for action in actions:
        table.take_step(int(action))
        table.resolve_chance()
    return table


def _example(table: Table, counter: CallCounter, function: str, step: int) -> list[str]:
    lines = list(narrate(table))
    first = next((at for at, line in enumerate(lines) if line.step > step), len(lines))
    if function == "forbids":
        game, state = table.game, next(itertools.islice(states_of(table), step, None))
        listed = ", ".join(game.action_names[action] for action in sorted(counter.forbidden(state))[:6])
        note = f"House rule: {game.seat_names(state)[actor_of(state)]} may not choose {listed}."
        texts = [line.text for line in lines]
        return [*texts[max(0, first - LINES_BEFORE) : first], note, *texts[first : first + LINES_AFTER]]
    told = [at for at, line in enumerate(lines) if line.step <= step + 1 and line.text.startswith("House rule")]
    start, end = (told[0], told[-1]) if told else (len(lines) - 1,) * 2
    return [line.text for line in lines[max(0, start - LINES_BEFORE) : min(end, start + 8) + 1 + LINES_AFTER]]


def _leaks(table: Table) -> Iterator[str]:
    """Find where the rule shows a seat what it should not know: its choices then differ on a guess at the hands."""
    game, state = table.game, copy_states(table.first_state)
    assert game.house_rules is not None
    if not (game.house_rules.questions or game.house_rules.new_actions or "forbids" in game.house_rules.moments):
        return
    for number, (actor, choice) in enumerate(table.steps):
        guess = game.resampled(state, actor, number) if actor >= 0 else None
        if guess is not None and game.legal_actions(guess) != game.legal_actions(state):
            yield "a seat's legal actions depend on cards that it cannot see, which gives them away."
            guess = None
        game.apply(state, choice)
        if guess is not None and game.question(state):
            game.apply(guess, choice)
            if (game.question(guess), actor_of(guess)) != (game.question(state), actor_of(state)):
                yield "being asked gives hidden cards away: always ask, and put the condition into can_accept."
