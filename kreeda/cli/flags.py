"""The arguments that several commands share, and how their text is read."""

import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from gamecore import InputError
from gamecore.reading.values import read_value

GameName = Annotated[str, typer.Argument(metavar="GAME", help="vediic or ranbhoomi.")]
Rules = Annotated[str | None, typer.Option(help="A rule set's name or a rule file.")]
Subject = Annotated[str, typer.Argument(metavar="GAME", help="vediic, ranbhoomi, or a study file.")]
RulesToCompare = Annotated[
    list[str] | None, typer.Option(help="A rule set or rule file. Repeat it to compare others with the first.")
]
Vary = Annotated[
    list[str] | None,
    typer.Option(
        metavar="OPTION=VALUES", help="Such as win_cards=2..4 or house_rules=none,mine.py; repeat it for a grid."
    ),
]
OwnLuck = Annotated[bool, typer.Option("--own-luck", help="Give each variant other deals and dice.")]
ReportFolder = Annotated[str | None, typer.Option(help="A folder for the report and the games; resumes there.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="OPTION=VALUE", help="Change an option; repeatable.")
]
Players = Annotated[int | None, typer.Option(help="Seats at the table.")]
Tables = Annotated[
    str | None, typer.Option("--players", metavar="N", help="Seats at the table, or several tables: 2,4,6.")
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
ContestSeed = Annotated[
    int | None,
    typer.Option(help="The same seed gives the same result. By default 0, or with a user's bot a secret one."),
]
Workers = Annotated[int | None, typer.Option(help="Cores to use; by default all.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask cluster.")]
MoveTime = Annotated[float | None, typer.Option(metavar="SECONDS", help="A bot's time for a decision; by default 2.")]
Memory = Annotated[int | None, typer.Option(metavar="MB", help="A bot's memory; by default 2048.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def read_options(settings: Iterable[str] | None, players: int | str | None = None) -> dict[str, Any]:
    """Turn `--set` and `--players` into a game's options."""
    from gamecore.reading.settings_files import join_options

    options: dict[str, Any] = {} if players is None else {"players": players}
    for setting in settings or ():
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes OPTION=VALUE, such as max_rounds=50, not {setting!r}")
        options = join_options(options, {key: read_value(text)})
    if "rules" in options:
        raise InputError("--set rules: use --rules to choose a rule set")
    return options


def options_for(
    command: Callable[..., Any], settings: Iterable[str] | None, players: int | None = None
) -> dict[str, Any]:
    """As `read_options`, for a function that takes them as keywords beside arguments of its own."""
    options = read_options(settings, players)
    for name, parameter in inspect.signature(command).parameters.items():
        if name in options and parameter.kind != parameter.VAR_KEYWORD:
            raise InputError(f"--set {name}: is no option of the game; see kreeda {command.__name__} --help")
    return options
