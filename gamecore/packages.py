"""Naming the packages that an install of the envs and agents alone lacks, before any work is done without them."""

import functools
import re
from importlib import metadata
from importlib.util import find_spec

from gamecore.errors import InputError

MODULES = {"ipython": "IPython", "pillow": "PIL"}  # any other package's module has its name


def require_packages(*names: str) -> None:
    """Refuse to go on without these of Kreeda's dependencies."""
    missing = [name for name in names if not find_spec(MODULES.get(name, name.replace("-", "_")))]
    if missing:
        what = f"{missing[0]}, which is" if len(missing) == 1 else f"{len(missing)} packages that are"
        requirements = " ".join(f'"{_dependencies().get(name, name)}"' for name in missing)
        raise InputError(f"this needs {what} not installed: pip install {requirements}")


def require_whole_install() -> None:
    require_packages(*_dependencies())


@functools.cache
def _dependencies() -> dict[str, str]:
    """Give each requirement by its package's name. A checkout that was never installed lists none."""
    installed = next(iter(metadata.distributions(name="kreeda")), None)
    listed = (installed.requires or []) if installed else []
    return {re.split(r"[^\w-]", requirement)[0]: requirement for requirement in listed if "extra ==" not in requirement}
