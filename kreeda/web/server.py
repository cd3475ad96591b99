"""`kreeda.serve`: the app on uvicorn."""

import contextlib
import os
import socket
import threading
import time
import webbrowser
from collections.abc import Iterable
from typing import Any

import platformdirs
import uvicorn

from gamecore.errors import InputError, shorten
from gamecore.storage.files import StrPath
from gamecore.storage.locks import locked
from kreeda.web import limits
from kreeda.web.app import build_app
from kreeda.web.catalog import Catalog
from kreeda.web.guard import EVERY_ADDRESS, LOCAL_NAMES
from kreeda.web.store import GameStore
from kreeda.web.warming import begin_warming


class Server:
    """It listens from the moment that it is made, and answers inside `with`, from a thread of its own."""

    def __init__(self, host: str, port: int, folder: StrPath, catalog: Catalog) -> None:
        with contextlib.ExitStack() as held:
            home = held.enter_context(locked(folder, "stop the other server, or choose another --folder"))
            self._store = GameStore(home)
            app = build_app(catalog, self._store, host)
            self._socket = held.enter_context(_listen(host, port))
            self._held = held.pop_all()
        config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=2)
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._uvicorn.run, args=([self._socket],), daemon=True)
        shown = "127.0.0.1" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        self.address = f"http://{shown}:{self._socket.getsockname()[1]}"

    def __enter__(self) -> "Server":
        self._thread.start()
        return self

    def wait(self) -> None:
        while self._thread.is_alive():
            time.sleep(0.2)  # unlike a join, this can be interrupted everywhere

    def __exit__(self, *error: object) -> None:
        self._uvicorn.should_exit = True
        self._store.close()
        self._thread.join()
        self._held.close()


def _listen(host: str, port: int) -> socket.socket:
    if port not in range(65536):
        raise InputError(f"port: should be from 0 to 65535, not {shorten(port)}")
    if not host.strip():
        raise InputError("host: should be an address of this machine, such as 127.0.0.1")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except (OSError, TypeError, ValueError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise InputError(f"cannot listen on {host}, port {port} ({cause}); try another --port or --host") from None
    # Connections inherit this. Without it each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    rules: StrPath | Iterable[StrPath] = (),
    agents: str | Iterable[str] = (),
    folder: StrPath | None = None,
    open_browser: bool = False,
    house_rules: StrPath | Iterable[StrPath] = (),
    move_time: float = limits.MOVE_TIME,
) -> None:
    """Serve the page and its API until interrupted.

    `rules` are rule files, `house_rules` are Python files and `agents` are names, to offer beside the
    built-in ones. A bot of your own has `move_time` seconds for each decision. Games are kept in
    `folder`, by default the user's data folder. With `port=0` any free port is taken.
    """
    catalog = Catalog(_listed(rules), _listed(agents), move_time, _listed(house_rules))
    folder = platformdirs.user_data_path("kreeda") / "games" if folder is None else folder
    server = Server(host, port, folder, catalog)
    print(f"Play at {server.address}\nGames are kept in {folder}. Stop with Ctrl+C.", flush=True)
    if host not in LOCAL_NAMES:
        print("There are no accounts: whoever can reach this machine can play any person's seat.", flush=True)
    with server:
        begin_warming(catalog)
        if open_browser:
            webbrowser.open(server.address)
        server.wait()
