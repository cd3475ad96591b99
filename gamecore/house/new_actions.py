"""Reading `@action(name, options, when)`, which makes a house rule's function a new action."""

import ast
import inspect
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from gamecore.errors import InputError, unknown
from gamecore.house.table import Within, action

LONGEST_NAME = 40
EXAMPLE = '@action("rest", when=lambda table, seat: table.round > 1)'


class NewAction(NamedTuple):
    name: str
    function: str
    options: Within | None
    condition: ast.FunctionDef | None  # its `when`, as a function

    @property
    def arguments(self) -> list[str]:
        return ["table", "seat", *([self.options.noun.replace("colour", "color")] if self.options else [])]


def read_action(
    function: ast.FunctionDef,
    choosable: Mapping[str, Within],
    functions: Mapping[str, ast.FunctionDef],
    fault: Callable[[ast.AST, object], InputError],
) -> NewAction:
    decorator, *others = function.decorator_list
    call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
    if others or ast.unparse(call.func).rpartition(".")[2] != "action":
        raise fault(decorator, f"the only decorator is one such as {EXAMPLE}")
    try:
        given = inspect.signature(action).bind(*call.args, **{one.arg or "**": one.value for one in call.keywords})
    except TypeError:
        raise fault(decorator, "write @action(name, options=..., when=...)") from None
    written, options, when = (given.arguments.get(key) for key in ("name", "options", "when"))
    name = function.name.replace("_", " ") if written is None else getattr(written, "value", None)
    if not (isinstance(name, str) and re.fullmatch(r"\s*\w[\w '-]*", name) and len(name) <= LONGEST_NAME):
        raise fault(decorator, f"an action's name is a few words in quotes, of {LONGEST_NAME} letters at most")
    listed = options and ast.unparse(options).rpartition(".")[2]
    if listed and listed not in choosable:
        raise fault(decorator, unknown("kind of options", listed, choosable))
    new = NewAction(" ".join(name.lower().split()), function.name, choosable.get(listed or ""), None)
    if not 1 <= len(function.args.args) <= len(new.arguments):
        raise fault(function, f"this should begin: def {function.name}({', '.join(new.arguments)}):")
    if when is None:
        return new
    if isinstance(when, ast.Name) and when.id in functions:
        arguments = ", ".join(one.arg for one in functions[when.id].args.args)
        when = ast.parse(f"lambda {arguments}: {when.id}({arguments})", mode="eval").body
        ast.increment_lineno(when, decorator.lineno - 1)
    if not (isinstance(when, ast.Lambda) and 1 <= len(when.args.args) <= len(new.arguments)):
        raise fault(decorator, f"when should be a function, or lambda {', '.join(new.arguments)}: ...")
    body = ast.copy_location(ast.Return(when.body), when)
    condition = ast.FunctionDef(f"when_{function.name}", when.args, [body], [], None)
    return new._replace(condition=ast.copy_location(condition, when))
