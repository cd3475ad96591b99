import itertools
import random
from collections import Counter

from kreeda.lab.analysis.patterns import commonest_run


def subsequences(turn):
    return {run for size in range(1, len(turn) + 1) for run in itertools.combinations(turn, size)}


def test_the_commonest_run_accounts_for_as_many_deeds_as_any_other():
    generator = random.Random(0)
    for _ in range(30):
        turns = [tuple(generator.choices("abc", k=generator.randint(1, 7))) for _ in range(12)]
        shown = Counter(run for turn in turns for run in subsequences(turn))
        found = commonest_run(Counter(turns), fewest=2)
        recurring = [len(run) * times for run, times in shown.items() if times >= 2 and len(run) > 1]
        assert len(found) * shown[found] == max(recurring)


def test_a_single_deed_is_a_pattern_only_if_no_longer_run_recurs():
    endings = Counter({("throw", "throne"): 4, ("throw", "death"): 3, ("throw", "forfeit"): 3})
    assert commonest_run(endings, fewest=2) == ("throw", "throne")
    assert commonest_run(endings, fewest=5) == ("throw",)


def test_a_run_that_too_few_turns_show_is_no_pattern():
    assert commonest_run(Counter({("a",): 1, ("b", "c"): 1}), fewest=2) == ()
