"""House rules: a designer's own Python functions, which a game's compiled rules call at fixed moments.

To give a game house rules:

1. Add `**calls.state_fields(SEATS)` to its state record, which also needs `turn` and `skip`, and
   `**calls.RULES_FIELDS` to its rules record, which also needs `max_rounds`. Add
   `house_rules: HouseRulesOption = None` to its options.
2. Subclass `HouseTable` in a module of its own, with the game's `own_moments` and a method for each thing that a
   rule may read or do. Each argument's annotation gives its range. Name the class as `house_table` in the `Game`.
   If its `peeking` names the members that depend on hidden cards, views are quicker under rules that use none.
3. At each moment, call `calls.begin_call`, and then `calls.run` until it returns `DONE`. In between it returns the
   seat that is asked, or `DICE`; pass the answer to `calls.give_answer`. Then call `calls.end_call` and play on.
4. Pass the legal actions through `calls.keep_allowed`. Call `calls.count_step` before each step and
   `calls.declared_winner` after it.
5. For a moment before an effect, declare a `Moment` with its `effect`, and any `amounts`. Begin it with
   `calls.begin_call_before`, and go on with `state.verdict`.
6. For choices and new actions, use `gamecore.house.choices`. `legal_answers`, `card_weights` and `take_answer` serve
   a call that waits, and `allow_new_actions` and `begin_new_action` a seat's turn. Their names are added to the game's.
7. Stop a game as `CAPPED` once `calls.is_endless`. If `state.winners` is not 0, it is the set of seats that share
   the win.

The modules `rules.house_calls` and `house` of either built-in game show all of it.
"""

from gamecore.house.entry_points import HouseRuleError
from gamecore.house.option import HouseRulesOption, refuse_code
from gamecore.house.rules import HouseRules
from gamecore.house.table import HouseTable

__all__ = ["HouseRuleError", "HouseRules", "HouseRulesOption", "HouseTable", "refuse_code"]
