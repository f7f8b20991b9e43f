"""Lets a caller hear from a long job every few seconds, and cancel it by raising an exception."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Progress = Callable[[int, int], None]  # is told how much is done, and of how much

INTERVAL = 2.0  # s of silence after which the caller hears the same progress again


class _Cancelled(BaseException):
    """Carries the caller's exception past the code that treats an `Exception` as a failed trial or step."""


class _Reporter:
    def __init__(self, progress: Progress, total: int, interval: float | None) -> None:
        self.progress, self.done, self.total, self.interval = progress, 0, total, interval
        self.last_report = time.monotonic()

    def report(self, done: int, total: int) -> None:
        self.done, self.total, self.last_report = done, total, time.monotonic()
        try:
            self.progress(done, total)
        except Exception as error:
            raise _Cancelled from error


_reporter: ContextVar[_Reporter | None] = ContextVar("reporter", default=None)


@contextmanager
def reporting(progress: Progress | None, total: int, interval: float | None = None) -> Iterator[Progress]:
    """Gives the function by which a job reports to `progress`. Meanwhile `beat` repeats the last report.

    Whatever `progress` raises ends the job, and reaches the job's caller unchanged. `interval` replaces
    `INTERVAL`.
    """
    if progress is None:
        yield lambda done, total: None
        return
    reporter = _Reporter(progress, total, interval)
    token = _reporter.set(reporter)
    try:
        yield reporter.report
    except _Cancelled as cancelled:
        raise cancelled.__cause__ or cancelled from None
    finally:
        _reporter.reset(token)


def beat(patience: float = 1.0) -> None:
    """Repeat the last report if there has been none for `patience` intervals. Every long loop calls this."""
    reporter = _reporter.get()
    if reporter and time.monotonic() - reporter.last_report > patience * (reporter.interval or INTERVAL):
        reporter.report(reporter.done, reporter.total)
