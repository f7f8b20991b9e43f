"""`highway review`. The job is imported only after the input has been checked."""

from __future__ import annotations

from types import SimpleNamespace

from ..files.loading import as_kind
from ..files.records import Record
from . import outputs
from .console import FAILED, INTERRUPTED, OK, show
from .study_options import running
from .suite import changes


def review_command(arguments: SimpleNamespace) -> int:
    record = as_kind(Record, arguments.file, pieces=arguments.pieces, changes=changes(arguments))
    outputs.check(arguments, record)
    from ..studies.review.review import POSITIONS, review

    with running(arguments, "Turns") as options:
        result = review(
            record,
            positions=arguments.positions or POSITIONS,
            unsteadiness=arguments.unsteadiness,
            follow=arguments.follow,
            until=arguments.until,
            fit=arguments.fit,
            **options,
        )
    outputs.draw(arguments, result)
    status = INTERRUPTED if result.interrupted else FAILED if result.replay.illegal else OK
    return show(arguments, status, result.to_dict(), str(result))
