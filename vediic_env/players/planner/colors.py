"""What a seat's colour brings it under the rules in force. The planner knows nothing else of that colour."""

from gamecore.compiler import Record, compiled


@compiled
def favours_own_seat(rules: Record) -> bool:
    """Say whether a planet that is not retrograde does anything else for the seat of its colour than for the others."""
    return rules.favoritism != 1 or rules.ascension or rules.house_rule_reads_colors


@compiled
def favoured_spots(rules: Record, spots: int, spares_own_seat: bool) -> int:
    """Give those of a planet's activated spots on which a pawn of its colour fares otherwise than a rival's.

    A planet spares its own seat where it is, or may turn, retrograde.
    """
    return spots if spares_own_seat or favours_own_seat(rules) else 0
