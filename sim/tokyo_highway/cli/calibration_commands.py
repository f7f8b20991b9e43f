"""`highway calibrate`.

The job is imported only after the input has been checked, so that bad input is refused without waiting
for the physics engine to load.
"""

from __future__ import annotations

from types import SimpleNamespace

from ..files.calibrations import Calibration
from ..files.loading import as_kind
from ..model.errors import printable
from . import outputs
from .console import FAILED, OK, complain, progress_bar, show
from .suite import changes


def calibrate_command(arguments: SimpleNamespace) -> int:
    calibration = as_kind(Calibration, arguments.file, pieces=arguments.pieces, changes=changes(arguments))
    outputs.check(arguments, calibration)
    from ..studies.calibration.calibrate import calibrate

    with progress_bar("Tilting, then fitting") as progress:
        result = calibrate(calibration, pieces=arguments.pieces, set=changes(arguments), progress=progress)
    report = str(result)
    if result.piece_set and arguments.out:
        if outputs.attempt(arguments, arguments.out, result.save):
            report += "\n\n" + printable(f"Wrote {arguments.out}. Every command takes it with --pieces.")
    elif result.piece_set:
        report += "\n\n--out FILE saves the piece set."
    elif arguments.out:
        complain(f"{arguments.out} was not written, because the readings decide no key.")
    outputs.draw(arguments, result)
    return show(arguments, OK if result.piece_set else FAILED, result.to_dict(), report)
