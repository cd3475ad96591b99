"""A game to replay for each way of winning, and for an endless turn."""

from typing import NamedTuple

from gamecore.narration import narrate
from gamecore.records import GameRecord, replay_actions
from kreeda.lab.analysis.patterns import Pattern
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.design.lineups import MAIN


class Example(NamedTuple):
    file: str  # within the output folder
    record: GameRecord
    last_turn_began: int  # after so many actions

    def last_turn(self) -> list[str]:
        """Narrate the turn that won the game."""
        actions = [number for number, step in enumerate(self.record.steps) if step.actor >= 0]
        return [line.text for line in narrate(self.record, after=actions[self.last_turn_began])]


def example_file(variant: int, place: int) -> str:
    return f"examples/variant{variant}-win{place + 1}.json"


def example_of(analysis: Analysis, variant: int, pattern: Pattern) -> Example:
    condition, kept = (
        analysis.totals.conditions[variant],
        analysis.totals.tallies[variant].winning_turns.kept[pattern.example],
    )
    table = replay_actions(condition.game, condition.seed, pattern.example, kept.actions.tolist())
    names = [condition.lineup.tiers[MAIN][number].label for number in kept.seating]
    file = example_file(variant, analysis.patterns[variant].index(pattern))
    return Example(file, GameRecord.from_table(table, names), kept.last_turn_began)


def endless_file(variant: int) -> str:
    return f"examples/variant{variant}-endless.json"


def endless_example(analysis: Analysis, variant: int) -> GameRecord:
    condition = analysis.totals.conditions[variant]
    tier, turn = min(analysis.totals.tallies[variant].endless_turns.items())
    table = replay_actions(condition.game, condition.seed, turn.deal, turn.actions.tolist())
    return GameRecord.from_table(table, [condition.lineup.tiers[tier][number].label for number in turn.seating])
