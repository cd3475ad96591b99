"""Turning a checked house rule into functions that Numba can compile, and that cannot go wrong unseen.

Each function gets the call's `Context` as a hidden first argument. `table.hand(a, b)` becomes a call
of that method's function, with each argument checked. Loops are counted. Names in quotes become
numbers, and the file's numbers are read from the rules record, so that varying one needs no compile.
"""

import ast
import copy
from collections.abc import Mapping, Sequence
from typing import Any

from gamecore.errors import InputError
from gamecore.house.calls import FIRST_OWN_CAUSE
from gamecore.house.quoted_names import QuotedNames
from gamecore.house.script import ONLY_READ, RuleSource, locals_of, moments_of, parameters_of
from gamecore.house.table import Quoted, Within

CONTEXT = "__context"
DISPATCH = "__dispatch"
MEMBER_PREFIX = "__table_"
GUARDED_BUILTINS = ("any", "all")  # Numba lacks them for lists


def checked_arguments(script: RuleSource) -> list[tuple[str, str]]:
    """List each method's arguments. A fault's cause, less FIRST_OWN_CAUSE, is a place in this list."""
    return [(name, argument) for name, member in script.members.items() for argument in member.kinds]


def rewritten(script: RuleSource, values: Mapping[str, Any], names: QuotedNames) -> ast.Module:
    """Give the file's functions, and one more that calls the right one for a moment."""
    rewriter = _Rewriter(script, values, names)
    functions = [rewriter.rewrite(copy.deepcopy(function)) for function in script.functions.values()]
    return ast.fix_missing_locations(ast.Module([*functions, _dispatcher(script)], []))


def numbers_among(values: Mapping[str, Any]) -> dict[str, Any]:
    """Give the constants that the rules record holds, in its order."""
    return {name: value for name, value in values.items() if isinstance(value, int | float)}


def _dispatcher(script: RuleSource) -> ast.stmt:
    dispatcher = _placed(ast.parse(f"def {DISPATCH}({CONTEXT}): __call = {CONTEXT}.call").body[0], None)
    for number, moment in enumerate(moments_of(script.table), 1):
        if function := script.functions.get(moment):
            given = (f"__call.arguments[{place}]" for place in range(len(parameters_of(function)) - 1))
            call = f"{moment}({', '.join([CONTEXT, '0', *given])})"  # the rule's own `table` is only a name
            kept = f"__keep(__call, {call})" if moment in ONLY_READ else call
            dispatcher.body.append(_placed(ast.parse(f"if __call.moment == {number}: {kept}").body[0], function))
    return dispatcher


def _placed(tree: Any, where: ast.AST | None) -> Any:
    """Give new nodes the line of the user's code that they stand for, so that the compiler's errors name it."""
    for node in ast.walk(tree):
        node.lineno = node.end_lineno = getattr(where, "lineno", 1)  # type: ignore[attr-defined]
        node.col_offset = node.end_col_offset = 0  # type: ignore[attr-defined]
    return tree


def _expression(code: str, where: ast.AST) -> Any:
    return _placed(ast.parse(code, mode="eval").body, where)


def _call(function: str, arguments: Sequence[ast.expr], where: ast.AST) -> ast.Call:
    call: ast.Call = _expression(f"{function}({CONTEXT})", where)
    call.args += arguments
    return call


class _Rewriter(ast.NodeTransformer):
    def __init__(self, script: RuleSource, values: Mapping[str, Any], names: QuotedNames) -> None:
        self.script, self.values, self.names = script, values, names
        self.numbers = list(numbers_among(values))
        self.locals: set[str] = set()
        self.nouns: dict[str, str] = {}  # of the arguments of the moment in hand
        self.returned: str | None = None  # the noun that it gives
        self.wanted: str | None = None  # the noun that the expression in hand should be

    def rewrite(self, function: ast.FunctionDef) -> ast.FunctionDef:
        self.locals, self.nouns = locals_of(function), self.script.nouns_of_arguments(function)
        self.returned = "seat" if function.name == "winner" else None
        arguments = [ast.arg(name) for name in (CONTEXT, *parameters_of(function))]
        function.args, function.returns = ast.arguments([], arguments, None, [], [], None, []), None
        function.body = [one for statement in function.body for one in self.visit(statement)]
        return function

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.stmt):
            return super().visit(node)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):  # a docstring, or `...`
            return [ast.copy_location(ast.Pass(), node)]
        if isinstance(node, ast.AnnAssign):
            node = ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node)
        if isinstance(node, ast.Return):
            node.value = node.value and self._visit_as(self.returned, node.value)
        else:
            self.generic_visit(node)
        note_line = _placed(ast.parse(f"__at({CONTEXT}, {node.lineno})").body[0], node)
        if isinstance(node, ast.While):  # its condition comes next
            node.body.append(note_line)
        if isinstance(node, ast.For | ast.While):
            is_counted = isinstance(node, ast.For) and ast.unparse(node.iter).startswith("__range(")
            check = f"if __spend({CONTEXT}, {0 if is_counted else 1}, {node.lineno}): break"
            node.body.insert(0, _placed(ast.parse(check).body[0], node))
        return [note_line, node]

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if isinstance(node.value, str):
            try:
                return ast.copy_location(ast.Constant(self.names.number(node.value, self.wanted)), node)
            except InputError as error:
                raise self.script.fault(node, error) from None
        if not (node.value is None or (isinstance(node.value, int | float) and abs(node.value) < 2**63)):
            raise self.script.fault(node, f"{ast.unparse(node)[:40]} cannot be compiled")
        return node

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id in self.locals:
            return node
        if node.id in self.numbers:
            kind, place = type(self.values[node.id]).__name__, self.numbers.index(node.id)
            return _expression(f"__{kind}({CONTEXT}.rules.house_constants[{place}])", node)
        value = self.values.get(node.id, self.script.imported.get(node.id))
        if node.id in self.script.imported and node.id in self.names and self.names.number(node.id) == value:
            value = node.id  # so that it is checked like the name in quotes
        return self._literal(value, node) if isinstance(value, int | float | str | tuple) else node

    def _literal(self, value: Any, where: ast.AST) -> Any:
        return self.visit(_expression(repr(value), where))

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        value = self.script.attribute_of_module(node)
        if isinstance(value, int | str | tuple):
            return self._literal(value, node)
        if value is None and node.attr in self.script.members:
            return _call(MEMBER_PREFIX + node.attr, [], node)
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> Any:
        sides = [node.left, *node.comparators]
        noun = next((self.nouns[one.id] for one in sides if isinstance(one, ast.Name) and one.id in self.nouns), None)
        node.left, *node.comparators = (self._visit_as(noun, side) for side in sides)
        return node

    def _visit_as(self, noun: str | None, node: ast.expr) -> Any:
        """Visit an expression. If it is a name, or a tuple or list of names, each must be one for the noun."""
        if isinstance(node, ast.Tuple | ast.List):
            node.elts = [self._visit_as(noun, item) for item in node.elts]
            return node
        self.wanted = noun if isinstance(node, ast.Constant | ast.Name) else None
        visited = self.visit(node)
        self.wanted = None
        return visited

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> Any:
        return self.generic_visit(ast.copy_location(ast.ListComp(node.elt, node.generators), node))

    def visit_BinOp(self, node: ast.BinOp) -> ast.BinOp:
        self.generic_visit(node)
        if isinstance(node.op, ast.Mult) and isinstance(node.left, ast.List):
            node.right = _call("__length", [node.right, ast.Constant(node.lineno)], node)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if isinstance(node.func, ast.Attribute) and node.func.attr in self.script.members:
            name = node.func.attr
            given = self.script.arguments_of(node, name)
            return _call(MEMBER_PREFIX + name, [self._checked(name, key, given[key], node) for key in given], node)
        self.generic_visit(node)
        name = node.func.id if isinstance(node.func, ast.Name) and node.func.id not in self.locals else ""
        if name in self.script.functions:
            wanted = parameters_of(self.script.functions[name])
            if len(node.args) + len(node.keywords) != len(wanted):
                raise self.script.fault(node, f"write {name}({', '.join(wanted)})")
            node.args.insert(0, _expression(CONTEXT, node))
        elif name == "range" and 1 <= len(node.args) <= 3:
            start, step = (
                [ast.Constant(0)] if len(node.args) == 1 else [],
                [ast.Constant(1)] if len(node.args) < 3 else [],
            )
            return _call("__range", [*start, *node.args, *step, ast.Constant(node.lineno)], node)
        elif name in GUARDED_BUILTINS:
            node.func = _expression(f"__{name}", node)
        return node

    def _checked(self, method: str, argument: str, node: ast.expr, call: ast.Call) -> Any:
        kind = self.script.members[method].kinds[argument]
        if isinstance(kind, Quoted):
            return ast.Constant(self.script.listed[kind.listed_in].index(self.script.text_of(node)))
        placed = ast.copy_location(node, node if hasattr(node, "lineno") else call)
        value = self._visit_as(kind.noun if isinstance(kind, Within) else None, placed)
        if not isinstance(kind, Within):
            return ast.Call(_expression("__bool", call), [value], [])
        end = f"{CONTEXT}.rules.{kind.end} + {kind.beyond}" if isinstance(kind.end, str) else kind.end
        cause = FIRST_OWN_CAUSE + checked_arguments(self.script).index((method, argument))
        limits = _expression(f"({kind.first}, {end}, {cause}, {node.lineno})", call).elts
        return _call("__within", [value, *limits], call)
