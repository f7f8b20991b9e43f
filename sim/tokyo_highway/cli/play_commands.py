"""`highway play`: starts the web app's server, and opens a browser on it."""

from __future__ import annotations

import signal
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

from ..files import values
from ..files.disk import check_writable
from ..files.finding import examples, find
from ..files.loading import load_with_overrides, overridden
from ..files.overwriting import check_outputs, check_same_kind, input_files
from ..files.settings import PieceSettings
from ..folders import state_folder
from ..model.errors import OK, InputError, Where, printable
from ..parallel import processes
from ..webapp.autosave import Autosave
from ..webapp.saved_sessions import SavedSessions
from ..webapp.server import listen, web_server
from ..webapp.session import Session
from ..webapp.startup import start_opening
from .arguments import changes
from .console import complain, print_json, say, warning_lines
from .outputs import browse

PORT = 8765


def play_command(arguments: SimpleNamespace) -> int:
    source, own = _paths(arguments)
    document = load_with_overrides(source, arguments.pieces, changes(arguments)) if source else None
    settings = overridden(
        document.settings if document else PieceSettings(), arguments.pieces, changes(arguments)
    )
    # Ctrl-C stops the server. It must propagate through the pool, which then ends its worker at once.
    with _listener(arguments.port) as listener, suppress(KeyboardInterrupt), processes(1) as worker:
        saved = SavedSessions(Path(arguments.keep or state_folder()), _autosave_key(arguments))
        options = repr((overridden(PieceSettings(), arguments.pieces).pieces, changes(arguments)))
        autosave = Autosave(saved, source, own, options, pieces=arguments.pieces, changes=changes(arguments))
        session = Session(autosave, worker, arguments.seed)
        session.set_unit(arguments.units)
        server = web_server(session, listener)
        start_opening(session, document, settings, complain)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        for line in warning_lines(arguments.warnings):
            say(line)
        if arguments.json:
            print_json({"url": address, "kept": str(saved.folder)})
        else:
            print(f"The table is at {address}")
            print(printable(f"Each step is autosaved in {saved.folder}. Ctrl-C stops the server."))
        sys.stdout.flush()
        if not arguments.no_browser:  # in a thread, because a text-mode browser would block
            threading.Thread(target=browse, args=[address, address], daemon=True).start()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        server.run([listener])
    return OK


def _paths(arguments: SimpleNamespace) -> tuple[Path | None, Path | None]:
    """Return the file to open and the file that Save writes.

    A bundled example is never written. Without FILE, an `--out` file that exists is opened.
    """
    source = None if arguments.file is None else find(arguments.file)
    if arguments.out is None:
        return source, None if source in examples().values() else source
    check_writable(arguments.out)
    own = Path(arguments.out)
    # Saving over the opened file is what Save is for. Its mesh, and the files of the options, are protected.
    meshes = [file for file in input_files(source) if source and Path(file).resolve() != source.resolve()]
    check_outputs([own], [arguments.pieces, changes(arguments)], meshes)
    if source and not (own.exists() and source.samefile(own)):
        check_same_kind(own, "scenario", "game")
    return own if own.exists() and (not source or source.samefile(own)) else source, own


def _autosave_key(arguments: SimpleNamespace) -> Path:
    """Return the path that decides which autosave folder is used."""
    return Path(find(arguments.file) if arguments.file else arguments.out or "").resolve()


def _listener(port: int | None) -> socket.socket:
    if port is not None:
        return listen(values.whole(port, Where(("--port",)), 0, 65_535))
    try:
        return listen(PORT)
    except InputError:
        complain(f"port {PORT} is in use, so a free one is used instead.")
        return listen(0)
