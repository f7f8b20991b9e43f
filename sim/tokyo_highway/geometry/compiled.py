"""Compiles the hot loops of contacts and statics with Numba, and gives them arithmetic on tuples.

The machine code is cached beside the sources, or in the user's cache folder if the install is read-only.
Compiled functions allocate nothing: their caller passes in every array. That halves the time to compile.
"""

from __future__ import annotations

import math
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np

from ..model import space
from ..model.space import Quat, Vec

F = TypeVar("F", bound=Callable[..., Any])
Row = Any  # one element of an array of records, whose fields compiled code reads as attributes

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# These modules are compiled by processes of their own, while this one compiles the contacts.
_IN_PARALLEL = ("tokyo_highway.statics.solver", "tokyo_highway.physics.friction")
_ONLY = "TOKYO_HIGHWAY_COMPILE_ONLY"  # tells such a process its module
_compilers: dict[str, subprocess.Popen[bytes] | None] = {}


def inner(function: F) -> F:
    """Compile a function that only other compiled functions call."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inner_sum(function: F) -> F:
    """Like `inner`, for a long sum whose terms may be added in any order, and so several at a time."""
    return cast(
        F, numba.njit(no_cpython_wrapper=True, fastmath={"contract", "reassoc"}, **_OPTIONS)(function)
    )


def entry(*examples: Any) -> Callable[[F], F]:
    """Compile a function that Python calls, for arguments like these, or load it from the cache."""

    def decorate(function: F) -> F:
        dispatcher = numba.njit(cache=True, **_OPTIONS)(function)
        if os.environ.get(_ONLY, function.__module__) != function.__module__:
            return cast(F, dispatcher)
        if compiler := _compilers.get(function.__module__):
            compiler.wait()
        with numba.core.event.install_listener("numba:compile", _Notice()):
            dispatcher.compile(tuple(map(numba.typeof, examples)))
        dispatcher.disable_compile()
        return cast(F, dispatcher)

    return decorate


class _Notice(numba.core.event.Listener):  # type: ignore[misc]
    """When the first function is not in the cache, tells the user so, and starts the other compilers."""

    def on_start(self, event: object) -> None:
        if _compilers or _ONLY in os.environ:
            return
        _compilers.update(dict.fromkeys(_IN_PARALLEL))
        if sys.stderr:
            print("Compiling. This is done once, and takes up to twenty seconds.", file=sys.stderr)
        for module in (module for module in _IN_PARALLEL if module not in sys.modules):
            settings = {**os.environ, _ONLY: module, "PYTHONPATH": os.pathsep.join(sys.path)}
            with suppress(OSError):  # this process then compiles that module too
                _compilers[module] = subprocess.Popen(
                    [sys.executable, "-P", "-c", f"import {module}"], env=settings, stderr=subprocess.DEVNULL
                )

    def on_end(self, event: object) -> None:
        pass


sub, scale, dot, cross = inner(space.sub), inner(space.scale), inner(space.dot), inner(space.cross)
rotate, compose, inverse = inner(space.rotate), inner(space.compose), inner(space.inverse)


@inner
def add(a: Vec, b: Vec) -> Vec:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


@inner
def length(a: Vec) -> float:
    return math.sqrt(dot(a, a))


@inner
def vec(field: np.ndarray) -> Vec:
    return (field[0], field[1], field[2])


@inner
def quat(field: np.ndarray) -> Quat:
    return (field[0], field[1], field[2], field[3])


@inner
def store(field: np.ndarray, a: Vec) -> None:
    field[0], field[1], field[2] = a


@inner
def store_quat(field: np.ndarray, q: Quat) -> None:
    field[0], field[1], field[2], field[3] = q
