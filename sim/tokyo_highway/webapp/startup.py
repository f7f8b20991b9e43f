"""Put the user's file or last session on the table, while the server already answers."""

from __future__ import annotations

import threading
from collections.abc import Callable

from ..files.loading import Loaded
from ..files.records import read_rules
from ..files.settings import PieceSettings
from ..lengths import units
from ..model.errors import InputError, SimulationError, Where
from .autosave import content_of
from .cancelling import Cancelled
from .dimensions import for_edition
from .session import Session
from .timeline import check_openable, open_document

HEAD_START = 1.0  # s; an error within this time ends the command, and a later one is shown on the page


def start_opening(
    session: Session, document: Loaded | None, settings: PieceSettings, complain: Callable[[str], None]
) -> None:
    """Lay an empty table, and open the real one on another thread. Returns after `HEAD_START` at the most."""
    if document:
        check_openable(document)
    settings.resolve()
    with session.lock:
        session.new(None, None, for_edition(settings, settings.edition))
        session.after_change()
    errors: list[Exception] = []
    serving = threading.Event()

    def run() -> None:
        with session.lock, units(session.unit):
            try:
                with session.cancellable("Opening"):
                    _open(session, document, settings, complain)
            except Cancelled:
                session.notice = "Opening was cancelled, and nothing is lost: it is under Open."
            except (InputError, SimulationError) as error:
                errors.append(error)
                session.notice = f"It cannot be opened: {error}"
                if serving.is_set():
                    complain(str(error))
            session.after_change()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(HEAD_START)
    if errors:
        raise errors[0]
    serving.set()


def _open(
    session: Session, document: Loaded | None, settings: PieceSettings, complain: Callable[[str], None]
) -> None:
    """Resume the last autosave if it had the same file and options. Otherwise start afresh."""
    autosave = session.autosave
    kept, newer = autosave.last_session()
    if kept:
        try:
            session.resume(kept)
            session.notice = session.notice or "This is the table as you left it. New and Open start another."
            return
        except (InputError, SimulationError) as error:
            complain(f"the last table cannot be opened again, and stays where it is. {error}")
    if document:
        source = autosave.source
        session.start(
            open_document(document, settings),
            bound=True,
            saved=source == autosave.own and settings == document.settings,
            original=content_of(source),
            name=source.name if source else "",
        )
    else:
        session.new(read_rules({"edition": settings.edition}, Where()), None, settings)
    if newer:
        session.notice += " Your last table had another file or other options, and is under Open."
