"""The routes. Each runs in a thread of its own, and kernels release the interpreter lock."""

import contextlib
import functools
import json
import mimetypes
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from gamecore import __version__
from gamecore.errors import InputError, require, shorten
from gamecore.game import ONLOOKER, Game, copy_states
from gamecore.records import load_record
from gamecore.schema import parse, plain_keys
from gamecore.storage.checksums import CHECKSUM_KEY, with_checksum
from gamecore.streams import checked_seed
from gamecore.table import Table
from kreeda import coach
from kreeda.coach.hints import hint
from kreeda.presenter import presenter_class
from kreeda.web import asking, bodies, limits, lobby, views
from kreeda.web.catalog import Catalog
from kreeda.web.guard import Guard, check_size, error_response, json_response
from kreeda.web.hosted import HostedGame
from kreeda.web.limits import Refusal
from kreeda.web.store import GameStore

STATIC = Path(__file__).parent / "static"
MISTAKES_SHOWN = 3


class Services:
    """All that one server holds."""

    def __init__(self, catalog: Catalog, store: GameStore) -> None:
        self.catalog, self.store = catalog, store
        self._thinkers = threading.Semaphore(limits.THINKERS)

    @functools.cached_property
    def listing(self) -> dict[str, Any]:
        return lobby.listing(self.catalog)

    @contextlib.contextmanager
    def thinking(self) -> Iterator[None]:
        if not self._thinkers.acquire(blocking=False):
            raise Refusal(429, f"{limits.THINKERS} agents are thinking already; try again in a moment")
        try:
            yield
        finally:
            self._thinkers.release()

    def check_agents(self, game: Game, seats: Sequence[bodies.Seat]) -> None:
        for seat in seats:
            if not seat.is_person:
                self.catalog.entrant(seat.agent, game)

    def host(self, hosted: HostedGame, rules: str | None = None) -> Response:
        if rules is not None and rules in self.catalog.rules.get(hosted.game.name, {}):
            hosted.rules = rules
        own = self.catalog.own_agents
        hosted.agent_names = {seat.agent: own[seat.agent] for seat in hosted.seats if seat.agent in own}
        self.store.add(hosted)
        with hosted.lock:
            return json_response(views.view(hosted, hosted.viewer(None)), 201)


async def _services(request: Request) -> Services:
    return request.app.state.services


async def _raw_body(request: Request) -> bytes:
    check_size(int(request.headers.get("content-length", 0)))
    raw = bytearray()
    async for chunk in request.stream():
        raw += chunk
        check_size(len(raw))
    return bytes(raw)


RawBody = Annotated[bytes, Depends(_raw_body)]


async def _body(raw: RawBody) -> Any:
    return bodies.read_json(raw)


Shared = Annotated[Services, Depends(_services)]
Body = Annotated[Any, Depends(_body)]


def _hosted(services: Shared, game_id: str) -> HostedGame:
    return services.store.get(game_id)


Hosted = Annotated[HostedGame, Depends(_hosted)]

api = APIRouter(prefix="/api")


@api.get("/catalog")
def list_catalog(services: Shared) -> Response:
    return json_response(services.listing)


@api.get("/catalog/{name}.svg")
def show_board(services: Shared, name: str) -> Response:
    game = services.catalog.game(name, None, {})
    return Response(game.draw(game.opening_state, ONLOOKER, panel=False), media_type="image/svg+xml")


@api.post("/ask")
def ask_agent(services: Shared, body: Body) -> Response:
    asked = parse(bodies.Question, body)
    with services.thinking():
        return json_response(asking.answer(services.catalog, asked))


@api.get("/games")
def list_games(services: Shared) -> Response:
    store = services.store
    return json_response({"version": __version__, "games": store.listing(), "unreadable": store.unreadable})


@api.post("/games")
def start_game(services: Shared, body: Body) -> Response:
    new = parse(bodies.NewGame, body)
    game = services.catalog.game(new.game, new.rules, new.options, len(new.seats))
    services.check_agents(game, new.seats)
    state = None if new.position is None else game.load_position(new.position)
    return services.host(HostedGame.begin(Table(game, checked_seed(new.seed), state=state), new.seats), new.rules)


@api.post("/records")
def open_record(services: Shared, raw: RawBody) -> Response:
    try:
        body = bodies.read_json(raw)
    except InputError:
        is_begun = raw.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")
        cause = "the file is cut short or damaged" if is_begun else "it should be a .json file that Kreeda wrote"
        raise InputError(f"This is not a game record: {cause}.") from None
    # `load_record` would take text for a path.
    require(isinstance(body, dict) and "steps" in plain_keys(body), "This is not a game record: it has no steps.")
    steps = plain_keys(body).get("steps")
    if isinstance(steps, list) and len(steps) > limits.STEPS:
        raise Refusal(413, f"steps: {len(steps):,} are more than the limit of {limits.STEPS:,}")
    is_edited = CHECKSUM_KEY in body and with_checksum(body) != body
    try:
        record = load_record({key: value for key, value in body.items() if key != CHECKSUM_KEY})
    except InputError as error:
        if not is_edited:
            raise
        raise InputError(f"This record was edited or damaged after it was written: {error}") from None
    return services.host(HostedGame.of_record(record, is_edited))


@api.get("/games/{game_id}")
def show_game(hosted: Hosted, viewer: str | None = None, after: int = 0) -> Response:
    with hosted.lock:
        return json_response(views.view(hosted, hosted.viewer(viewer), after))


@api.delete("/games/{game_id}")
def delete_game(services: Shared, game_id: str) -> Response:
    services.store.remove(game_id)
    return json_response({"deleted": game_id})


@api.get("/games/{game_id}/guide")
def show_guide(hosted: Hosted) -> Response:
    return json_response(views.guide(hosted))


@api.get("/games/{game_id}/frames/{number}")
def show_frame(hosted: Hosted, number: int, viewer: str | None = None) -> Response:
    with hosted.lock:
        return json_response(views.frame_after(hosted, number, hosted.viewer(viewer)))


@api.post("/games/{game_id}/preview")
def preview_move(hosted: Hosted, body: Body) -> Response:
    with hosted.lock:
        return json_response(views.preview(hosted, parse(bodies.Move, body)))


@api.post("/games/{game_id}/moves")
def play_move(services: Shared, hosted: Hosted, body: Body, viewer: str | None = None, after: int = 0) -> Response:
    move = parse(bodies.Move, body)
    with hosted.lock:
        watching = move.seat if viewer is None else hosted.viewer(viewer)
        hosted.play(move)
        services.store.save(hosted)
        return json_response(views.view(hosted, watching, after))


@api.post("/games/{game_id}/advance")
def advance(services: Shared, hosted: Hosted, body: Body, viewer: str | None = None, after: int = 0) -> Response:
    step, watching = parse(bodies.AtStep, body).step, hosted.viewer(viewer)
    before = hosted.step
    try:
        with services.thinking():
            hosted.advance(
                step, lambda agent: services.catalog.agent_for(agent, hosted.game, hosted.agent_names.get(agent))
            )
    finally:
        if hosted.step != before:  # an agent that fails may have played some actions first
            services.store.save(hosted)
    with hosted.lock:
        return json_response(views.view(hosted, watching, after))


@api.post("/games/{game_id}/stop")
def stop_game(services: Shared, hosted: Hosted) -> Response:
    with hosted.lock:
        hosted.stopped = True
        services.store.save(hosted)
        return json_response(views.view(hosted, hosted.viewer(None)))


@api.post("/games/{game_id}/forks")
def take_over(services: Shared, hosted: Hosted, body: Body) -> Response:
    fork = parse(bodies.Fork, body)
    with hosted.lock:
        hosted.check_open("taking over")
        forked = hosted.fork(fork.step, fork.seats, checked_seed(fork.seed))
    services.check_agents(hosted.game, fork.seats)
    return services.host(forked, hosted.rules)


@api.get("/games/{game_id}/record")
def download_record(hosted: Hosted, viewer: str | None = None) -> Response:
    with hosted.lock:
        record = hosted.record_for(hosted.viewer(viewer))
    headers = {"Content-Disposition": f'attachment; filename="{record.game.name}-{hosted.id[:6]}.json"'}
    return Response(
        json.dumps(with_checksum(record.to_json()), indent=0), media_type="application/json", headers=headers
    )


@api.get("/games/{game_id}/hint")
def give_hint(services: Shared, hosted: Hosted, viewer: str | None = None) -> Response:
    with hosted.lock:
        hosted.check_step(hosted.step)
        hosted.check_person_to_act(hosted.viewer(viewer))
        step, state = hosted.step, copy_states(hosted.table.state)
    with services.thinking():
        return json_response({"step": step, **hint(hosted.presenter, state)})


@api.get("/games/{game_id}/review")
def review_game(services: Shared, hosted: Hosted, seat: int | None = None) -> Response:
    with hosted.lock:
        hosted.check_open("a review")
        record = hosted.record()
    seat = next(iter(hosted.people), 0) if seat is None else seat
    if len(record.steps) > limits.REVIEWED_STEPS:
        raise Refusal(413, f"the coach reviews games of up to {limits.REVIEWED_STEPS:,} steps")
    with services.thinking():
        return json_response(coach.review(record, seat, names=hosted.names).to_json(MISTAKES_SHOWN))


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return error_response(error.status_code, f"{request.method} {shorten(request.url.path)}: {error.detail}")
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return error_response(400, f"{fault['loc'][-1]}: should be a whole number, not {shorten(fault['input'])}")
    return error_response(error.status if isinstance(error, Refusal) else 400, str(error))


def build_app(catalog: Catalog, store: GameStore, host: str) -> FastAPI:
    # FastAPI's own documentation pages load scripts from another site.
    app = FastAPI(title="Kreeda", version=__version__, openapi_url=None)
    app.state.services = Services(catalog, store)
    app.include_router(api)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers will not run
    for name in catalog.rules:
        if static := presenter_class(name).static:
            app.mount(f"/packs/{name}", StaticFiles(directory=static))
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    app.add_middleware(Guard, host=host)
    for kind in (InputError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    return app
