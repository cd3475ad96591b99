"""Words that the reports of matches, comparisons and tournaments share."""

from collections.abc import Mapping, Sequence
from typing import Any

from gamecore.reading.rule_files import resolve_options
from gamecore.reading.values import describe_changes
from gamecore.registry import game_class


def rules_played(game: str, rule_set: str, options: Mapping[str, Any]) -> str:
    """Name the rule set with any house rule and changed options, as in "standard rules with win_cards=1"."""
    usual = resolve_options(game_class(game), rule_set, {})[1].model_dump(mode="json")
    changed = {
        key: value
        for key, value in options.items()
        if key not in ("players", "house_rules") and value != usual.get(key)
    }
    house_rule = options.get("house_rules")
    named = [*([house_rule["name"]] if house_rule else []), *describe_changes(changed)]
    return f"{rule_set} rules with {', '.join(named)}" if named else f"{rule_set} rules"


def not_trained(name: str, options: Sequence[str]) -> str:
    """Say that an agent met rules that were new to it. With no such options it is empty."""
    return f"{name} was not trained for this choice of {' and '.join(options)}, and may play weakly." if options else ""


def percent_range(low: float, high: float) -> str:
    return f"{100 * low:.1f}–{100 * high:.1f}%"


def capped_games(capped: int, games: int) -> str:
    """Say what figures rest on where games hit the round cap. It belongs before them; with none it is empty."""
    if capped == games:
        return f"All {games:,} games hit the round cap, so they show nothing about who is stronger: raise max_rounds."
    return f"{capped:,} of the {games:,} games hit the round cap, and have no winner by the rules." if capped else ""
