from pathlib import Path
from typing import Annotated

import typer

from kreeda.cli import flags, training_flags


def train(
    game: Annotated[str | None, typer.Argument(metavar="GAME", help="vediic or ranbhoomi.")] = None,
    out: training_flags.Out = None,
    rules: Annotated[list[str] | None, typer.Option(help="A rule set or rule file; repeat it to mix several.")] = None,
    players: Annotated[list[str] | None, typer.Option(help="Seats at the table; 2,4,6 mixes several.")] = None,
    settings: training_flags.Settings = None,
    method: training_flags.Method = None,
    minutes: training_flags.Minutes = None,
    steps: training_flags.Steps = None,
    keep_every: training_flags.KeepEvery = None,
    seed: training_flags.Seed = None,
    init: training_flags.Init = None,
    opponent: Annotated[list[str] | None, typer.Option(help="A league opponent; repeatable.")] = None,
    teacher: Annotated[str | None, typer.Option(help="The agent that a PPO run begins by imitating.")] = None,
    self_play: Annotated[float | None, typer.Option(help="The share of opponents that are the learner itself.")] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML file of settings; flags outrank it.")] = None,
    games: training_flags.Games = None,
    resume: training_flags.Resume = False,
    workers: flags.Workers = None,
    device: training_flags.Device = "cpu",
    as_json: flags.AsJson = False,
) -> None:
    """Train a PPO policy or the planner, then benchmark it against the scripted agents."""
    import training
    from gamecore import InputError
    from kreeda.cli import terminal, training_output

    if not (game or config or (resume and out)):
        raise InputError("name a game to train on, as in: kreeda train vediic --out runs/v")
    folder = out or training_flags.default_folder(game or Path(str(config)).stem, resume)
    with training_output.progress(folder) as progress:
        result = training.train(
            game,
            out=folder,
            config=config,
            resume=resume,
            workers=workers,
            device=device,
            progress=progress,
            rules=training_flags.split_commas(rules),
            players=training_flags.split_commas(players),
            options=flags.read_options(settings) or None,
            method=method,
            minutes=minutes,
            steps=steps,
            keep_every=keep_every,
            seed=seed,
            init=init,
            opponents=opponent,
            teacher=teacher,
            self_play=self_play,
            benchmark_games=games,
        )
    if as_json:
        terminal.show_json(result.to_json())
    else:
        training_output.show_run(result)
