"""Rewriting a house rule's operators, built-in functions and list updates as the checks of `arithmetic`."""

import ast
import itertools
from collections.abc import Callable, Sequence
from typing import Any

from gamecore.errors import InputError

CONTEXT = "__context"
LARGEST_LITERAL = 2**62  # as a stand-in for infinity: it can be compared, and any sum with it fits a machine word
OWN_GUARDS = {ast.Mult: "__product", ast.Pow: "__power", ast.LShift: "__shifted_left", ast.RShift: "__shifted_right"}
TO_WHOLE = ("int", "round", "math.floor", "math.ceil", "math.trunc")
OF_REALS = (
    "sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "fabs", "copysign", "hypot", "degrees", "radians", "sin",
    "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh",
)  # fmt: skip
MATH_NAMES = (*OF_REALS, "floor", "ceil", "trunc", "pow", "gcd", "isinf", "isnan", "isfinite", "pi", "e", "tau", "inf")


def placed(tree: Any, where: ast.AST | None) -> Any:
    """Give new nodes the line of the user's code that they stand for, so that the compiler's errors name it."""
    for node in ast.walk(tree):
        node.lineno = node.end_lineno = getattr(where, "lineno", 1)  # type: ignore[attr-defined]
        node.col_offset = node.end_col_offset = 0  # type: ignore[attr-defined]
    return tree


def expression(code: str, where: ast.AST) -> Any:
    return placed(ast.parse(code, mode="eval").body, where)


def call_of(function: str, arguments: Sequence[ast.expr | int], where: ast.AST, with_context: bool = True) -> ast.Call:
    call: ast.Call = expression(f"{function}({CONTEXT * with_context})", where)
    call.args += [expression(str(one), where) if isinstance(one, int) else one for one in arguments]
    return call


class ExactArithmetic(ast.NodeTransformer):
    """Visits each node after its parts. A subclass says which function a call is of."""

    def __init__(self, fault: Callable[[ast.AST, object], InputError], lines_before: int) -> None:
        self.fault, self._lines_before = fault, lines_before
        self.temporaries = itertools.count()

    def line_of(self, node: Any) -> int:
        """Count through all the files."""
        return int(self._lines_before + node.lineno)

    def guarded(self, guard: str, node: ast.AST, *arguments: ast.expr | int) -> ast.Call:
        return call_of(guard, [self.line_of(node), *arguments], node)

    def checked(self, node: ast.expr) -> ast.Call:
        return self.guarded("__checked", node, node, 0)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        match node:
            case ast.BinOp(ast.Constant(int(base)), ast.Pow(), ast.Constant(int(exponent))):
                if exponent < 64 and base**exponent <= LARGEST_LITERAL:
                    return expression(str(base**exponent), node)
        is_fraction = isinstance(node.op, ast.Pow) and isinstance(getattr(node.right, "op", None), ast.USub)
        self.generic_visit(node)
        if is_fraction:
            node.left = _as_real(node.left)
        if guard := OWN_GUARDS.get(type(node.op)):
            return self.guarded(guard, node, node.left, node.right)
        return self.checked(node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Invert):  # of a truth, compiled code would give the other
            node.operand = call_of("__whole", [node.operand], node, with_context=False)
        return node

    def with_exact_membership(self, node: ast.Compare) -> ast.expr:
        for operator, right in zip(node.ops, node.comparators, strict=True):
            if isinstance(operator, ast.Is | ast.IsNot) and ast.unparse(right) not in ("None", "True", "False"):
                raise self.fault(node, "`is` compares only with None, True or False here: write ==")
            if isinstance(operator, ast.In | ast.NotIn):
                if node.ops[1:]:
                    raise self.fault(node, "`in` cannot be chained with another comparison")
                copies = call_of("__count", [right, node.left], node, with_context=False)
                test = ast.NotEq() if isinstance(operator, ast.In) else ast.Eq()
                return ast.copy_location(ast.Compare(copies, [test], [ast.Constant(0)]), node)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.slice, ast.Slice) and not isinstance(node.ctx, ast.Load):
            ends = [end or ast.Constant(None) for end in (node.slice.lower, node.slice.upper)]
            node.slice = call_of("__slice", [*ends, *filter(None, [node.slice.step])], node, with_context=False)
        return self.checked(node) if isinstance(node.slice, ast.Slice) else node

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        self.generic_visit(node)
        if not is_counted(node.iter):
            node.ifs.insert(0, self.guarded("__may_pass", node.iter))
        return node

    def exact_call(self, name: str, node: ast.Call) -> ast.expr:
        """`name` is that of a built-in function, such as "sum", "math.sqrt" or ".count"."""
        arguments = [*node.args, *(word.value for word in node.keywords)]
        if name in (".count", ".index") and isinstance(node.func, ast.Attribute):
            return call_of(f"__{name[1:]}", [node.func.value, *arguments], node, with_context=False)
        if name == "sum" and 1 <= len(arguments) <= 2:
            return self.guarded("__total", node, arguments[0], arguments[1] if arguments[1:] else 0)
        if name == "round" and len(arguments) == 2:
            return self.guarded("__rounded_to", node, *arguments)
        if name == "math.pow" and len(arguments) == 2:
            return self.guarded("__power", node, _as_real(arguments[0]), arguments[1])
        if name in TO_WHOLE:
            node.args = [self.checked(one if name == "int" else _as_real(one)) for one in node.args]
        elif name.removeprefix("math.") in OF_REALS:
            node.args = [_as_real(one) for one in node.args]
        return self.checked(node) if name in ("list", "sorted") or name.removeprefix("math.") in OF_REALS else node

    def exact_assignment(self, node: ast.Assign) -> list[ast.stmt]:
        """Where an item of a list is set, the values are first put into variables."""
        if not any(isinstance(part, ast.Subscript) for target in node.targets for part in ast.walk(target)):
            return [node]
        stores: list[ast.stmt] = []

        def unpacked(target: ast.expr) -> ast.expr:
            if isinstance(target, ast.Tuple | ast.List):
                return ast.Tuple([unpacked(one) for one in target.elts], ast.Store())
            name = self._temporary()
            stores.append(self._assignment(target, expression(name, node), node))
            return ast.Name(name, ast.Store())

        node.targets = [unpacked(target) for target in node.targets]
        return [node, *stores]

    def exact_update(self, node: ast.AugAssign) -> list[ast.stmt]:
        """An item of a list is updated in a variable, and then stored."""
        before: list[ast.stmt] = []
        after: list[ast.stmt] = []
        if isinstance(target := node.target, ast.Subscript):
            items, place, name = (self._temporary() for _ in range(3))
            item = expression(f"{items}[{place}]", node)
            for variable, value in ((items, target.value), (place, target.slice), (name, item)):
                before.append(self._assignment(ast.Name(variable, ast.Store()), value, node))
            after.append(self._assignment(expression(f"{items}[{place}]", node), expression(name, node), node))
            node.target = ast.Name(name, ast.Store())
        variable = expression(ast.unparse(node.target), node)
        if guard := OWN_GUARDS.get(type(node.op)):
            value = self.guarded("__scaled" if isinstance(node.op, ast.Mult) else guard, node, variable, node.value)
            return [*before, self._assignment(node.target, value, node), *after]
        operand = self._temporary()
        before.append(self._assignment(ast.Name(operand, ast.Store()), node.value, node))
        node.value = expression(operand, node)
        check = self.guarded("__updated", node, variable, expression(operand, node))
        return [*before, node, ast.copy_location(ast.Expr(check), node), *after]

    def _assignment(self, target: ast.expr, value: ast.expr, where: ast.AST) -> ast.stmt:
        if isinstance(target, ast.Subscript):
            guard = "__store_slice" if ast.unparse(target.slice).startswith("__slice(") else "__store"
            stored = self.guarded(guard, where, target.value, target.slice, value)
            return ast.copy_location(ast.Expr(stored), where)
        return ast.copy_location(ast.Assign([target], value), where)

    def _temporary(self) -> str:
        return f"__item{next(self.temporaries)}"


def is_counted(iterable: ast.expr) -> bool:
    return ast.unparse(iterable).startswith("__range(")


def _as_real(node: ast.expr) -> ast.expr:
    return ast.copy_location(ast.BinOp(node, ast.Add(), ast.Constant(0.0)), node)
