"""A rule computes what Python would, or fails: compiled, and in the plain Python that narrates it."""

import math
import os
import random

import pytest

from gamecore import InputError
from gamecore.registry import make_game

SEED, EXPRESSIONS, INPUTS = int(os.environ.get("KREEDA_SEED", "0")), 24, 8
WHOLES, REALS = (-70, -3, -1, 0, 1, 2, 3, 7, 64, 10**9), (-2.5, -0.1, 0.0, 0.5, 1.0, 2.675, 1e9)
WHOLE_FORMS = (
    *(f"({{w}} {operator} {{w}})" for operator in ("+", "-", "*", "//", "%", "**", "<<", ">>", "&", "|", "^")),
    "(-{w})", "(~{w})", "abs({w})", "int({r})", "round({r})", "math.floor({r})", "({r} < {w})", "(not {w})",
    "sum([{w}, {w}])", "({r} in [{w}, 0])", "[{w}, 1].count({r})", "({w}, {w})[{w} % 4 - 2]", "divmod({w}, {w})[1]",
    "(table.counter(0, 'low') - table.counter(1, 'low'))", "len([0] * {w})",
)  # fmt: skip
REAL_FORMS = (
    *(f"({{r}} {operator} {{w}})" for operator in ("+", "*", "//", "%", "**")),
    "({w} / {w})", "({w} ** {r})", "(2 ** -{w})", "min({r}, {w})", "({w} if {w} else {r})", "math.sqrt({w})",
    "round({r}, 2)", "({w} or {r})",
)  # fmt: skip
SMALL_PRINT = ["a ** -1", "min(8, 2 ** (a + 63))", "int(16 * 2 ** -a)", "~(a > b)", "(a > b) + (a > 0)", "-(a > b)"]
SMALL_PRINT += ["round(x, 2) + round(a / 4, 1) + round(25 * b, -1)", "any(1 // (a - n) >= 0 for n in (a - 1, a))"]
RULE = """import math

INPUTS = {inputs}
REALS = {reals}

def turn_begins(table, seat):
    number, row = divmod(table.round - 1, len(INPUTS))
    (a, b), x = INPUTS[row], REALS[row]
    table.set_counter(0, "low", 1)
    table.set_counter(1, "low", 3)
{cases}"""
CASE = """    if number == {number}:
        table.set_table_counter("same", 1 + (({expression}) == {expected}[row]))
"""


class Counters:
    def counter(self, seat, name):
        return 1 + 2 * seat


def expression(rng, depth, is_real):
    if depth == 0:
        return rng.choice(("x", "0.5") if is_real else ("a", "b", "a", "b", "3", "(a > b)"))
    text = rng.choice(REAL_FORMS if is_real else WHOLE_FORMS)
    for mark in ("{w}", "{r}"):
        while mark in text:
            text = text.replace(mark, expression(rng, rng.randrange(depth), mark == "{r}"), 1)
    return text


def by_python(text, a, b, x):
    """Give None where Python fails, or gives no number that a rule can hold."""
    if max(abs(a), abs(b)) > 1000 and any(growth in text for growth in ("**", "<<", "[0] *")):
        return None
    try:
        value = eval(text, {"math": math, "table": Counters(), "a": a, "b": b, "x": x})
    except (ArithmeticError, ValueError, TypeError, MemoryError):
        return None
    return None if isinstance(value, complex) or not abs(value) < 2**53 else value


def verdict_in(game, round_number):
    position = {"round": round_number, "seats": [{}, {}]}
    try:
        compiled = game.load_position(position | {"round": round_number - 1, "turn": 1, "progress": {"phase": "throw"}})
        plain = game.narrate(compiled, 0)[-1].state
    except InputError:
        plain = None
    try:
        game.apply(compiled, 0)
    except InputError:
        assert plain is None
        return None
    assert plain.tobytes() == compiled.tobytes()
    return compiled["table_counters"][0, 0] == 2


def test_generated_expressions_give_pythons_value_or_fail(tmp_path):
    rng = random.Random(SEED)
    inputs = [(rng.choice(WHOLES), rng.choice(WHOLES), rng.choice(REALS)) for _ in range(INPUTS - 1)] + [(1, 2, 0.5)]
    texts = ["0", *SMALL_PRINT, *(expression(rng, 2, rng.random() < 0.4) for _ in range(EXPRESSIONS))]
    expected = [[by_python(text, *row) for row in inputs] for text in texts]
    cases = [
        CASE.format(
            number=number, expression=text, expected=tuple(math.pi if one is None else float(one) for one in row)
        )
        for number, (text, row) in enumerate(zip(texts, expected, strict=True))
    ]
    rule = RULE.format(inputs=[row[:2] for row in inputs], reals=[row[2] for row in inputs], cases="".join(cases))
    (tmp_path / "sums.py").write_text(rule)
    game, computed = make_game("ranbhoomi", "easy", players=2, house_rules=tmp_path / "sums.py"), 0
    for number, text in list(enumerate(texts))[1:]:
        for place, row in enumerate(inputs):
            verdict, is_huge = verdict_in(game, 1 + number * INPUTS + place), max(map(abs, row[:2])) > 1000
            if expected[number][place] is not None:
                assert verdict in (True, None), (text, row)
            elif not is_huge:
                assert verdict is None, (text, row)
            computed += bool(verdict)
    assert computed > 0.8 * sum(one is not None for row in expected[1:] for one in row)


LISTS = """CASE = 0

def turn_ends(table, seat):
    items = [seat, 1]
    if CASE == 1:
        while len(items) > 0:
            items = items + items
    if CASE == 2:
        times = 10**9
        items = times * items
    if CASE == 3:
        for _ in range(60):
            items += items
    if CASE == 4:
        items = items * 20_000
        table.move_by(seat, len([one for one in items for other in items]))
    if CASE == 5:
        items[0] += 0.5
    if CASE == 6:
        table.move_by(seat, min(8, 2 ** (table.round + 63)))
    if CASE == 7:
        items += [0.5]
    same = items
    same *= 2
    same[:2] = [7]
    items += [all(table.move_by(seat, n) < 0 for n in (2, 30)) + len(items)]
    items[0], items[1] = items[3], int(16 * 2**-table.round)
    table.move_by(seat, items[0] + items[1])
"""


@pytest.mark.parametrize(
    ("case", "cause"),
    [(1, "line 7: this list grows"), (2, "line 10: this list grows"), (3, "line 13: this list grows"),
     (4, "line 16: this loop"), (5, "line 18: this list cannot hold"), (6, "line 20: this gives no number"),
     (7, "line 22: this list cannot hold")],
)  # fmt: skip
def test_a_list_or_a_number_that_outgrows_its_room_fails_at_once(tmp_path, case, cause):
    (tmp_path / "lists.py").write_text(LISTS)

    def block_after_a_one(case):
        game = make_game("ranbhoomi", "easy", players=2, house_rules=tmp_path / "lists.py", case=case)
        state = game.load_position({"seats": [{}, {}], "progress": {"phase": "throw"}})
        game.apply(state, 0)
        return state["block"][0, 0]

    assert block_after_a_one(0) == 1 + 2 + 3 + 8
    with pytest.raises(InputError, match=cause):
        block_after_a_one(case)
