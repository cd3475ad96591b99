"""Turning a checked house rule into functions that Numba can compile, and that cannot go wrong unseen.

Each function gets the call's `Context` as a hidden first argument. `table.hand(a, b)` becomes a call
of that method's function, with each argument checked. Loops are counted. Names in quotes become
numbers, and the files' numbers are read from the rules record, so that varying one needs no compile.
"""

import ast
import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gamecore.errors import InputError
from gamecore.house.calls import FIRST_OWN_CAUSE
from gamecore.house.dispatch import dispatcher, renamed
from gamecore.house.expressions import (
    CONTEXT,
    LARGEST_LITERAL,
    ExactArithmetic,
    call_of,
    expression,
    is_counted,
    placed,
)
from gamecore.house.joined import JoinedSources
from gamecore.house.members import moments_of
from gamecore.house.quoted_names import QuotedNames
from gamecore.house.script import RuleSource, locals_of, parameters_of
from gamecore.house.table import EVERY, Among, Quoted, Within

MEMBER_PREFIX = "__table_"
GUARDED_BUILTINS = ("any", "all")  # Numba lacks them for lists
WIDENED = {int: "__whole", bool: "__bool"}  # a state's fields are narrow, and some have no sign

Values = Sequence[Mapping[str, Any]]  # the constants of each file


def checked_arguments(sources: JoinedSources) -> list[tuple[str, str]]:
    """List each method's arguments. A fault's cause, less FIRST_OWN_CAUSE, is a place in this list."""
    return [(name, argument) for name, member in sources.members.items() for argument in member.kinds]


def rewritten(sources: JoinedSources, values: Values, names: QuotedNames) -> ast.Module:
    """Give the files' functions, and one more that calls the right ones for a moment."""
    functions = [one for script in sources.scripts for one in _Rewriter(sources, script, values, names).functions()]
    return ast.fix_missing_locations(ast.Module([*functions, dispatcher(sources)], []))


def numbers_among(values: Values) -> dict[tuple[int, str], Any]:
    """Give the constants that the rules record holds, in its order, by file and name."""
    found = (((place, name), value) for place, of_file in enumerate(values) for name, value in of_file.items())
    return {key: value for key, value in found if isinstance(value, int | float)}


class _Rewriter(ExactArithmetic):
    def __init__(self, sources: JoinedSources, script: RuleSource, values: Values, names: QuotedNames) -> None:
        self.place = sources.scripts.index(script)
        super().__init__(script.fault, sources.lines_before[self.place])
        self.sources, self.script, self.values, self.names = sources, script, values[self.place], names
        self.numbers = list(numbers_among(values))
        self.locals: set[str] = set()
        self.nouns: dict[str, str] = {}  # of the arguments of the moment in hand
        self.returned: str | None = None  # the noun that it gives
        self.giving = ""  # how it hands over its result, with {} for that
        self.searches: list[ast.FunctionDef] = []  # one for each `any` or `all` of a generator
        self.wanted: str | None = None  # the noun that the expression in hand should be

    def functions(self) -> Iterator[ast.FunctionDef]:
        script = self.script
        for name in script.helpers:
            yield self._rewrite(script.functions[name], None)
        for name in script.moments:
            yield self._rewrite(script.functions[name], self._giving_for(name))
        for new in script.actions:
            yield self._rewrite(script.functions[new.function], "")
            if new.condition:
                yield self._rewrite(new.condition, f"__give_truth({CONTEXT}, __bool({{}}))")
        yield from self.searches

    def _giving_for(self, name: str) -> str:
        moment = moments_of(self.script.table)[name]
        if moment.amounts is not None:
            return f"__give_amount({CONTEXT}, {{}}, {moment.amounts.start}, {moment.amounts.stop})"
        guard = "leave" if moment.effect else {"forbids": "truth", "winner": "seats"}.get(name)
        return f"__give_{guard}({CONTEXT}, {{}})" if guard else ""

    def _rewrite(self, written: ast.FunctionDef, giving: str | None) -> ast.FunctionDef:
        function = copy.deepcopy(written)
        self.locals, self.nouns = locals_of(function), self.script.nouns_of_arguments(written)
        self.returned, self.giving = "seat" if function.name == "winner" else None, giving or ""
        arguments = [ast.arg(name) for name in (CONTEXT, *parameters_of(function))]
        function.name, function.decorator_list = (
            renamed(self.sources, self.script, function.name, giving is not None),
            [],
        )
        function.args, function.returns = ast.arguments([], arguments, None, [], [], None, []), None
        function.body = [one for statement in function.body for one in self.visit(statement)]
        return ast.increment_lineno(ast.fix_missing_locations(function), self.sources.lines_before[self.place])

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.stmt):
            return super().visit(node)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):  # a docstring, or `...`
            return [ast.copy_location(ast.Pass(), node)]
        if isinstance(node, ast.AnnAssign):
            node = ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node)
        note_line = placed(ast.parse(f"__at({CONTEXT}, {self.line_of(node)})").body[0], node)
        if isinstance(node, ast.Return):
            return [note_line, *self._returning(node.value, node)]
        self.generic_visit(node)
        if isinstance(node, ast.Assign):
            return [note_line, *self.exact_assignment(node)]
        if isinstance(node, ast.AugAssign):
            return [note_line, *self.exact_update(node)]
        if isinstance(node, ast.While):  # its condition comes next
            node.body.append(copy.deepcopy(note_line))
        if isinstance(node, ast.For | ast.While):
            passes = 0 if isinstance(node, ast.For) and is_counted(node.iter) else 1
            check = f"if __spend({CONTEXT}, {passes}, {self.line_of(node)}): break"
            node.body.insert(0, placed(ast.parse(check).body[0], node))
        return [note_line, node]

    def _returning(self, value: ast.expr | None, where: ast.stmt) -> list[ast.stmt]:
        """An entry's results need not be of one type, so each is handed over where it arises."""
        if not (self.giving and value):
            return [ast.copy_location(ast.Return(value and self._visit_as(self.returned, value)), where)]
        if isinstance(value, ast.IfExp):
            branches = self._returning(value.body, where), self._returning(value.orelse, where)
            return [ast.copy_location(ast.If(self.visit(value.test), *branches), where)]
        giving = self.giving.format(ast.unparse(self._visit_as(self.returned, value)))
        return placed(ast.parse(f"def _(): {giving}; return"), where).body[0].body

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if isinstance(node.value, str):
            try:
                return ast.copy_location(ast.Constant(self.names.number(node.value, self.wanted)), node)
            except InputError as error:
                raise self.fault(node, error) from None
        is_small = isinstance(node.value, int) and abs(node.value) <= LARGEST_LITERAL
        if not (node.value is None or is_small or isinstance(node.value, float)):
            raise self.fault(node, f"{ast.unparse(node)[:40]} cannot be compiled")
        return node

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id in self.locals:
            return node
        if (self.place, node.id) in self.numbers:
            kind, place = type(self.values[node.id]).__name__, self.numbers.index((self.place, node.id))
            return expression(f"__{kind}({CONTEXT}.rules.house_constants[{place}])", node)
        value = self.values.get(node.id, self.script.imported.get(node.id))
        if node.id in self.script.imported and node.id in self.names and self.names.number(node.id) == value:
            value = node.id  # so that it is checked like the name in quotes
        return self._imported(value, node)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        value = self.script.attribute_of_module(node)
        if value is not None:
            return self._imported(value, node)
        return self._member(node.attr, [], node) if node.attr in self.script.members else self.generic_visit(node)

    def _imported(self, value: Any, node: ast.expr) -> Any:
        if isinstance(value, Within):
            raise self.fault(node, f"{ast.unparse(node)} is only for an action's options: count with range(...)")
        if isinstance(value, int | float | str | tuple):
            return self.visit(expression(ast.unparse(ast.Constant(value)), node))  # type: ignore[arg-type]
        return expression(f"__math.{value.__name__}", node) if _is_of_math(value) else node

    def visit_Compare(self, node: ast.Compare) -> Any:
        sides = [node.left, *node.comparators]
        noun = next((self.nouns[one.id] for one in sides if isinstance(one, ast.Name) and one.id in self.nouns), None)
        node.left, *node.comparators = (self._visit_as(noun, side) for side in sides)
        return self.with_exact_membership(node)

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

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if isinstance(node.func, ast.Attribute) and node.func.attr in self.script.members:
            name = node.func.attr
            given = self.script.arguments_of(node, name)
            return self._member(name, [self._argument(name, key, given[key], node) for key in given], node)
        match node:
            case ast.Call(ast.Name("any" | "all" as word), [ast.GeneratorExp() as generator], []):
                if word not in self.locals and word not in self.script.functions:
                    return self._search(generator, stops_at=word == "any")
        self.generic_visit(node)
        name = ast.unparse(node.func)
        if name in self.locals:
            return node
        if name in self.script.functions:
            wanted = parameters_of(self.script.functions[name])
            if len(node.args) + len(node.keywords) != len(wanted):
                raise self.fault(node, f"write {name}({', '.join(wanted)})")
            node.func = expression(renamed(self.sources, self.script, name), node)
            node.args.insert(0, expression(CONTEXT, node))
        elif name == "range" and 1 <= len(node.args) <= 3:
            start, step = [0] * (len(node.args) == 1), [1] * (len(node.args) < 3)
            return call_of("__range", [*start, *node.args, *step, self.line_of(node)], node)
        elif name in GUARDED_BUILTINS:
            node.func = expression(f"__{name}", node)
        elif isinstance(node.func, ast.Attribute):
            return self.exact_call(name[2:] if name.startswith("__math.") else f".{node.func.attr}", node)
        else:
            return self.exact_call(name, node)
        return node

    def _search(self, generator: ast.GeneratorExp, stops_at: bool) -> ast.expr:
        """Python stops at the first item that decides, which a list of them all would not: this calls such a loop."""
        free = sorted(self.locals & (_free_in(generator) | _free_in(generator.generators[0].iter)))
        test = generator.elt if stops_at else ast.UnaryOp(ast.Not(), generator.elt)
        loop: ast.stmt = ast.If(test, [ast.Return(ast.Constant(stops_at))], [])
        for clause in reversed(generator.generators):
            for condition in reversed(clause.ifs):
                loop = ast.If(condition, [loop], [])
            loop = ast.For(clause.target, clause.iter, [loop], [])
        name = f"__search{self.place}_{next(self.temporaries)}"
        head = f"def {name}({', '.join([CONTEXT, *free])}): return {not stops_at}"
        function = placed(ast.parse(head).body[0], generator)
        statements = placed(loop, generator), *function.body
        outer, self.giving, self.returned = (self.giving, self.returned), "", None
        function.body = [one for statement in statements for one in self.visit(statement)]
        self.giving, self.returned = outer
        ast.fix_missing_locations(function)
        self.searches.append(ast.increment_lineno(function, self.sources.lines_before[self.place]))
        return call_of(name, [expression(one, generator) for one in free], generator)

    def _member(self, name: str, arguments: Sequence[ast.expr], where: ast.AST) -> ast.expr:
        member, call = self.script.members[name], call_of(MEMBER_PREFIX + name, arguments, where)
        if member.returns in WIDENED:
            call = call_of(WIDENED[member.returns], [call], where, with_context=False)
        return call_of("__follow_deed", [call], where) if member.is_deed else call

    def _argument(self, method: str, argument: str, node: ast.expr, call: ast.Call) -> Any:
        kind = self.script.members[method].kinds[argument]
        if isinstance(kind, Quoted):
            return ast.Constant(self.sources.listed[kind.listed_in].index((self.script, self.script.text_of(node))))
        if isinstance(kind, Among) and isinstance(node, ast.Constant) and node.value is None:
            return ast.Constant(EVERY)
        each = kind.each if isinstance(kind, Among) else kind
        node = ast.copy_location(node, node if hasattr(node, "lineno") else call)
        value = self._visit_as(each and each.noun, node)
        if each is None:
            return call_of("__bool", [value], call, with_context=False)
        end = f"{CONTEXT}.rules.{each.end} + {each.beyond}" if isinstance(each.end, str) else each.end
        cause = FIRST_OWN_CAUSE + checked_arguments(self.sources).index((method, argument))
        limits = expression(f"({each.first}, {end}, {cause}, {self.line_of(node)})", call).elts
        return call_of("__set_within" if isinstance(kind, Among) else "__within", [value, *limits], call)


def _free_in(node: ast.AST) -> set[str]:
    names = [one for one in ast.walk(node) if isinstance(one, ast.Name)]
    return {one.id for one in names} - {one.id for one in names if isinstance(one.ctx, ast.Store)}


def _is_of_math(value: Any) -> bool:
    return getattr(math, getattr(value, "__name__", ""), math) is value is not math
