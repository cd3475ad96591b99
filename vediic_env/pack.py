"""The parts of Vediic beyond its rules."""

from pathlib import Path

from gamecore.pack import Pack
from vediic_env.game import Vediic

pack = Pack(
    Vediic,
    players=".players",
    planner=".players.planner",
    compact=".compact:features",
    measures=".measures:VediicListener",
    page=".page.presenter:VediicPresenter",
    benchmark=".players.benchmark:protocol",
    sight=".page.sight:sight",
    weights=Path(__file__).parent / "players" / "weights",
)
