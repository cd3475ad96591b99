"""What all of Kreeda's own agents have in common."""

from abc import abstractmethod
from typing import Any, NamedTuple

from gamecore.view import CompiledAgent


class Identity(NamedTuple):
    """All that decides how a built-in agent plays. Stored folders keep its hash, so its spelling must not change."""

    kind: str
    parameters: dict[str, Any]
    weights: str = ""  # their digest


class BuiltInAgent(CompiledAgent):
    @abstractmethod
    def identity(self) -> Identity: ...
