"""Many jobs at once, on any executor. The default is processes: the engine holds the interpreter's lock."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

from ..model.errors import InputError

Item = TypeVar("Item")
Answer = TypeVar("Answer")

FEW = 3  # jobs; starting workers costs more than this many save
IN_FLIGHT = 256  # on an executor whose size is not known
THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_jobs(
    job: Callable[[Item], Answer],
    items: Sequence[Item],
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Generator[tuple[int, Answer | Exception], None, None]:
    """Each item's index with its answer, or the exception that it raised, as they finish. None is dropped."""
    workers = min(jobs or (cores() if len(items) > FEW else 1), len(items), 61)
    if executor:
        yield from _on(executor, job, items, iter(range(len(items))), IN_FLIGHT)
    elif workers <= 1:
        for n, item in enumerate(items):
            try:
                answer: Answer | Exception = job(item)
            except Exception as error:
                answer = error
            yield n, answer
    else:
        yield from _in_processes(job, items, workers)


def _in_processes(
    job: Callable[[Item], Answer], items: Sequence[Item], workers: int
) -> Iterator[tuple[int, Answer | Exception]]:
    """A worker that dies takes its pool down. The pool's jobs are then tried singly, to find the cause."""
    suspects: deque[int] = deque()
    numbers = iter(range(len(items)))
    while True:
        with processes(workers) as pool:
            for n, answer in _on(pool, job, items, numbers, 4 * workers, stop_if_broken=True):
                if isinstance(answer, BrokenExecutor):
                    suspects.append(n)
                else:
                    yield n, answer
        if not suspects:
            return
        while suspects:
            with processes(1) as pool:
                yield from _on(pool, job, items, _drain(suspects), 1, stop_if_broken=True)


def _drain(queue: deque[int]) -> Iterator[int]:
    while queue:
        yield queue.popleft()


def _on(
    executor: Executor,
    job: Callable[[Item], Answer],
    items: Sequence[Item],
    numbers: Iterator[int],
    most: int,
    stop_if_broken: bool = False,
) -> Iterator[tuple[int, Answer | Exception]]:
    """Keep a bounded number of jobs under way, so that memory does not grow with their count."""
    packed = pickle.dumps(job)
    running: dict[Future[Answer], int] = {}
    broken = False
    try:
        while True:
            while (
                len(running) < most
                and not (broken and stop_if_broken)
                and (n := next(numbers, None)) is not None
            ):
                try:
                    running[executor.submit(_call, packed, items[n])] = n
                except BrokenExecutor as error:
                    broken = True
                    yield n, error
            if not running:
                return
            for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                try:
                    answer: Answer | Exception = future.result()
                except Exception as error:
                    answer, broken = error, broken or isinstance(error, BrokenExecutor)
                yield running.pop(future), answer
    finally:
        for future in running:
            future.cancel()


@lru_cache(maxsize=2)
def _unpacked(packed: bytes) -> Any:
    return pickle.loads(packed)


def _call(packed: bytes, item: Any) -> Any:
    return _unpacked(packed)(item)


@contextmanager
def processes(workers: int) -> Iterator[Executor]:
    others = set(multiprocessing.active_children())
    unset = [name for name in THREADS if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "1"))  # for the workers, which have a core each
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_start_worker)
    try:
        with _deaf_children():
            for _ in range(workers):
                pool.submit(int)
        yield pool
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        for name in unset:
            os.environ.pop(name, None)


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Ctrl-C reaches every process of the terminal, and only the parent should answer it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # which children inherit
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The executor of a Dask scheduler, whose workers must have this same release installed."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. Install the extra, in a clone with: pip install ".[dask]"'
        ) from None
    try:
        client = Client(address, timeout=5, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler: no Dask scheduler answers at {address!r} ({error}).") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=20)
        except TimeoutError:
            raise InputError(
                f"--scheduler: {address} has no worker. Start one: dask worker {address}"
            ) from None
        yield client.get_executor(pure=False)
