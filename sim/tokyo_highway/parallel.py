"""Runs many jobs in parallel on any executor. The default is processes, because PyBullet holds the GIL."""

from __future__ import annotations

import itertools
import logging
import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from typing import Any, TypeVar

from .model.errors import ExecutorError, InputError, SimulationError
from .progress import beat

Item = TypeVar("Item")
Answer = TypeVar("Answer")

FEW = 3  # jobs; starting workers costs more than this many save
IN_FLIGHT = 256  # on an executor whose size is not known
PATIENCE = 20.0  # s that a Dask cluster may be silent or without workers; a worker restarts in a few
POLL = 0.5  # s between two checks of an executor on which no job has finished
MOST_WORKERS = 61  # the limit of a process pool on Windows
ADVICE = "Check that the workers and any scheduler are running, each with this release of the program."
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
    """Yield each item's index with its answer, or with the exception that the job raised, as they finish.

    A failure of the executor is never yielded as an item's answer. It raises `ExecutorError`.
    """
    workers = min(jobs or (cores() if len(items) > FEW else 1), len(items))
    if isinstance(executor, LocalPool):
        yield from _on_local_pool(executor, pickle.dumps(job), items)
    elif executor:
        yield from _on_executor(executor, pickle.dumps(job), items)
    elif workers > 1:
        with LocalPool(workers) as pool:
            yield from _on_local_pool(pool, pickle.dumps(job), items)
    else:
        for n, item in enumerate(items):
            try:
                answer: Answer | Exception = job(item)
            except Exception as error:
                answer = error
            yield n, answer


def raise_if_machine_failed(error: BaseException | None) -> None:
    """Raise `ExecutorError` if a job failed for lack of a library, of memory or of disk space."""
    if isinstance(error, ExecutorError):
        raise error
    if isinstance(error, ImportError | MemoryError | OSError):
        raise ExecutorError(
            f"a machine could not do its part of the work ({_describe_error(error)})."
        ) from error


class LocalPool(Executor):
    """Worker processes that serve many calls of `map_jobs`, which replaces them if one of them dies."""

    def __init__(self, workers: int) -> None:
        self.workers = min(workers, MOST_WORKERS)
        self._stack = ExitStack()
        self._pool: Executor | None = None

    def submit(self, fn: Callable[..., Answer], /, *args: Any, **kwargs: Any) -> Future[Answer]:
        if self._pool is None:
            self._pool = self._stack.enter_context(processes(self.workers))
        return self._pool.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """End the processes. The next `submit` starts new ones."""
        self.__exit__(None, None, None)

    def __exit__(self, *exception: Any) -> None:
        self._pool = None
        self._stack.__exit__(*exception)


def _on_executor(executor: Executor, packed: bytes, items: Sequence[Any]) -> Iterator[tuple[int, Any]]:
    unfinished: dict[int, Future[Any] | None] = {}
    try:
        yield from _run(executor, packed, items, iter(range(len(items))), IN_FLIGHT, unfinished)
    except ExecutorError:
        raise
    except Exception as error:
        raise _executor_failed(error) from error
    finally:
        for future in filter(None, unfinished.values()):
            future.cancel()


def _on_local_pool(pool: LocalPool, packed: bytes, items: Sequence[Any]) -> Iterator[tuple[int, Any]]:
    """Run jobs on local processes. If a worker dies, the pool loses all its jobs, so they are rerun in a
    new pool.

    A job that is lost twice is run alone, to find out whether it is the cause.
    """
    rest = iter(range(len(items)))
    lost: set[int] = set()
    again: Iterator[int] = iter(())
    try:
        while True:
            unfinished: dict[int, Future[Any] | None] = {}
            try:
                numbers = itertools.chain(again, rest)
                yield from _run(pool, packed, items, numbers, 4 * pool.workers, unfinished)
                return
            except BrokenExecutor:
                pool.shutdown()
            for n in sorted(lost.intersection(unfinished)):
                yield n, _run_alone(pool, packed, items[n])
            again = iter([*again, *(n for n in unfinished if n not in lost)])
            lost.update(unfinished)
    except ExecutorError:
        raise
    except Exception as error:
        raise _executor_failed(error) from error
    except BaseException as stop:  # Ctrl-C, or no more answers are wanted: end the jobs that are under way
        pool.__exit__(type(stop), stop, stop.__traceback__)
        raise


def _run_alone(pool: LocalPool, packed: bytes, item: Any) -> Any:
    """Run one job by itself. It counts as the cause of a crash only if it twice kills a pool that was
    working.
    """
    for _ in range(2):
        try:
            pool.submit(_check_loads, packed).result()
        except BrokenExecutor as error:
            raise ExecutorError(
                "the worker processes end as soon as they start. Try it with one job. "
                'In a script, put the call under `if __name__ == "__main__":`.'
            ) from error
        try:
            return pool.submit(_call, packed, item).result()
        except BrokenExecutor:
            pool.shutdown()
    return SimulationError("its process died each time that it was tried")


def _run(
    executor: Executor,
    packed: bytes,
    items: Sequence[Any],
    numbers: Iterator[int],
    most: int,
    unfinished: dict[int, Future[Any] | None],
) -> Iterator[tuple[int, Any]]:
    """Submit at most `most` jobs at a time, so that memory does not grow with the number of jobs.

    Whatever this raises comes from the executor. `unfinished` then holds the jobs that got no answer.
    """
    watch = _ClusterWatch(executor)
    retried: set[int] = set()
    while True:
        for n in itertools.islice(numbers, most - len(unfinished)):
            unfinished[n] = None  # so that it is not forgotten if `submit` raises
            unfinished[n] = executor.submit(_call, packed, items[n])
        if not unfinished:
            return
        wait(list(filter(None, unfinished.values())), timeout=POLL, return_when=FIRST_COMPLETED)
        # `wait` overlooks a future that was cancelled in a queue, so each one is asked.
        done = [(n, future) for n, future in unfinished.items() if future and future.done()]
        watch.check(answered=bool(done))
        beat(patience=5)  # workers take seconds to start, and that is no news
        for n, future in done:
            if future.cancelled():
                raise ExecutorError(
                    "the executor cancelled a job, so there is no result. "
                    "Was it shut down, or was its scheduler lost?"
                )
            error = future.exception()
            if error is None:
                del unfinished[n]
                yield n, future.result()
            elif isinstance(error, BrokenExecutor | KeyboardInterrupt):
                raise error
            elif n in retried:
                raise _executor_failed(error) from error
            else:  # Dask fails a job whose worker is lost just as its answer is being fetched
                retried.add(n)
                unfinished[n] = executor.submit(_call, packed, items[n])


class _ClusterWatch:
    """Notices that a Dask cluster has lost its scheduler or all its workers. Dask would wait for ever."""

    def __init__(self, executor: Executor) -> None:
        is_dask = type(executor).__module__.startswith("distributed.")
        self.client: Any = getattr(executor, "_client", None) if is_dask else None
        self.connection = getattr(self.client, "scheduler_comm", None)  # a new one is made on reconnecting
        self.last_well = time.monotonic()

    def check(self, answered: bool) -> None:
        if self.client is None:
            return
        if self.client.status != "running" or self.client.scheduler_comm is not self.connection:
            raise ExecutorError("the connection to the Dask scheduler was lost, so there is no result.")
        problem = None if answered else self._problem()
        if problem is None:
            self.last_well = time.monotonic()
        elif time.monotonic() - self.last_well > PATIENCE:
            raise ExecutorError(
                f"the Dask scheduler {problem} for {PATIENCE:g} seconds, so there is no result. {ADVICE}"
            )

    def _problem(self) -> str | None:
        try:
            return None if self.client.nthreads(callback_timeout=PATIENCE / 4) else "has had no worker"
        except Exception:
            return "has not answered"


def _describe_error(error: BaseException) -> str:
    text = " ".join(str(error).split())[:300].rstrip(".")
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def _executor_failed(error: BaseException) -> ExecutorError:
    return ExecutorError(f"the workers failed, so there is no result ({_describe_error(error)}). {ADVICE}")


@lru_cache(maxsize=2)
def _unpacked(packed: bytes) -> Any:
    return pickle.loads(packed)


def _check_loads(packed: bytes) -> None:
    _unpacked(packed)


def _call(packed: bytes, item: Any) -> Any:
    """Run in a worker. The job's own exception is returned, so that only the executor's are raised."""
    job = _unpacked(packed)
    try:
        return job(item)
    except Exception as error:
        try:
            pickle.loads(pickle.dumps(error))
        except Exception:  # it could not be sent back
            return RuntimeError(_describe_error(error))
        return error


@contextmanager
def processes(workers: int) -> Iterator[Executor]:
    others = set(multiprocessing.active_children())
    unset = [name for name in THREADS if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "1"))  # for the workers, which have a core each
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_start_worker)
    try:
        with _children_ignore_ctrl_c():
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
def _children_ignore_ctrl_c() -> Iterator[None]:
    """Make new child processes ignore Ctrl-C. The terminal sends it to all, but only the parent should
    react.
    """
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
    with ExitStack() as stack:
        # Dask logs a traceback for each job that a lost cluster had. One `ExecutorError` reports them all.
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable(logging.CRITICAL)
        try:
            client = Client(address, timeout=5, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler: no Dask scheduler answers at {address!r} ({error}).") from None
        try:
            _wait_for_a_worker(client, address)
            yield client.get_executor(pure=False)
        finally:
            with suppress(Exception):  # a scheduler that was lost cannot confirm it
                client.close(timeout=5)


def _wait_for_a_worker(client: Any, address: str) -> None:
    deadline = time.monotonic() + PATIENCE
    try:
        while not client.nthreads(callback_timeout=PATIENCE):
            if time.monotonic() > deadline:
                raise InputError(f"--scheduler: {address} has no worker. Start one: dask worker {address}")
            time.sleep(POLL)
    except InputError:
        raise
    except Exception as error:
        raise _executor_failed(error) from error
