from typing import Annotated

import typer

from kreeda.cli import flags


def benchmark(
    game: Annotated[str, typer.Argument(metavar="GAME", help="vediic.")],
    agent: Annotated[str, typer.Argument(help="Such as ppo:runs/v or bots/mine.py:Bot.")],
    workers: flags.Workers = None,
    as_json: flags.AsJson = False,
) -> None:
    """Measure an agent on the game's fixed tasks, for figures that others can compare with theirs."""
    from agents.stats.wording import percent_range
    from kreeda import benchmarking
    from kreeda.cli import terminal

    with terminal.progress_bar("Playing the tasks") as progress:
        result = benchmarking.benchmark(game, agent, workers=workers, progress=progress)
    if as_json:
        return terminal.show_json(result.to_json())
    for task in result.tasks:
        if task.held_out_but_trained_on:
            terminal.show(
                f"It was trained on {task.held_out_but_trained_on} of the {task.task}, so that figure is void."
            )
    rows = [
        [one.task, f"{one.win_rate:.1%}", percent_range(one.low, one.high), f"{one.games:,}"] for one in result.tasks
    ]
    terminal.show(
        f"{result.agent} on the benchmark {result.protocol}, where par is {result.par:.1%}:",
        "",
        terminal.text_table(["task", "win rate", "95% interval", "games"], rows),
    )
