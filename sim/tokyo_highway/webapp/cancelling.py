"""Stop work that is no longer wanted: a command on its thread, or a job in the worker process."""

from __future__ import annotations

import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from ..progress import reporting

CHECK_EVERY = 0.1  # s of simulating between two looks at whether the work is still wanted
SLOW = 0.6  # s after which the page shows that a command is under way, and offers Cancel


class Cancelled(Exception):
    """The work was stopped, and has changed nothing."""


def _until(is_cancelled: Callable[[], bool]) -> AbstractContextManager[Any]:
    def check(_done: int, _total: int) -> None:
        if is_cancelled():
            raise Cancelled("it was cancelled, and the table is as it was.")

    return reporting(check, 0, CHECK_EVERY)


class Task:
    """A command that is under way. Another thread may read it and cancel it."""

    def __init__(self, what: str) -> None:
        self.what, self.id, self._began = what, uuid.uuid4().hex, time.monotonic()
        self._cancelled = threading.Event()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def cancel(self) -> None:
        self._cancelled.set()

    def running(self) -> AbstractContextManager[Any]:
        """Within this block, a simulation raises `Cancelled` soon after `cancel` is called."""
        return _until(self._cancelled.is_set)


class Job:
    """A call on the worker. To cancel one that is running, a file is made, for which it keeps looking."""

    def __init__(self, worker: Executor, function: Callable[..., Any], *arguments: Any) -> None:
        self._flag = Path(tempfile.gettempdir()) / f"highway-cancel-{uuid.uuid4().hex}"
        self.future: Future[Any] = worker.submit(_run_until, self._flag, function, *arguments)

    def cancel(self) -> None:
        if not self.future.cancel() and not self.future.done():
            with suppress(OSError):  # then the job runs to its end
                self._flag.touch()
            self.future.add_done_callback(lambda _: self._flag.unlink(missing_ok=True))


def _run_until(flag: Path, function: Callable[..., Any], *arguments: Any) -> Any:
    with _until(flag.exists):
        return None if flag.exists() else function(*arguments)
