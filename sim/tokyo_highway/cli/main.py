"""The entry point of `highway`, and the one place where errors become messages and exit statuses."""

from __future__ import annotations

import errno
import io
import sys
from collections.abc import Sequence

from click.exceptions import Exit

from ..model.errors import BAD_INPUT, NO_VERDICT, InputError, SimulationError
from .commands import highway
from .console import INTERRUPTED, complain, discard, print_json

_FAILED_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


def _dispatch(words: list[str]) -> int:
    """Run a command. Click's own `main` is not used, because it exits with 1 on Ctrl-C or a closed pipe."""
    try:
        with highway.make_context("highway", list(words)) as context:
            return int(highway.invoke(context))
    except Exit as done:  # after --help or --version
        return done.exit_code


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, by default with the arguments of this process, and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may not have every letter of an id
    try:
        try:
            status = _dispatch(words)
        except (InputError, SimulationError) as error:
            complain(error)
            status = BAD_INPUT if isinstance(error, InputError) else NO_VERDICT
            if "--json" in words:
                print_json({"error": str(error)})
        print(end="", flush=True)  # a write that fails must do so here, and not at exit
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    except BrokenPipeError:  # as in `highway list | head -1`
        discard(sys.stdout)
        return 141
    except OSError as error:
        if error.filename or error.errno not in _FAILED_WRITE:
            raise
        complain(f"standard output cannot be written: {str(error.strerror).lower()}.")
        discard(sys.stdout)
        return BAD_INPUT
    return status
