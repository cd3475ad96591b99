"""`study` profiles a rule set, or compares variants of it on the same luck. `playtest` is a study with a clock."""

from collections.abc import Mapping, Sequence
from typing import Any

from agents.play.runner import Progress
from gamecore.game import Game
from gamecore.storage.files import StrPath
from kreeda.lab.design.settings import PlaytestSettings, Settings, read_settings
from kreeda.lab.engine import publish, run
from kreeda.lab.report.results import Study


def study(
    game: StrPath | Game,
    *,
    rules: StrPath | Sequence[StrPath] | None = None,
    vary: Mapping[str, Any] | Sequence[str] | str | None = None,
    variants: Mapping[str, Mapping[str, Any]] | None = None,
    agents: Any = None,
    check_with: Any = None,
    games: int | None = None,
    precision: float | None = None,
    card_games: int | None = None,
    skill_games: int | None = None,
    mechanic_games: int | None = None,
    remove_luck: bool | None = None,
    retrain: float | None = None,
    fit_minutes: float | None = None,
    own_luck: bool | None = None,
    seed: int | None = None,
    out: StrPath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Study:
    """Study a game, or run a study file, whose settings the keywords then outrank.

    The baseline is the first of `rules` with `options`. Further `rules`, the grid of `vary`
    ({option: values}) and the named `variants` are compared with it. Unless other `agents` are named, the planner
    plays, and is first fitted to each variant that is new to it. With `out`, the report and the
    tables of games are written there, and the same call resumes. The seed is 0 unless given.
    """
    settings = read_settings(
        Settings, game, options, rules=rules, vary=vary, variants=variants, agents=agents, check_with=check_with,
        games=games, precision=precision, card_games=card_games, skill_games=skill_games,
        mechanic_games=mechanic_games, remove_luck=remove_luck, retrain=retrain, fit_minutes=fit_minutes,
        own_luck=own_luck, seed=seed, out=out,
    )  # fmt: skip
    return publish(run(settings, workers, scheduler, progress))


def playtest(
    game: StrPath | Game,
    *,
    rules: StrPath | Sequence[StrPath] | None = None,
    vary: Mapping[str, Any] | Sequence[str] | str | None = None,
    variants: Mapping[str, Mapping[str, Any]] | None = None,
    minutes: float | None = None,
    fit_minutes: float | None = None,
    games: int | None = None,
    boards: int | None = None,
    planner: StrPath | None = None,
    own_luck: bool | None = None,
    seed: int | None = None,
    out: StrPath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Study:
    """Find what is wrong with a game when it is played well, in about so many `minutes`: by default 10.

    Variants are given as to `study`. The planner is fitted to each, for `fit_minutes` in all, starting from the run
    that `planner` names or from the shipped weights. With `games`, each variant gets so many, however long they take.
    Each headline finding is tried on so many shuffled `boards` or decks. With `out`, the same call resumes, and one
    with more minutes adds games.
    """
    given = {"rules": rules, "vary": vary, "variants": variants, "minutes": minutes, "fit_minutes": fit_minutes}
    given |= {"games": games, "boards": boards, "planner": planner, "own_luck": own_luck, "seed": seed, "out": out}
    return publish(run(read_settings(PlaytestSettings, game, options, **given), workers, scheduler, progress))
