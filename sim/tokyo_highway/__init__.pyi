from .files.calibrations import Calibration
from .files.comparisons import Comparison
from .files.loading import load
from .files.piece_sets import PieceSet
from .files.records import Record
from .files.scenarios import Scenario
from .files.starting_files import examples, new, schema
from .files.steps.typed_dicts import Step
from .files.studies import Study
from .lengths import units
from .model.errors import IllegalMove, InputError, SimulationError
from .play.game import Game
from .play.replay import ReplayResult, replay
from .play.run import RunResult, run
from .studies.calibration.calibrate import CalibrationResult, calibrate
from .studies.compare import CompareResult, compare
from .studies.fixing.fix import FixResult, fix
from .studies.review.review import ReviewResult, review
from .studies.selfplay.selfplay import SelfplayResult, selfplay
from .studies.stability.margin import MarginResult, margin
from .studies.stability.odds import OddsResult, odds
from .studies.suite import SuiteResult, suite
from .studies.tracing.trace import TraceResult, trace
from .studies.tuning.export import ExportResult, export
from .studies.tuning.sweep import SweepResult, sweep
from .studies.tuning.tune import TuneResult, tune

__all__ = [
    "Calibration",
    "CalibrationResult",
    "CompareResult",
    "Comparison",
    "ExportResult",
    "FixResult",
    "Game",
    "IllegalMove",
    "InputError",
    "MarginResult",
    "OddsResult",
    "PieceSet",
    "Record",
    "ReplayResult",
    "ReviewResult",
    "RunResult",
    "Scenario",
    "SelfplayResult",
    "SimulationError",
    "Step",
    "Study",
    "SuiteResult",
    "SweepResult",
    "TraceResult",
    "TuneResult",
    "calibrate",
    "compare",
    "examples",
    "export",
    "fix",
    "load",
    "margin",
    "new",
    "odds",
    "replay",
    "review",
    "run",
    "schema",
    "selfplay",
    "suite",
    "sweep",
    "trace",
    "tune",
    "units",
]
