"""The moments at which a game calls a house rule."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Moment(NamedTuple):
    """One that comes before an `effect` may cancel it, or with `amounts` replace its own last argument."""

    arguments: Sequence[str]  # after `table`
    runs: str = ""  # for the manual, to follow "It runs"
    effect: str = ""  # for the narration, such as "the reward"
    amounts: range | None = None
    secret: str = ""  # an argument that only the seats among its arguments have seen
    may_wait: bool = True  # for an answer or for chance
    is_reserved: bool = False  # a function of this name runs at the moment even if the file also calls it as a helper

    @property
    def description(self) -> str:
        if self.amounts is not None:
            limits = f"from {self.amounts[0]} to {self.amounts[-1]}".replace("-", "−")
            return f"{self.runs}: return `{self.arguments[-1]}`, {limits}"
        return f"{self.runs}: return `False` to cancel {self.effect}" if self.effect else self.runs


def reserved(arguments: Sequence[str], runs: str = "", secret: str = "") -> Moment:
    return Moment(arguments, runs, secret=secret, is_reserved=True)


COMMON_MOMENTS = {
    "setup_ends": reserved((), "once, just before round 1"),
    "turn_begins": reserved(("seat",), "before the seat's first action, but not for a lost turn"),
    "turn_ends": reserved(("seat",), "after its last action"),
    "round_ends": reserved((), "after a round and any rewards, but not after round `max_rounds`"),
    "forbids": reserved(("seat", "action"), "for each action that is otherwise legal: return `True` to forbid it"),
    "winner": reserved((), "after every step from round 1 on: return a seat, or several, to let them win at once"),
}
ONLY_READ = ("forbids", "winner")
OF_ACTIONS = ("action", "when")  # numbered like moments: a new action's function, and its condition

OwnMoments = Mapping[str, Moment | Sequence[str]]  # a moment that comes after its effect needs only its arguments


def with_own(own: OwnMoments) -> dict[str, Moment]:
    return COMMON_MOMENTS | {name: one if isinstance(one, Moment) else reserved(one) for name, one in own.items()}


def numbered(own: OwnMoments) -> tuple[str, ...]:
    """Name all that a call can be for. The first has the number 1."""
    return *COMMON_MOMENTS, *OF_ACTIONS, *own


def interrupting(own: OwnMoments) -> int:
    """Give the set of the moments that come before an effect, and so in the middle of a deed."""
    return sum(1 << numbered(own).index(name) + 1 for name, one in with_own(own).items() if one.effect)
