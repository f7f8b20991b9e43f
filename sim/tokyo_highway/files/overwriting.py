"""Refuse to let a command write over a file that it reads, or over a file of another kind."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..model.errors import InputError, Where
from ..text_encoding import encoding_warnings
from . import disk
from .calibrations import Calibration
from .comparisons import Comparison
from .finding import find
from .loading import Loaded, Pieces, load_unchecked
from .marks import Marks
from .piece_keys import MESHES
from .piece_sets import PieceSet
from .scenarios import Scenario
from .settings import PieceSettings, flat_keys
from .single_files import noun_of
from .studies import Study

Input = Loaded | Pieces
SCHEMA = "JSON Schema"


def input_files(given: Input) -> Iterator[str]:
    """Every file behind one input of a job: a path, an example's name, an object, or keys as for `--set`.

    That is the file itself, the scenarios and games that it names, and the meshes of each,
    even if overridden.
    """
    if isinstance(given, Mapping):
        meshes = {key: path for key, path in flat_keys(given, Where()).items() if key in MESHES}
        yield from PieceSettings.read(meshes, None, Where()).mesh_files()
    elif isinstance(given, Loaded):
        for document in (
            given,
            *(given.documents if isinstance(given, Study | Calibration | Comparison) else ()),
        ):
            if not isinstance(document, PieceSet):
                yield from document.where.parts[:1]
            yield from document.settings.mesh_files()
            yield from document.block_meshes if isinstance(document, Scenario) else ()
        yield from [str(given.photo)] if isinstance(given, Marks) and given.photo else ()
        yield from given.design_files if isinstance(given, Comparison) else ()
    elif given is not None:
        yield str(find(given))
        with suppress(InputError):  # the job reports a file that it cannot read, and then writes nothing
            yield from input_files(load_unchecked(given))


def check_outputs(
    outputs: Iterable[disk.PathLike], inputs: Iterable[Input], other_files: Iterable[disk.PathLike] = ()
) -> None:
    """Refuse an output that is one of the job's input files, or another of its outputs, under any name.

    `other_files` are inputs that name no further files, such as a bot's code.
    """
    paths = list(outputs)
    if not paths:
        return
    read = [*(file for given in inputs for file in input_files(given)), *other_files]
    disk.check_distinct(paths, read)


def check_same_kind(path: disk.PathLike, *nouns: str) -> None:
    """Refuse to replace a file unless it is empty, or of a kind that is being saved, such as a "scenario"."""
    file = Path(path)
    if not file.is_file() or not file.stat().st_size:
        return
    found = _kind_of(file)
    if found not in nouns:
        wanted = " or a ".join(nouns)
        what = f"is a {found}, not a {wanted}" if found else f"cannot be read as a {wanted}"
        raise InputError(f"{path}: this file {what}, and would be overwritten. Choose another name.")


def _kind_of(file: Path) -> str | None:
    """The kind of a file, by its keys alone, so that a mistake in a value does not matter."""
    with suppress(InputError), encoding_warnings():  # the file is no input, so its encoding is of no concern
        table = disk.read_table(file, Where())
        if "$schema" in table and "definitions" in table:
            return SCHEMA
        return noun_of(table, Where())
    return None
