"""The actions and outcomes that a house rule adds to a game's own, and their words."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gamecore.contract import DIE_FACES, MAX_ACTIONS
from gamecore.errors import InputError
from gamecore.house.joined import JoinedSources
from gamecore.schema import plain_name

ANSWERS = ACCEPT, DECLINE = "accept", "decline"
CHOOSE, SHOW = "choose", "show"


class Choice(NamedTuple):
    verb: str  # CHOOSE, or a new action's name
    noun: str = ""
    option: int = 0


class Menu:
    """Making one adds the names to a prepared game, and their numbers to its rules record."""

    def __init__(self, game: Any, sources: JoinedSources, vocabulary: Mapping[str, Sequence[str]]) -> None:
        rules, seats = game.rules[0], game.state_dtype["extra_turns"].shape[0]
        self._words = {**vocabulary, "seat": [f"seat +{places}" for places in range(seats)]}
        self._names: list[str] = list(game.action_names)
        self.choices: dict[int, Choice] = {}  # by action
        nouns = [script.asks_for[text] for script, text in sources.listed["questions"]]
        if nouns:
            self._names += [name for name in ANSWERS if name not in self._names]
            rules.accepting, rules.declining = map(self._names.index, ANSWERS)
        first_added = len(self._names)
        firsts = {noun: self._add(CHOOSE, noun) if noun else rules.accepting for noun in dict.fromkeys(nouns)}
        rules.first_answer[: len(nouns)] = [firsts[noun] for noun in nouns]
        rules.new_actions = len(sources.actions)
        for number, (script, new) in enumerate(sources.actions):
            taken = {*map(plain_name, self._names), *(name.partition(" ")[0] for name in game.action_names), CHOOSE}
            if plain_name(new.name) in taken:
                raise script.fault(script.functions[new.function], f"there is an action {new.name!r} already")
            rules.first_new_action[number] = self._add(new.name, new.options.noun if new.options else "")
            rules.new_action_options[number] = new.options.end_in(rules) if new.options else 1
        if len(set(self._names)) < len(self._names):
            raise InputError(f"{sources.name}: two actions would have the same name")
        nouns = [kind.noun for kind in sources.table.choosable.values()]
        for action, choice in self.choices.items() if len(self._names) <= MAX_ACTIONS else ():
            rules.first_of_kind[action] = action - choice.option
            rules.option_kind[action] = 1 + nouns.index(choice.noun) if choice.noun in nouns else 0
        game.action_names, game.added_actions = tuple(self._names), tuple(self._names[first_added:])
        self._first_shown, self._cards = len(game.outcome_names), vocabulary.get(sources.table.card_noun, ())
        if "random_card" in sources.used:
            rules.first_shown_card = self._first_shown
            game.outcome_names += tuple(f"{SHOW} {_as_name(card)}" for card in self._cards)

    def _add(self, verb: str, noun: str) -> int:
        first = len(self._names)
        for option, word in enumerate(self._words[noun] if noun else [""]):
            self.choices[len(self._names)] = Choice(verb, noun, option)
            self._names.append(f"{verb} {word if noun == 'seat' else _as_name(word)}".strip())
        return first

    def actions_of(self, verb: str) -> list[int]:
        return [action for action, choice in self.choices.items() if choice.verb == verb]

    def words(self, action: int, actor: int, seat_names: Sequence[str]) -> str:
        """Give "Saturn" for a choice, and "advance: Saturn" for a new action."""
        verb, noun, option = self.choices[action]
        if not noun:
            return verb
        word = seat_names[(actor + option) % len(seat_names)] if noun == "seat" else self._words[noun][option]
        return word if verb == CHOOSE else f"{verb}: {word}"

    def outcome_words(self, outcome: int) -> str:
        return str(outcome + 1) if outcome < DIE_FACES else self._cards[outcome - self._first_shown]


def _as_name(word: str) -> str:
    return word.lower().replace(" ", "_")
