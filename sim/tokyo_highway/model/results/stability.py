"""The results of `margin` and `odds`."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..frozen import FrozenMap
from ..json_result import JsonResult
from ..lazy import lazy_fields
from ..recording import CloseCall, Verdict
from ..space import Vec


@dataclass(frozen=True)
class FailureMode:
    """How a structure gives way on a tilted table."""

    tilt: float
    toward: float
    mode: str  # "tips" or "slides"
    weakest: tuple[str, ...]  # the pieces that move, from the lowest up
    joint: tuple[str, str] | None  # a piece, and what it is on


@dataclass(frozen=True)
class JointLoad(JsonResult):
    """The load at the contact between a piece and its support."""

    piece: str
    on: str
    load: float  # the force that presses them together, as a weight in grams
    at: Vec
    margin: float | None = None  # degrees, if the weaker joints were glued; only the page has it

    _json_omit = ("margin",)


@dataclass(frozen=True)
class JointForce(JsonResult):
    """The whole force on a piece in one contact, as a weight in grams along the board's axes."""

    piece: str
    on: str
    at: Vec  # the centre of pressure
    force: Vec


@dataclass(frozen=True)
class AsBuilt(JsonResult):
    """The margins of builds with random errors, in degrees. A build that falls counts as 0°."""

    median: float
    low: float  # the 5th percentile
    high: float  # the 95th
    trials: int
    fell: int
    seed: int
    tolerance: FrozenMap[float]


@lazy_fields("as_built", "slack", "slack_piece", "slack_toward")
@dataclass(frozen=True)
class MarginData(JsonResult):
    """The fields of a `MarginResult`."""

    title: str
    stands: bool
    tilt: float
    toward: float | None
    mode: str | None
    weakest: tuple[str, ...]
    joint: tuple[str, str] | None
    bump: float | None  # the sideways acceleration that equals the tilt, as a multiple of gravity
    method: str  # "statics" or "pybullet"
    note: str | None  # why it was simulated
    loads: tuple[JointLoad, ...]
    engine: str = field(repr=False)
    close_calls: tuple[CloseCall, ...] = field(default=(), kw_only=True)  # of the build
    warnings: tuple[str, ...] = field(default=(), kw_only=True)
    # The least shift of one seat that brings it down, in mm; the piece; and the direction. None if none does.
    slack: float | None = field(default=None, kw_only=True, compare=False)
    slack_piece: str | None = field(default=None, kw_only=True, compare=False)
    slack_toward: float | None = field(default=None, kw_only=True, compare=False)
    as_built: AsBuilt | None = field(default=None, kw_only=True, compare=False)  # None with no trials
    forces: tuple[JointForce, ...] = field(default=(), kw_only=True)  # on a level table

    _json_keys = (
        *("title", "stands", "tilt", "toward", "mode", "weakest", "joint", "bump", "method", "note"),
        *("loads", "close_calls", "warnings", "close", "slack", "slack_piece", "slack_toward"),
        *("as_built", "forces"),
    )

    @property
    def close(self) -> bool:
        """Whether it is a close call that the structure stands on a level table."""
        return bool(self.close_calls)


@dataclass(frozen=True)
class FailureCount(JsonResult):
    """How many trials failed at the same step, with the same piece, in the same way."""

    step: int
    piece: str
    how: str  # "goes" or "eliminated"
    count: int
    trial: int  # the first of them


@dataclass(frozen=True)
class ErrorCost(JsonResult):
    """How many failed trials stand when they are built again without one kind of error."""

    error: str  # a key of `[tolerance]`
    saved: int
    repeated: int
    share: float  # of the repeated trials that were saved
    interval: tuple[float, float]


@dataclass(frozen=True)
class OddsData(JsonResult):
    """The fields of an `OddsResult`."""

    title: str
    stands: float | None  # None if it was interrupted before any trial had finished
    interval: tuple[float, float] | None
    trials: int
    in_engine: int  # how many trials needed PyBullet, because statics could not decide them
    crashed: int
    crash: str | None  # the first one's error
    failures: tuple[FailureCount, ...]  # the commonest first
    exact: Verdict | None  # of the build with no errors
    seed: int
    interrupted: bool
    warnings: tuple[str, ...] = field(default=(), kw_only=True)  # of the exact build
    tolerance: FrozenMap[float] = field(default_factory=FrozenMap, kw_only=True)
    error_costs: tuple[ErrorCost, ...] = field(default=(), kw_only=True)  # the greatest first
    costliest: tuple[str, ...] = field(default=(), kw_only=True)  # several, if the trials cannot tell which
