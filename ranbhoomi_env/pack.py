"""The parts of Ranbhoomi beyond its rules."""

from pathlib import Path

from gamecore.pack import Pack
from ranbhoomi_env.game import Ranbhoomi

pack = Pack(
    Ranbhoomi,
    players=".players",
    planner=".players.planner",
    compact=".compact:features",
    measures=".measures:RanbhoomiListener",
    page=".page.presenter:RanbhoomiPresenter",
    solver=".solver:solve",
    sight=".page.sight:sight",
    weights=Path(__file__).parent / "players" / "weights",
)
