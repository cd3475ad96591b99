"""House rules: a designer's own Python functions, which a game's compiled rules call at fixed moments."""

from gamecore.house.entry_points import HouseRuleError
from gamecore.house.option import HouseRulesOption, refuse_code
from gamecore.house.rules import HouseRules
from gamecore.house.table import HouseTable

__all__ = ["HouseRuleError", "HouseRules", "HouseRulesOption", "HouseTable", "refuse_code"]
