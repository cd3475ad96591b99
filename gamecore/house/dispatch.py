"""Writing the function that a game calls, which hands each moment to every file's function for it."""

import ast
from collections.abc import Iterator

from gamecore.house.calls import ACTION, WHEN
from gamecore.house.expressions import CONTEXT, placed
from gamecore.house.joined import JoinedSources
from gamecore.house.members import moments_of
from gamecore.house.moments import ONLY_READ, numbered
from gamecore.house.script import RuleSource, parameters_of

DISPATCH = "__dispatch"


def renamed(sources: JoinedSources, script: RuleSource, function: str, is_entry: bool = False) -> str:
    """An entry is the form of a function that the game calls, which hands over its result in the call's record."""
    return f"__{'entry' if is_entry else 'helper'}{sources.scripts.index(script)}_{function}"


def dispatcher(sources: JoinedSources) -> ast.stmt:
    head = f"def {DISPATCH}({CONTEXT}): __call = {CONTEXT}.call; __moment = __call.moment"
    function = placed(ast.parse(head).body[0], None)
    for script, definition, condition, arguments in (*_for_moments(sources), *_for_actions(sources)):
        given = [CONTEXT, "0", *(f"__int({one})" for one in arguments)]  # the rule's own `table` is only a name
        if definition is None:
            line, statement = 1, "__call.result = 1"
        else:
            line = sources.lines_before[sources.scripts.index(script)] + definition.lineno
            passed = ", ".join(given[: 1 + len(parameters_of(definition))])
            statement = f"{renamed(sources, script, definition.name, is_entry=True)}({passed})"
        function.body.append(placed(ast.parse(f"if {condition}: {statement}").body[0], ast.Pass(lineno=line)))
    return function


Entry = tuple[RuleSource, ast.FunctionDef | None, str, list[str]]  # when a function is called, and with what


def _for_moments(sources: JoinedSources) -> Iterator[Entry]:
    """Once a file has cancelled an effect, forbidden an action or named a winner, the later ones are not asked."""
    for name, moment in moments_of(sources.table).items():
        arguments = [f"__call.arguments[{place}]" for place in range(len(moment.arguments))]
        condition = f"__moment == {1 + numbered(sources.table.own_moments).index(name)}"
        if moment.amounts is not None:
            arguments[-1] = "__call.amount"
        elif moment.effect or name in ONLY_READ:
            condition += " and __call.amount" if moment.effect else " and not __call.result"
        yield from ((one, one.functions[name], condition, arguments) for one in sources.scripts if name in one.moments)


def _for_actions(sources: JoinedSources) -> Iterator[Entry]:
    for number, (script, new) in enumerate(sources.actions):
        seat, option = "__call.arguments[0]", "__call.arguments[2]"
        if new.options and new.options.noun == "seat":
            option = f"__seat_after({seat}, {option}, {CONTEXT}.rules.players)"
        for moment, function in ((ACTION, script.functions[new.function]), (WHEN, new.condition)):
            yield script, function, f"__moment == {moment} and __call.arguments[1] == {number}", [seat, option]
