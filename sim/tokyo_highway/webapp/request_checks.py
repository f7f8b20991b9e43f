"""What every route shares: the checks of a request, reading it, working on it, and answering."""

from __future__ import annotations

import asyncio
import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NoReturn

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ..model import limits
from ..model.errors import quoted

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Refusal(Exception):
    """A request is refused with this HTTP status and message."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def answer(data: Any, status: int = 200) -> Response:
    """A JSON response with the security headers."""
    return Response(
        json.dumps(data, separators=(",", ":"), default=dict), status, HEADERS, "application/json"
    )


class OwnPageOnly:
    """Refuses requests from other web sites. Any site that the user visits can send some to this port."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app = app
        self.hosts = [f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        problem = self._problem(Headers(scope=scope), scope["path"]) if scope["type"] == "http" else None
        await (answer({"error": problem}, 403) if problem else self.app)(scope, receive, send)

    def _problem(self, headers: Headers, path: str) -> str | None:
        host = ", ".join(headers.getlist("host")).lower()
        if host not in self.hosts:
            return f"the Host {quoted(host)} is not this table's. Open http://{self.hosts[0]}/."
        for origin in headers.getlist("origin"):
            if origin.lower() not in (f"http://{own}" for own in self.hosts):
                return f"the Origin {quoted(origin)} is not this table's page, which is http://{host}."
        if path not in ("/", "/photo") and headers.get("sec-fetch-site", "none") not in (
            "none",
            "same-origin",
        ):
            return "only the table's own page may ask for this."
        return None


async def read_body(request: Request, content_type: str, most: int) -> bytes:
    """The request's body, which must be of this type and have at most so many bytes."""
    too_large = Refusal(413, f"the request is larger than the limit of {most / 1e6:g} MB.")
    if int(request.headers.get("content-length", "0")) > most:
        raise too_large
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != content_type:
        raise Refusal(415, f"the request must have the Content-Type {content_type}.")
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                raise too_large
    except ClientDisconnect:
        raise Refusal(400, "the request was cut short.") from None
    return bytes(body)


async def read_json(request: Request) -> dict[str, Any]:
    """The request's body, which must be a JSON object within the size limit."""
    data = await read_body(request, "application/json", limits.REQUEST_BYTES)
    try:
        body = json.loads(data, parse_constant=_not_a_number)
    except (ValueError, RecursionError) as error:
        raise Refusal(400, f"the request is not valid JSON: {str(error)[:100]}.") from None
    if not isinstance(body, dict):
        raise Refusal(400, "the request must be a JSON object.")
    return body


def _not_a_number(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a number")


async def in_thread(work: Callable[[], Any]) -> Any:
    """Run `work` on a thread that Ctrl-C need not wait for."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        return await asyncio.wrap_future(future)
    except asyncio.CancelledError:
        raise Refusal(503, "the table was closed before this step had ended.") from None
