"""The web server and its routes. Only `/` and `/photo` are for users: the others change with the pages."""

from __future__ import annotations

import asyncio
import errno
import os
import socket
import time
import uuid
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ..lengths import units
from ..model.errors import IllegalMove, InputError, SimulationError, quoted
from ..views.replay_page import DRAWING, static, three
from ..views.text import sentence
from . import commands
from .cancelling import SLOW, Cancelled
from .page_state import dialog_choices, page_state
from .photo_routes import PhotoRoutes
from .request_checks import HEADERS, OwnPageOnly, Refusal, answer, in_thread, read_json
from .session import Session
from .timeline import Timeline

STATIC = Path(__file__).with_name("static")
SCRIPTS = (
    "requests.js",
    "connection.js",
    "scene.js",
    "pointer.js",
    "wood.js",
    "toolbar.js",
    "panels.js",
    "hint.js",
    "new_dialog.js",
    "dialogs.js",
    "table.js",
)
PHOTO_SCRIPTS = ("requests.js", "photo_view.js", "photo.js")
LOCK_TIMEOUT = 0.5  # s that a command waits for another to end
LONGEST_WAIT = 5.0  # s that an answer waits for a command to end


class Shown(NamedTuple):
    """The session as it last was. Reading this needs no lock, so it works during a simulation."""

    timeline: Timeline
    view: dict[str, Any]


class _Routes:
    """The handlers of the routes that read or change the session."""

    def __init__(self, session: Session) -> None:
        self.session = session
        with session.lock:
            session.on_change = self._show
            self._show()

    def _show(self) -> None:
        self.shown = Shown(self.session.timeline, {**page_state(self.session), "stamp": uuid.uuid4().hex})

    async def state(self, request: Request) -> Response:
        """The session, or null if the page has it already. Without a stamp, it waits for a command."""
        stamp = request.query_params.get("stamp")
        if stamp is None:
            await self._until_idle()
        task, view = self.session.task, self.shown.view
        if task and (stamp is None or task.seconds > SLOW):
            busy = {"id": task.id, "what": task.what, "seconds": task.seconds}
            view = {**view, "busy": busy, "stamp": task.id}
        return answer(None if stamp == view["stamp"] else view)

    async def cancel(self, request: Request) -> Response:
        """Stop the command that the page was told about, and answer when it has ended."""
        body, task = await read_json(request), self.session.task
        if task and task.id == body.get("id"):
            task.cancel()
            await self._until_idle()
        return answer(None)

    async def _until_idle(self) -> None:
        deadline = time.monotonic() + LONGEST_WAIT
        while time.monotonic() < deadline:
            if self.session.lock.acquire(blocking=False):
                self.session.lock.release()
                break
            await asyncio.sleep(0.02)

    async def ghost(self, request: Request) -> Response:
        body, (timeline, view) = await read_json(request), self.shown
        with units(view["unit"]):
            is_current = body.get("version") == view["version"]
            return answer(commands.ghost(timeline.now, body) if is_current else None)

    async def choices(self, request: Request) -> Response:
        return answer(dialog_choices(self.session))

    async def do(self, request: Request) -> Response:
        body = await read_json(request)
        await in_thread(lambda: self._with_lock(body, lambda: commands.run_command(self.session, body)))
        return answer(self.shown.view)

    async def hint(self, request: Request) -> Response:
        body = await read_json(request)
        await in_thread(lambda: self._with_lock(body, lambda: self.session.set_hint(body.get("on"))))
        return answer(None)

    async def download(self, request: Request) -> Response:
        """A file's text. During a command, the TOML is that of the table before it."""
        body, session, timeline = await read_json(request), self.session, self.shown.timeline
        if session.task and body.get("kind") == "toml":
            return answer(await in_thread(lambda: session.autosave.download(timeline)[0]))
        make = partial(commands.download, session, body.get("kind"))
        return answer(await in_thread(lambda: self._with_lock(body, make)))

    def _with_lock(self, body: Mapping[str, Any], work: Callable[[], Any]) -> Any:
        """Run `work` with the session locked, and only if the page has seen the session's present version."""
        if not isinstance(body.get("version"), str):
            raise Refusal(400, "the request must name the version of the table that it was made for.")
        if not self.session.lock.acquire(timeout=LOCK_TIMEOUT):
            raise Refusal(409, "the table is busy with another step, so this was not done.")
        try:
            if body["version"] != self.session.version:
                raise Refusal(
                    409, "the table has changed meanwhile, perhaps in another tab, so this was not done."
                )
            with units(self.session.unit):
                return work()
        finally:
            self.session.lock.release()


def _file(text: str, kind: str) -> Callable[[Request], Awaitable[Response]]:
    async def send(request: Request) -> Response:
        return Response(text, headers=HEADERS, media_type=f"text/{kind}")

    return send


async def _refused(request: Request, error: Exception) -> Response:
    """Turn an error into a JSON answer with a fitting status."""
    if isinstance(error, HTTPException):
        message = f"there is no {request.method} {quoted(request.url.path)} here. The table is at /."
        return answer({"error": message}, error.status_code)
    status = error.status if isinstance(error, Refusal) else 400 if isinstance(error, InputError) else 422
    message = sentence(error.message if isinstance(error, IllegalMove) else str(error))
    return answer(
        {"error": str(error), "message": message, "cancelled": isinstance(error, Cancelled)}, status
    )


def application(session: Session, port: int) -> Starlette:
    """The web application, with the page's files joined and held in memory."""
    routes = _Routes(session)
    code = "\n".join(('"use strict";', static(*DRAWING), static(*SCRIPTS, folder=STATIC)))
    style = "\n".join((static("stage.css"), static("table.css", folder=STATIC)))
    page = static("table.html", folder=STATIC).replace("{{views}}", static("views.html"))
    return Starlette(
        routes=[
            Route("/", _file(page, "html")),
            Route("/page/three.js", _file(three(), "javascript")),
            Route("/page/table.js", _file(code, "javascript")),
            Route("/page/table.css", _file(style, "css")),
            Route("/photo", _file(static("photo.html", folder=STATIC), "html")),
            Route("/page/photo.js", _file(static(*PHOTO_SCRIPTS, folder=STATIC), "javascript")),
            Route("/page/photo.css", _file(static("stage.css") + static("photo.css", folder=STATIC), "css")),
            *PhotoRoutes(session).routes(),
            Route("/page/state", routes.state),
            Route("/page/choices", routes.choices),
            Route("/page/ghost", routes.ghost, methods=["POST"]),
            Route("/page/do", routes.do, methods=["POST"]),
            Route("/page/cancel", routes.cancel, methods=["POST"]),
            Route("/page/hint", routes.hint, methods=["POST"]),
            Route("/page/download", routes.download, methods=["POST"]),
        ],
        middleware=[Middleware(OwnPageOnly, port=port)],
        exception_handlers=dict.fromkeys(
            (HTTPException, Refusal, Cancelled, InputError, IllegalMove, SimulationError), _refused
        ),
    )


def listen(port: int) -> socket.socket:
    """Open a port that only this computer can reach. Port 0 takes any that is free."""
    listener = socket.socket(proto=socket.IPPROTO_TCP)  # named, so that asyncio sends small answers at once
    try:
        if os.name == "posix":  # on Windows this would let two servers share a port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("127.0.0.1", port))
        listener.listen()
    except OSError as error:
        listener.close()
        why = "is in use, perhaps by another table" if error.errno == errno.EADDRINUSE else "cannot be used"
        raise InputError(f"port {port} {why}. Choose another with --port N, or --port 0 for any.") from None
    return listener


def web_server(session: Session, listener: socket.socket) -> uvicorn.Server:
    """The server for a session. Start it with `run([listener])`."""
    app = application(session, listener.getsockname()[1])
    options: dict[str, Any] = {"lifespan": "off", "ws": "none", "proxy_headers": False}
    return uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1, **options))
