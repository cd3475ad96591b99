"""What every request passes first: who may ask, how much they may send, and the headers of every answer."""

import ipaddress
import json
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kreeda.web import limits

LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")
EVERY_ADDRESS = ("0.0.0.0", "::")
ANSWER_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def json_response(data: object, status: int = 200) -> Response:
    """Escaping all but ASCII lets any name through, even half a surrogate pair."""
    return Response(json.dumps(data, allow_nan=False), status, media_type="application/json")


def error_response(status: int, message: str) -> Response:
    return json_response({"error": message}, status)


class Guard:
    def __init__(self, app: ASGIApp, host: str) -> None:
        self.app, self.host = app, host.lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(ANSWER_HEADERS)
            await send(message)

        answer = (self._refusal(scope) if scope["type"] == "http" else None) or self.app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return error_response(403, "the Host header does not name this server")
        # A link from another site may open the page; nothing on that site may use the API.
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and scope["path"].startswith("/api")
        if is_foreign or headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return error_response(403, "requests from another site's page are refused")
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but it cannot use a bare address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in (*LOCAL_NAMES, self.host):
                return True
            ipaddress.ip_address(name)
        except ValueError:
            return False
        return self.host in EVERY_ADDRESS


def check_size(size: int) -> None:
    if size > limits.BODY_BYTES:
        raise limits.Refusal(413, f"the request is larger than the limit of {limits.BODY_BYTES:,} bytes")
