from typing import TYPE_CHECKING, Annotated

import typer

from kreeda.cli import flags

if TYPE_CHECKING:
    from kreeda.solver import Solution


def solve(
    game: Annotated[str, typer.Argument(metavar="GAME", help="ranbhoomi.")],
    rules: Annotated[str | None, typer.Option(help="easy (the default), or a rule file that deals no cards.")] = None,
    players: flags.Players = None,
    settings: flags.Settings = None,
    as_json: flags.AsJson = False,
) -> None:
    """Work out exact win chances and game length for Ranbhoomi's easy rules."""
    from kreeda import solver
    from kreeda.cli import terminal

    solution = solver.solve(game, rules=rules, **flags.options_for(solver.solve, settings, players))
    if as_json:
        terminal.show_json(solution.to_json())
    else:
        _show(solution)


def _show(solution: "Solution") -> None:
    from agents.stats.wording import rules_played
    from kreeda.cli.terminal import show, text_table

    players, rules = len(solution.sides), rules_played(solution.game, solution.rules, solution.options)
    by_seat = zip(solution.sides, solution.seat_win_rates, solution.seat_death_rates, strict=True)
    seats = [(seat, side, f"{wins:.2%}", f"{dies:.2%}") for seat, (side, wins, dies) in enumerate(by_seat)]
    sides = ", ".join(f"{side} {wins:.2%}" for side, wins in solution.side_win_rates.items())
    shortest, median, longest = map(solution.rounds_quantile, (0.05, 0.5, 0.95))
    show(
        f"{solution.game}, {rules}, {players} players: exact chances, par {1 / players:.2%}",
        "",
        text_table(("seat", "side", "wins", "dies"), seats, text_columns=2),
        "",
        f"Wins by side: {sides}.",
        f"{solution.mean_rounds:.2f} rounds a game, median {median}; at least 90% take {shortest} to {longest}.",
        f"{solution.ends_by_death:.2%} of games end by a death, and {solution.capped:.2%} hit the round cap.",
    )
