"""Living beside a user's own `agents` or `training`, which are also the names of two of our packages."""

import importlib.util
import logging
import pkgutil
import sys
from collections.abc import Iterable
from pathlib import Path

from gamecore.errors import InputError

INSTALLED_IN = Path(__file__).resolve().parent.parent

log = logging.getLogger("kreeda")


def share_name(name: str) -> None:
    """Let `name.x` find our module x as well as the user's, or else say why it cannot."""
    ours = INSTALLED_IN / name
    module = sys.modules.get(name)
    spec = module.__spec__ if module else importlib.util.find_spec(name)
    folders = list(getattr(module, "__path__", None) or (spec and spec.submodule_search_locations) or ())
    if spec is None or spec.origin is None or any(Path(folder).resolve() == ours for folder in folders):
        return
    if common := _modules_in(folders) & _modules_in([ours]):
        raise InputError(_clash(folders[0], name, f"both have a module {min(common)}"))
    if module:
        module.__path__ = [*folders, str(ours)]
        return
    if folders:
        spec.submodule_search_locations = [*folders, str(ours)]
    elif _is_running(origin := spec.origin):
        spec = importlib.util.spec_from_file_location(name, ours / "__init__.py")
    else:  # it may be a script, which importing would run
        raise InputError(_clash(origin, name, "hides it") + ", or import it before Kreeda")
    assert spec
    assert spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules[name])
    except BaseException:
        del sys.modules[name]
        raise


def folders_of_namesakes(name: str) -> list[str]:
    """Find the user's folders of this name that have no `__init__.py`: Python prefers our package to them."""
    ours = INSTALLED_IN / name
    found = dict.fromkeys(Path(entry, name).resolve() for entry in sys.path)
    folders = [str(folder) for folder in found if folder.is_dir() and not (folder / "__init__.py").exists()]
    if common := _modules_in(folders) & _modules_in([ours]):
        log.warning("kreeda: %s", _clash(folders[0], name, f"{name}.{min(common)} is Kreeda's, not yours"))
    return folders


def _modules_in(folders: Iterable[str | Path]) -> set[str]:
    return {module.name for module in pkgutil.iter_modules(map(str, folders))}


def _is_running(file: str) -> bool:
    main = getattr(sys.modules.get("__main__"), "__file__", None) or sys.argv[0]
    return Path(main).resolve() == Path(file).resolve()


def _clash(path: str, name: str, harm: str) -> str:
    return f"{path} has the name of Kreeda's package {name!r}, and {harm}: rename it, say to my_{name}"
