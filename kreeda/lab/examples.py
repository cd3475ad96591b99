"""A game to replay for each way of winning."""

from typing import NamedTuple

from gamecore.records import GameRecord, replay_actions
from gamecore.table import Table
from kreeda.lab.analysis import Analysis
from kreeda.lab.lineups import MAIN
from kreeda.lab.patterns import Pattern


class Example(NamedTuple):
    file: str  # within the output folder
    record: GameRecord
    last_turn_began: int  # after so many actions

    def last_turn(self) -> list[str]:
        """Narrate the turn that won the game."""
        game, told, actions = self.record.game, [], 0
        table = Table(game)
        for actor, choice in self.record.steps:
            actions += actor >= 0
            if actions > self.last_turn_began:
                told += [sentence.text for sentence in game.narrate(table.state, choice)]
            table.take_step(choice)
        return told


def example_file(variant: int, place: int) -> str:
    return f"examples/variant{variant}-win{place + 1}.json"


def example_of(analysis: Analysis, variant: int, pattern: Pattern) -> Example:
    condition, kept = analysis.totals.conditions[variant], analysis.totals.winning_turns[variant].kept[pattern.example]
    table = replay_actions(condition.game, condition.seed, pattern.example, kept.actions.tolist())
    names = [condition.lineup.levels[MAIN][number].label for number in kept.seating]
    file = example_file(variant, analysis.patterns[variant].index(pattern))
    return Example(file, GameRecord.from_table(table, names), kept.last_turn_began)
