"""Many jobs at once, in processes: the engine never releases the interpreter's lock."""

from __future__ import annotations

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

FEW = 3  # jobs; starting workers costs more than this many save


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_jobs(
    job: Callable[[Item], Answer], items: Sequence[Item], *, jobs: int | None = None
) -> Iterator[tuple[int, Answer | Exception]]:
    """Each item's index with its answer, or the exception that it raised, as they finish."""
    workers = min(jobs or (cores() if len(items) > FEW else 1), len(items), 61)
    if workers <= 1:
        for n, item in enumerate(items):
            try:
                answer: Answer | Exception = job(item)
            except Exception as error:
                answer = error
            yield n, answer
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_ignore_interrupts)
    others = set(multiprocessing.active_children())
    try:
        futures = {pool.submit(job, item): n for n, item in enumerate(items)}
        for future in as_completed(futures):
            failure = future.exception()
            yield futures[future], failure if isinstance(failure, Exception) else future.result()
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _ignore_interrupts() -> None:
    """Ctrl-C reaches every process of the terminal. The parent alone answers it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
