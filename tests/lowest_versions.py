"""Prints the oldest release of each dependency that pyproject.toml allows, as constraints for `make lowest`."""

import re
import tomllib
from pathlib import Path


def lowest_versions():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    for requirement in project["dependencies"]:
        found = re.match(r"([\w.-]+)(?:\[.*\])?>=([\d.]+)", requirement)
        if not found:
            raise SystemExit(f"pyproject.toml: {requirement} states no lower bound")
        yield f"{found[1]}=={found[2]}"


if __name__ == "__main__":
    print(*lowest_versions(), sep="\n")
