"""`highway play`."""

from __future__ import annotations

import argparse
import os
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

from ..files import values
from ..files.disk import check_writable
from ..files.loading import examples, find, load, overridden
from ..files.piece_sets import Settings
from ..model.errors import InputError, SimulationError, Where, printable
from ..play.parallel import processes
from ..table.keeping import OwnFile, Shelf, facts_of
from ..table.line import opened
from ..table.server import listen, web_server
from ..table.session import Table
from .console import OK, complain, print_json
from .outputs import open_quietly
from .suite import changes

PORT = 8765


def main(arguments: argparse.Namespace) -> int:
    path = None if arguments.file is None else find(arguments.file)
    if arguments.out is not None:
        check_writable(arguments.out)
    home = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".local/state"
    # Ctrl-C is how a table is closed. It passes through the pool, which then ends its worker at once.
    with _listener(arguments.port) as listener, suppress(KeyboardInterrupt), processes(1) as aide:
        shelf = Shelf(Path(arguments.keep or Path(home, "tokyo-highway")), (path or Path()).resolve())
        table = Table(shelf, aide, arguments.seed)
        with table.lock:
            _lay(table, path, arguments)
            table.settle()
        server = web_server(table, listener)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        if arguments.json:
            print_json({"url": address, "kept": str(shelf.folder)})
        else:
            print(f"The table is at {address}")
            print(printable(f"Each step is kept in {shelf.folder}. Ctrl-C closes the table."))
        sys.stdout.flush()
        if not arguments.no_browser:  # a browser in the terminal would not return
            threading.Thread(target=_browse, args=[address], daemon=True).start()
        server.run([listener])
    return OK


def _listener(port: int | None) -> socket.socket:
    if port is not None:
        return listen(values.whole(port, Where(("--port",)), 0, 65_535))
    try:
        return listen(PORT)
    except InputError:
        complain(f"port {PORT} is in use, so another is taken.")
        return listen(0)


def _lay(table: Table, path: Path | None, arguments: argparse.Namespace) -> None:
    """The last table that was started in this way, if there is one; or else the file, or a new game."""
    document = load(path) if path else None
    table.given = OwnFile(path) if path and path not in examples().values() else None
    table.out = OwnFile(Path(arguments.out)) if arguments.out is not None else None
    if table.given and table.out and table.given.path.resolve() == table.out.path.resolve():
        table.out = None
    settings = overridden(document.settings if document else Settings(), arguments.pieces, changes(arguments))
    kept = table.shelf.tables()
    if table.given:
        kept = [one for one in kept if facts_of(one).get("file") == table.given.seen]
    if kept and not (arguments.pieces or arguments.set) and not facts_of(kept[0]).get("saved"):
        try:
            table.resume(kept[0])
            table.notice = table.notice or "This is the table as you left it. New and Open start another."
            return
        except (InputError, SimulationError) as error:
            complain(f"the last table cannot be opened again, and stays where it is. {error}")
    if document:
        table.lay(opened(document, settings), table.given)
    else:
        table.new("game", None, None, settings)


def _browse(address: str) -> None:
    if not open_quietly(address):
        complain(f"no browser was found. Open {address} yourself.")
