"""Reading a house rule's file: what it declares, and whether it keeps to the Python that is safe to compile.

A rule has no way to memory, files or chance but through `table`, and no recursion. With the checks
that `rewriting` adds, it can therefore neither damage a game nor hang or crash the process.
"""

import ast
import builtins
import importlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from types import ModuleType
from typing import Any

from gamecore.errors import InputError, unknown
from gamecore.house.calls import MOST_COUNTERS, MOST_QUESTIONS
from gamecore.house.expressions import MATH_NAMES
from gamecore.house.members import members_of, moments_of, ranges_by_argument
from gamecore.house.moments import ONLY_READ
from gamecore.house.new_actions import read_action
from gamecore.house.table import HouseTable, Quoted

BUILTINS = (
    "abs", "all", "any", "bool", "divmod", "enumerate", "float", "int", "len", "list", "max", "min", "range", "round",
    "sorted", "sum", "zip",
)  # fmt: skip
LIST_METHODS = ("append", "count", "index", "pop", "sort")
IGNORED_IMPORTS = ("__future__", "typing")
MOST_LISTED = {
    "questions": MOST_QUESTIONS, "sayings": 1000, "seat_counters": MOST_COUNTERS, "table_counters": MOST_COUNTERS,
}  # fmt: skip
NEAR = 0.8  # how alike a function's name and a moment's must be, for it to be taken for a slip
LONGEST_TEXT = 200
NO_MEMORY = "a house rule keeps no variables between calls: use table.set_counter"
REFUSED: dict[type | tuple[type, ...], str] = {
    (ast.Global, ast.Nonlocal): NO_MEMORY,
    (ast.Dict, ast.DictComp, ast.Set, ast.SetComp): "dicts and sets cannot be compiled: use a tuple or a list",
    (ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef): "define functions at the top of the file",
    (ast.Import, ast.ImportFrom): "imports belong at the top of the file",
    ast.JoinedStr: 'f-strings cannot be compiled: write plain text, in which table.say fills in "{seat}"',
    (
        ast.Try, ast.TryStar, ast.Raise, ast.Assert, ast.With, ast.Delete, ast.Match, ast.Yield, ast.YieldFrom,
        ast.Await, ast.Starred,
    ): "this cannot be compiled: a house rule is made of if, for, while, return and plain expressions",
}  # fmt: skip
ADVICE = {
    "print": "print cannot be compiled: table.say adds a sentence to the narration",
    "str": 'str cannot be compiled: write plain text, in which table.say fills in "{seat}"',
    "table": "table should be this function's first argument",
    "random": "a house rule's only luck is table.throw_die(), so that games can be replayed",
}


class RuleSource:
    """A checked file. Making one runs none of its functions."""

    def __init__(self, name: str, text: str, table: type[HouseTable]) -> None:
        self.name, self.table, self.members = name, table, members_of(table)
        self.functions: dict[str, ast.FunctionDef] = {}
        self.imported: dict[str, Any] = {}
        self.assignments: list[tuple[str, ast.expr]] = []
        self.defaults: dict[str, bool | int | float] = {}  # the constants that can be varied
        self.used: set[str] = set()  # of the table's members
        self.asks_for: dict[str, str] = {}  # by question, a noun, or "" for a yes or a no
        self.lines = text.count("\n") + 1
        try:
            module = ast.parse(text, name)
            compile(module, name, "exec", dont_inherit=True)  # finds a `break` outside a loop, and the like
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = getattr(error, "msg", None) or "this is not Python that can be read"
            raise self.fault(getattr(error, "lineno", None) or 0, cause) from None
        self.summary = _summary(module, text)
        for statement in module.body:
            self._read_top_level(statement)
        self.values({})
        decorated = [one for one in self.functions.values() if one.decorator_list]
        self.actions = [read_action(one, table.choosable, self.functions, self.fault) for one in decorated]
        self._definitions = [*self.functions.values(), *(new.condition for new in self.actions if new.condition)]
        self.helpers = list(dict.fromkeys(name for one in self._definitions for name in self._callees(one)))
        self.moments = [
            name
            for name, moment in moments_of(table).items()
            if name in self.functions
            and not self.functions[name].decorator_list
            and (moment.is_reserved or name not in self.helpers)
        ]
        self._check_functions()
        self.listed = self._quoted_texts()

    def fault(self, where: ast.AST | int, cause: object) -> InputError:
        line = where if isinstance(where, int) else getattr(where, "lineno", 0)
        return InputError(f"{self.name}, line {line}: {cause}" if line else f"{self.name}: {cause}")

    def values(self, changed: Mapping[str, Any]) -> dict[str, Any]:
        """Work out the file's constants, some of them changed. Later ones may follow from earlier ones."""
        known = {"__builtins__": {name: getattr(builtins, name) for name in BUILTINS}, **self.imported}
        for name, expression in self.assignments:
            try:
                found = (
                    changed[name] if name in changed else eval(compile(ast.Expression(expression), "", "eval"), known)
                )
            except Exception as error:
                raise self.fault(expression, error) from None
            known[name] = self._plain_value(found, expression)
        return {name: known[name] for name, _ in self.assignments}

    def _plain_value(self, value: object, where: ast.AST) -> Any:
        if isinstance(value, list | tuple | range) and len(value) <= 1000:
            return tuple(self._plain_value(item, where) for item in value)
        if isinstance(value, str) or (isinstance(value, int | float) and abs(value) <= 2**53):
            return value
        raise self.fault(where, "a constant is a number, true or false, a name in quotes, or a short tuple of these")

    def _read_top_level(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Expr(ast.Constant()) | ast.Pass() | ast.If(ast.Compare(ast.Name("__name__"))):
                pass
            case ast.Import() | ast.ImportFrom():
                self._read_import(statement)
            case ast.FunctionDef(name):
                self._claim(name, statement)
                self.functions[name] = statement
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                self._read_constant(name, value)
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
                for target, value in zip(names, values, strict=True):
                    self._read_top_level(ast.copy_location(ast.Assign([target], value), statement))
            case _:
                raise self.fault(statement, "outside its functions, a house rule has only imports and NAME = value")

    def _claim(self, name: str, where: ast.AST) -> None:
        if name in self.functions or name in dict(self.assignments):
            raise self.fault(where, f"{name} is defined twice")
        if name.startswith("__"):
            raise self.fault(where, "names that begin with two underscores are reserved")

    def _read_constant(self, name: str, value: ast.expr) -> None:
        self._claim(name, value)
        for node in ast.walk(value):
            self._refuse_unsafe(node)
            if isinstance(node, ast.Attribute):
                self.attribute_of_module(node, required=True)
        self.assignments.append((name, value))
        literal = value.operand if isinstance(value, ast.UnaryOp) and isinstance(value.op, ast.USub) else value
        if isinstance(literal, ast.Constant) and isinstance(literal.value, int | float):
            self.defaults[name] = ast.literal_eval(value)

    def _read_import(self, statement: ast.Import | ast.ImportFrom) -> None:
        house = self.table.__module__
        allowed = {"math": math, house: importlib.import_module(house)}
        source = "." * statement.level + (statement.module or "") if isinstance(statement, ast.ImportFrom) else ""
        for alias in statement.names:
            whole = f"{source}.{alias.name}" if source else alias.name
            if whole.partition(".")[0] in IGNORED_IMPORTS:
                continue
            if whole in allowed and (source or alias.asname or "." not in whole):
                self.imported[alias.asname or alias.name] = allowed[whole]
            elif source in allowed:
                offered = _public_names(allowed[source])
                if alias.name != "*" and alias.name not in offered:
                    raise self.fault(statement, unknown(f"name in {source}:", alias.name, offered))
                for name in offered if alias.name == "*" else [alias.name]:
                    self.imported[alias.asname or name] = getattr(allowed[source], name)
            else:
                cause = f"a house rule for this game imports only from {house} and math, not {source or whole}"
                if whole == house:
                    cause = f"write: from {house} import NAME"
                raise self.fault(statement, ADVICE.get(source or whole, cause))

    def attribute_of_module(self, node: ast.Attribute, required: bool = False) -> Any:
        """Give what `math.sqrt` or `house.YELLOW` stands for, or None if this is no module's attribute."""
        module = self.imported.get(node.value.id) if isinstance(node.value, ast.Name) else None
        if not isinstance(module, ModuleType):
            if required:
                raise self.fault(node, f"a constant cannot use .{node.attr}: the table exists only inside a function")
            return None
        if node.attr not in _public_names(module):
            raise self.fault(node, unknown(f"name in {module.__name__}:", node.attr, _public_names(module)))
        return getattr(module, node.attr)

    def _refuse_unsafe(self, node: ast.AST) -> None:
        for kinds, cause in REFUSED.items():
            if isinstance(node, kinds):
                raise self.fault(node, cause)
        if getattr(node, "id", getattr(node, "arg", None) or "").startswith("__"):
            raise self.fault(node, "names that begin with two underscores are reserved")

    def _check_functions(self) -> None:
        moments = moments_of(self.table)
        for function in self._definitions:
            name, arguments = function.name, function.args
            is_called = name in (*self.moments, *self.helpers) or function.decorator_list
            if not is_called and self.functions.get(name) is function:
                raise self.fault(function, _never_called(name, moments))
            if arguments.vararg or arguments.kwarg or arguments.kwonlyargs or arguments.defaults:
                raise self.fault(function, f"{name} should have plain arguments, with no defaults or stars")
            expected = ["table", *moments[name].arguments] if name in self.moments else None
            if expected and not _may_stand_for(parameters_of(function), expected):
                raise self.fault(function, f"this should begin: def {name}({', '.join(expected)}):")
            self._check_body(function)
        if not (self.moments or self.actions):
            raise self.fault(0, f"has no function for any moment, such as {', '.join(list(moments)[:4])}")
        for name in self.moments:
            self._check_results(name)
            self._check_reach(self.functions[name], name, name in ONLY_READ, moments[name].may_wait)
        for new in self.actions:
            self._check_reach(self.functions[new.function], new.name, False, True)
            if new.condition:
                self._check_reach(new.condition, "when", True, False)

    def _check_results(self, name: str) -> None:
        """True and False are numbers, and would quietly be taken for a seat or an amount."""
        has_amount = moments_of(self.table)[name].amounts is not None
        for node in ast.walk(self.functions[name]):
            if isinstance(node, ast.Return) and name == "winner" and _may_be_a_truth(node.value):
                raise self.fault(node, "winner should give a seat, or None: False and True would be seats 0 and 1")
            if isinstance(node, ast.Return) and has_amount and _may_be_a_truth(node.value):
                raise self.fault(node, f"{name} should give a number, or None to leave the book's, not True or False")

    def _check_reach(self, function: ast.FunctionDef, title: str, only_reads: bool, may_wait: bool) -> None:
        for node in self._members_reached(function):
            member = self.members[node.attr]
            if only_reads and member.changes_game:
                raise self.fault(node, f"{title} may only read the table, so it cannot use {node.attr}")
            if member.waits and not may_wait:
                raise self.fault(node, f"the game is over by {title}, so it cannot use {node.attr}")

    def _members_reached(self, function: ast.FunctionDef) -> Iterator[ast.Attribute]:
        nodes = (node for one in self._reached_from(function, ()) for line in one.body for node in ast.walk(line))
        return (node for node in nodes if isinstance(node, ast.Attribute) and node.attr in self.members)

    def used_by(self, function: str) -> set[str]:
        """Name the table's members that a function uses, with its helpers."""
        return {node.attr for node in self._members_reached(self.functions[function])}

    def _callees(self, function: ast.FunctionDef) -> list[str]:
        names = (node.id for statement in function.body for node in ast.walk(statement) if isinstance(node, ast.Name))
        return [name for name in dict.fromkeys(names) if name in self.functions and name not in locals_of(function)]

    def _reached_from(self, function: ast.FunctionDef, callers: tuple[str, ...]) -> Iterator[ast.FunctionDef]:
        if function.name in callers:
            raise self.fault(function, f"{function.name} calls itself, which cannot be compiled: use a loop")
        yield function
        for callee in self._callees(function):
            yield from self._reached_from(self.functions[callee], (*callers, function.name))

    def _check_body(self, function: ast.FunctionDef) -> None:
        known = [*locals_of(function), *self.functions, *dict(self.assignments), *self.imported, *BUILTINS]
        nodes = [node for statement in function.body for node in ast.walk(statement)]
        called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
        for node in [*function.args.args, *nodes]:
            self._refuse_unsafe(node)
        constants = dict(self.assignments).keys() - parameters_of(function)
        for node in nodes:
            is_assigned = isinstance(node, ast.Name | ast.Subscript) and isinstance(node.ctx, ast.Store)
            if is_assigned and (name := ast.unparse(node).partition("[")[0]) in constants:
                raise self.fault(node, f"{name} cannot be changed, for {NO_MEMORY}")
            if isinstance(node, ast.Name) and node.id not in known:
                raise self.fault(node, ADVICE.get(node.id) or unknown("name", node.id, known).args[0].split("; ch")[0])
            if isinstance(node, ast.Name) and node.id in self._callees(function) and id(node) not in called:
                raise self.fault(node, f"{node.id} is a function: call it, as in {node.id}(...)")
            if isinstance(node, ast.Attribute) and self.attribute_of_module(node) is None:
                self._check_attribute(node, is_called=id(node) in called)

    def _check_attribute(self, node: ast.Attribute, is_called: bool) -> None:
        if not isinstance(node.ctx, ast.Load):
            raise self.fault(node, f"{node.attr} cannot be assigned to: the table is changed only through its methods")
        if node.attr in LIST_METHODS and is_called and ast.unparse(node.value) != "table":
            return
        if node.attr not in self.members and hasattr(str, node.attr):
            raise self.fault(node, f".{node.attr} is for text, but actions and names in quotes are numbers here")
        if node.attr not in self.members:
            raise self.fault(node, unknown("part of the table", node.attr, self.members))
        member = self.members[node.attr]
        if member.is_property == is_called:
            arguments = "" if member.is_property else f"({', '.join(member.kinds)})"
            raise self.fault(node, f"write table.{node.attr}{arguments}")
        self.used.add(node.attr)

    def nouns_of_arguments(self, function: ast.FunctionDef) -> dict[str, str]:
        """Say what a moment's arguments are, such as a seat, where the table's methods have one of that name."""
        nouns = {name: kind.noun for name, kind in ranges_by_argument(self.members).items()}
        meant = moments_of(self.table)[function.name].arguments if function.name in self.moments else ()
        for new in self.actions:
            if function is new.condition or function.name == new.function:
                meant = new.arguments[1:]
        pairs = zip(parameters_of(function)[1:], meant, strict=False)
        return {own: nouns[name] for own, name in pairs if name in nouns and own not in _assigned_in(function)}

    def arguments_of(self, call: ast.Call, name: str) -> dict[str, ast.expr]:
        """Give the arguments in a call of a table's method by name, with the defaults filled in."""
        member = self.members[name]
        try:
            bound = member.signature.bind(*call.args, **{word.arg or "**": word.value for word in call.keywords})
        except TypeError:
            raise self.fault(call, f"write table.{name}({', '.join(member.kinds)})") from None
        bound.apply_defaults()
        return {key: one if isinstance(one, ast.expr) else ast.Constant(one) for key, one in bound.arguments.items()}

    def text_of(self, node: ast.expr) -> str:
        """Read an argument that must be in quotes, or be a constant that is."""
        text = self.values({}).get(node.id) if isinstance(node, ast.Name) else getattr(node, "value", None)
        if not (isinstance(text, str) and 0 < len(text.strip()) <= LONGEST_TEXT and text.isprintable()):
            raise self.fault(
                node, f"{ast.unparse(node)[:40]} should be one line in quotes, of {LONGEST_TEXT} letters at most"
            )
        return text.strip()

    def _quoted_texts(self) -> dict[str, list[str]]:
        """List the questions, sayings and counters, each in the order in which the file first has them."""
        listed: dict[str, dict[str, ast.AST]] = {kind: {} for kind in MOST_LISTED}
        written: dict[str, set[str]] = {kind: set() for kind in MOST_LISTED}
        found = (node for one in self.functions.values() for node in ast.walk(one) if isinstance(node, ast.Call))
        for call in sorted(found, key=lambda call: (call.lineno, call.col_offset)):
            name = call.func.attr if isinstance(call.func, ast.Attribute) else ""
            for key, node in self.arguments_of(call, name).items() if name in self.members else ():
                if isinstance(kind := self.members[name].kinds[key], Quoted):
                    listed[kind.listed_in].setdefault(self.text_of(node), node)
                    noun = self.members[name].asks_for
                    if noun is not None and self.asks_for.setdefault(self.text_of(node), noun) != noun:
                        raise self.fault(node, "this question has another kind of answer elsewhere: word it otherwise")
                    written[kind.listed_in] |= {self.text_of(node)} if self.members[name].changes_game else set()
                    if len(listed[kind.listed_in]) > MOST_LISTED[kind.listed_in]:
                        what = kind.listed_in.replace("_", " ")
                        raise self.fault(node, f"a house rule has {MOST_LISTED[kind.listed_in]} {what} at most")
        for counters in ("seat_counters", "table_counters"):
            for text, where in listed[counters].items():
                if text not in written[counters]:
                    raise self.fault(where, f"{unknown('counter', text, written[counters])} (this one is never set)")
        return {kind: list(texts) for kind, texts in listed.items()}


def parameters_of(function: ast.FunctionDef) -> list[str]:
    return [argument.arg for argument in (*function.args.posonlyargs, *function.args.args)]


def locals_of(function: ast.FunctionDef) -> set[str]:
    return {*parameters_of(function), *_assigned_in(function)}


def _assigned_in(function: ast.FunctionDef) -> set[str]:
    return {node.id for node in ast.walk(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _may_stand_for(given: Sequence[str], arguments: Sequence[str]) -> bool:
    """Arguments are passed by place, so one that has the name of another would quietly get the wrong value."""
    in_place = (name == meant or name not in arguments for name, meant in zip(given, arguments, strict=False))
    return 1 <= len(given) <= len(arguments) and all(in_place)


def _may_be_a_truth(node: ast.expr | None) -> bool:
    match node:
        case ast.Constant(bool()) | ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Call(ast.Name("any" | "all" | "bool")):
            return True
        case ast.IfExp(_, one, other):
            return _may_be_a_truth(one) or _may_be_a_truth(other)
        case ast.BoolOp(_, values):
            return any(map(_may_be_a_truth, values))
    return False


def _never_called(name: str, moments: Iterable[str]) -> str:
    meant = name.lower().replace("start", "begin")  # by its letters, `turn_start` is nearest to `turn_ends`
    plain = meant.removeprefix("before_").removeprefix("on_")
    known = list(moments)
    if near := [plain] if plain in known else get_close_matches(meant, known, 1, NEAR):
        return f"unknown moment {name!r}; did you mean {near[0]!r}? (and no function here calls it)"
    return f"{name!r} is no moment, and no function here calls it; `kreeda new-rule` writes a file that lists them"


def _public_names(module: ModuleType) -> list[str]:
    if module is math:
        return list(MATH_NAMES)
    return list(getattr(module, "__all__", None) or (name for name in vars(module) if not name.startswith("_")))


def _summary(module: ast.Module, text: str) -> str:
    """Give the first paragraph of the docstring, or else the comment that the file begins with."""
    lines = []
    for line in text.strip().splitlines():
        if not line.startswith("#") or not line.strip("# "):
            break
        lines.append(line.strip("# "))
    return " ".join((ast.get_docstring(module) or " ".join(lines)).split("\n\n")[0].split())[:400]
