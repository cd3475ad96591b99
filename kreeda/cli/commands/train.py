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
    network: training_flags.Network = None,
    opponent: Annotated[list[str] | None, typer.Option(help="A league opponent; repeatable.")] = None,
    teacher: Annotated[str | None, typer.Option(help="The agent that a PPO run begins by imitating.")] = None,
    self_play: Annotated[float | None, typer.Option(help="The share of opponents that are the learner itself.")] = None,
    seeds: Annotated[int | None, typer.Option(help="Train this many runs of each setting, and compare them.")] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUES", help="Such as learning_rate=0.001,0.0003; repeat it for a grid."),
    ] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML file of settings; flags outrank it.")] = None,
    games: training_flags.Games = None,
    resume: training_flags.Resume = False,
    workers: flags.Workers = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Train the runs on this Dask cluster.")
    ] = None,
    device: training_flags.Device = "cpu",
    as_json: flags.AsJson = False,
) -> None:
    """Train a PPO policy or the planner, then benchmark it against the scripted agents."""
    from gamecore import InputError
    from kreeda import sweeps
    from kreeda.cli import terminal, training_output
    from kreeda.sweeps.planning import is_sweep

    if not (game or config or (resume and out)):
        raise InputError("name a game to train on, as in: kreeda train vediic --out runs/v")
    folder = out or training_flags.default_folder(game or Path(str(config)).stem, resume)
    is_several = is_sweep(folder, seeds, vary)
    with terminal.progress_bar("Training the runs") if is_several else training_output.progress(folder) as progress:
        result = sweeps.train(
            game,
            out=folder,
            seeds=seeds,
            vary=vary,
            scheduler=scheduler,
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
            network=network,
            opponents=opponent,
            teacher=teacher,
            self_play=self_play,
            benchmark_games=games,
        )
    if as_json:
        terminal.show_json(result.to_json())
    elif is_several:
        terminal.show(*result.warnings, *result.summary, f"Report: {result.report}")
    else:
        training_output.show_run(result)
