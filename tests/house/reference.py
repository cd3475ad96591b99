"""The manual's tables of moments and methods, from the code. `python -m tests.house.reference` writes them there."""

from pathlib import Path

from benchmarks.pages import publish
from gamecore.house.members import members_of, moments_of
from gamecore.house.table import HouseTable
from ranbhoomi_env.house import Table as RanbhoomiTable
from vediic_env.house import Table as VediicTable

PAGE = Path(__file__).parents[2] / "docs" / "house-rules.md"
TABLES = {"In every game": HouseTable, "In Vediic": VediicTable, "In Ranbhoomi": RanbhoomiTable}


def own(listing, table):
    return {name: one for name, one in listing(table).items() if table is HouseTable or name not in listing(HouseTable)}


def moments():
    lines = ["| function | runs |", "|---|---|"]
    for title, table in TABLES.items():
        lines.append(f"| **{title}** | |")
        for name, one in own(moments_of, table).items():
            mark = "" if one.is_reserved else " †"
            lines.append(f"| `{name}({', '.join(['table', *one.arguments])})`{mark} | {one.description} |")
    return "\n".join(lines)


def members():
    lines = ["| `table.` | reads | does |", "|---|---|---|"]
    for title, table in TABLES.items():
        reads, does = [], []
        for name, member in own(members_of, table).items():
            (does if member.changes_game or name == "say" else reads).append(f"`{name}{usage(member)}`")
        lines.append(f"| **{title}** | {', '.join(reads)} | {', '.join(does)} |")
    return "\n".join(lines)


def usage(member):
    arguments = member.signature.parameters.values()
    written = [one.name if one.default in (one.empty, -1) else f"{one.name}={one.default}" for one in arguments]
    return "" if member.is_property else f"({', '.join(written)})"


SECTIONS = {"moments": moments, "table": members}

if __name__ == "__main__":
    for section, write in SECTIONS.items():
        publish(PAGE, section, write())
