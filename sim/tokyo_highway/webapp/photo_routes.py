"""The routes of the page on which a photo is marked, at /photo."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ..files import disk
from ..files.marks import Marks
from ..files.records import Record
from ..lengths import units
from ..model import limits
from ..model.errors import InputError, Where
from ..model.frozen import changed
from ..studies.review.review import review
from ..studies.tracing.sketch import sketch
from ..studies.tracing.trace import trace
from ..views.text import sentence
from ..views.trace import trace_headline
from .cancelling import Job
from .dimensions import for_edition
from .marked_photos import MarkedPhotos
from .request_checks import HEADERS, Refusal, answer, in_thread, read_body, read_json
from .session import Session

# The review is one file with its scripts inside, and its own policy forbids it any request.
REVIEW_HEADERS = {**HEADERS, "Content-Security-Policy": "frame-ancestors 'none'"}


def review_html(record: Record) -> str:
    return review(record).html()


class PhotoRoutes:
    """Every request that has marks saves them first, so that a refusal loses nothing."""

    def __init__(self, session: Session) -> None:
        self.session, self.photos = session, MarkedPhotos(session.autosave.saved_sessions.folder)
        self._lock = threading.Lock()
        self._job: Job | None = None

    def routes(self) -> list[Route]:
        return [
            Route("/page/photo/latest", self.latest),
            Route("/page/photo/open", self.open, methods=["POST"]),
            Route("/page/photo/sketch", self.sketch, methods=["POST"]),
            Route("/page/photo/trace", self.trace, methods=["POST"]),
            Route("/page/photo/review", self.review, methods=["POST"]),
            Route("/page/photo/{name}.jpg", self._kept(".jpg", "image/jpeg", HEADERS)),
            Route("/page/photo/{name}.toml", self._kept(".toml", "text/plain", HEADERS)),
            Route("/page/photo/{name}.html", self._kept(".html", "text/html", REVIEW_HEADERS)),
        ]

    async def latest(self, request: Request) -> Response:
        return answer(self.photos.latest())

    async def open(self, request: Request) -> Response:
        data = await read_body(request, "application/octet-stream", limits.PHOTO_BYTES)
        return answer(await in_thread(lambda: self.photos.add(data)))

    async def sketch(self, request: Request) -> Response:
        def drawn(table: dict[str, Any], path: Path) -> dict[str, Any] | None:
            try:
                found = sketch(_marks(table, path))
            except InputError as error:
                found = {"problem": str(error)}
            return {**found, "problem": found["problem"] and sentence(found["problem"])}

        return answer(await self._with_marks(await read_json(request), drawn))

    async def trace(self, request: Request) -> Response:
        def traced(table: dict[str, Any], path: Path) -> dict[str, Any]:
            result = trace(marks := _marks(table, path))
            heights = {name: pillar.discs for name, pillar in result.pillars.items()}
            told = {"headline": trace_headline(result), "record": result.text()}
            return {**result.to_dict(), **told, "sketch": sketch(marks, heights)}

        return answer(await self._with_marks(await read_json(request), traced))

    async def review(self, request: Request) -> Response:
        """Write the page of the replay and the review beside the photo, and give its address."""
        body = await read_json(request)
        record = await self._with_marks(body, lambda table, path: trace(_marks(table, path)).record())
        if self._job:
            self._job.cancel()
        job = self._job = Job(self.session.worker, review_html, record)
        while not job.future.done():
            if await request.is_disconnected():
                job.cancel()
            await asyncio.sleep(0.2)
        if job.future.cancelled() or not (page := job.future.result()):
            raise Refusal(409, "the review was cancelled.")
        disk.write_bytes(self.photos.photo_file(body["name"]).with_suffix(".html"), page.encode())
        return answer({"address": f"/page/photo/{body['name']}.html"})

    async def _with_marks(self, body: dict[str, Any], work: Callable[[dict[str, Any], Path], Any]) -> Any:
        """Save the request's marks with the table's pieces, and do `work` on what was saved."""

        def run() -> Any:
            with self._lock:
                pieces = for_edition(self.session.timeline.now.settings, "boxed")
                path = self.photos.keep(body.get("name"), body.get("marks"), pieces)
                table = disk.read_table(path, Where())
            with units(self.session.unit):
                return work(table, path)

        return await in_thread(run)

    def _kept(self, suffix: str, kind: str, headers: dict[str, str]) -> Callable[[Request], Response]:
        def send(request: Request) -> Response:
            path = self.photos.photo_file(request.path_params["name"]).with_suffix(suffix)
            return Response(disk.read_bytes(path, limits.PHOTO_BYTES, Where()), 200, headers, kind)

        return send


def _marks(table: dict[str, Any], path: Path) -> Marks:
    """The marks of a saved file. Messages do not name that file, which the user has never seen."""
    try:
        return changed(Marks.unchecked(table, path), where=Where())
    except InputError as error:
        raise InputError(str(error).removeprefix(f"{path}: ")) from None
