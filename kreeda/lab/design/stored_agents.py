"""How a study's or a tuning's folder notes who played, and goes on when one of them is no longer to be had."""

import contextlib
import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from agents.bots.data import BotData, Digests
from agents.bots.watching import FileWatch, closely
from agents.entrants import Entrant, Instance, entrant
from agents.identity import UNPICKLABLE, data_of, fingerprint_of_entrant
from agents.play.games import play_with_bots
from agents.processes.referee import TRIAL_SEED
from agents.released_hashes import is_released_data, released_hash
from agents.spec import AgentSpec
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.storage.upgrades import UNKNOWN
from gamecore.table import Table
from kreeda.lab.design.lineups import Lineup, as_entrant
from kreeda.lab.design.settings import Settings
from kreeda.store.folders import RunFolder

STAND_IN = "mcts:1"  # it plays no game that counts


def with_stand_ins(settings: Settings, game: Game, folder: RunFolder) -> Settings:
    """Let a folder open although the weights of one of its agents have gone."""
    stored = {label for tier in folder.manifest.get("agents", ()) for label, _ in tier}

    def loadable(agent: Any) -> Any:
        if isinstance(agent, AgentSpec) and agent.method and agent.label in stored:
            try:
                entrant(agent, game)
            except InputError as error:
                folder.lose_player(agent.label, error)
                return replace(entrant(STAND_IN, game), label=agent.label, name=agent.name)
        return agent

    agents = tuple(map(loadable, settings.agents))
    return settings.model_copy(update={"agents": agents, "check_with": loadable(settings.check_with)})


def identity_of(lineup: Lineup, game: Game, folder: RunFolder) -> dict[str, Any]:
    """Tell these agents from others of the same names whose weights, code or data have changed."""
    stored = [dict(tier) for tier in folder.manifest.get("agents", ())] or [{}] * len(lineup.tiers)
    return {
        "agents": [
            [[one.label, hash_of(one, game, folder, hashes.get(one.label))] for one in tier]
            for tier, hashes in zip(lineup.tiers, stored, strict=True)
        ],
        "bots' files": _files_of_bots([one for tier in lineup.tiers for one in tier], game, folder),
        "planner": _hash_of_planner(lineup, game, folder),
    }


def _files_of_bots(entrants: list[Entrant], game: Game, folder: RunFolder) -> dict[str, Digests] | None:
    """Give what the folder has noted, if each bot's files are still as it says."""
    data = {one.label: _watched(one, game) for one in entrants if one.bot_maker or one.program}
    noted, now = folder.manifest.get("bots' files"), {label: one.digests for label, one in data.items()} or None
    if noted == UNKNOWN:
        hashes = dict(zip((one.label for one in entrants), folder.manifest.get("agents' data") or (), strict=False))
        for label, one in data.items():
            if not is_released_data(one, hashes.get(label)):
                folder.lose_player(label, "its files have changed")
        return noted if folder.refusal else now
    elif noted and noted.keys() == data.keys() and not any(data[key].changes_since(noted[key]) for key in noted):
        return noted
    return now


def _watched(bot: Entrant, game: Game) -> BotData:
    """Have a bot play a game in every seat, and see what it reads. Of a program, see what it does not write."""
    program, watch = bot.program, FileWatch(Path.cwd())
    before = BotData.of(program.home, program.whole_folder()) if program else None
    with contextlib.suppress(InputError, *UNPICKLABLE), watch, closely():  # its real games will tell of a fault
        on_trial = entrant(copy.deepcopy(bot.bot_maker.bot), game) if isinstance(bot.bot_maker, Instance) else bot
        play_with_bots(Table(game, TRIAL_SEED), [on_trial] * game.players)
    if before:
        written = BotData(before.folder, {}).changes_since(before.files)
        return replace(before, files={name: one for name, one in before.files.items() if name not in written})
    return data_of(bot.bot_maker, Path.cwd(), watch.read)


def hash_of(one: Entrant, game: Game, folder: RunFolder, stored: str | None) -> str:
    """Give the `stored` hash if the agent is that one, or is what a release has put in its place."""
    now = fingerprint_of_entrant(one)
    if stored is None or stored == now:
        return now
    if stored == released_hash(game, one.compiled) or (folder.refusal and one.spec and one.spec.name == STAND_IN):
        return stored
    if one.spec and one.spec.changes_with_releases and one.label == one.name:
        folder.lose_player(one.label)
        return stored
    return now


def _hash_of_planner(lineup: Lineup, game: Game, folder: RunFolder) -> str | None:
    """Only restricted play counts here: any judge takes luck out without bias."""
    now = fingerprint_of_entrant(as_entrant(lineup.planner)) if lineup.planner else None
    stored = folder.manifest.get("planner")
    if now and stored and stored not in (now, released_hash(game, lineup.planner, lineup.judge)):
        folder.lose_player("planner")
    return stored if folder.manifest else now
