"""Read and write TOML and JSON files. A write replaces the whole file or leaves it unchanged."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import tomli
import tomlkit

from ..model import limits
from ..model.errors import InputError, Where, quoted
from ..text_encoding import decode_text, encoding_advice, warn_of_encoding
from .decimal_commas import refuse_decimal_commas

PathLike = str | os.PathLike[str]

_ENDINGS = {"html": (".html", ".htm"), "plot": (".png", ".svg", ".pdf"), "gif": (".gif",)}

# A length with a unit but no quotes, or one whose inch mark ends its quotes too soon.
_UNQUOTED_LENGTH = (
    r"""[=:\[,]\s*(?:-?[\d.¼-¾][\d./ ¼-¾-]*(?:(?:mm|cm|in|inch|inches)\b|["”″])|"[\d./ ¼-¾-]+"")"""
)
# A curly quote at either end of a key or a value. One within a text may be a byte of another encoding.
_CURLY_QUOTE = r"(?:^|[=:\[{,])\s*[“”‘’„]|[“”‘’„]\s*(?:[=:\]},#]|$)"


def with_home(path: PathLike) -> str:
    """The path with the home folder in place of a leading ~, which the shells of Windows leave as it is."""
    return os.path.expanduser(path)  # noqa: PTH111 (Path.expanduser fails on a name such as ~draft.toml)


def read_bytes(path: Path, most: int, where: Where) -> bytes:
    """Read a file, and refuse one of more than `most` bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except (OSError, ValueError) as error:
        raise where.error(f"it cannot be read: {_reason(error)}.") from None
    if len(data) > most:
        raise where.error(f"it is larger than the limit of {most / 1e6:g} MB.")
    return data


def read_table(path: Path, where: Where) -> dict[str, Any]:
    """The top-level table of a TOML or JSON file."""
    return parse_table(read_bytes(path, limits.FILE_BYTES, where), path.suffix, where)


def parse_table(data: bytes, suffix: str, where: Where) -> dict[str, Any]:
    """Parse the bytes of a TOML or JSON file. A syntax error names its line and column.

    If the file is not Unicode, the error says so, or else a warning does if `where` names the file.
    """
    decoded = decode_text(data)
    advice = encoding_advice(decoded)
    try:
        table = _table_in(_plain_text(decoded.text, where), suffix, where)
    except InputError as error:
        raise InputError(f"{error} The cause may be that {advice}.") if advice else error from None
    if advice and where.parts:
        warn_of_encoding(where.says(advice))
    return table


def _table_in(text: str, suffix: str, where: Where) -> dict[str, Any]:
    is_json = text.lstrip().startswith("{") or (suffix.lower() == ".json" and bool(text.strip()))
    try:
        found = _parse(text, is_json)
    except (json.JSONDecodeError, tomli.TOMLDecodeError) as error:
        lines = text.split("\n")
        line = lines[min(error.lineno, len(lines)) - 1].strip()
        raise where.at(f"line {error.lineno}, column {error.colno}").error(
            f"this is not valid {'JSON' if is_json else 'TOML'}: {error.msg}, in {quoted(line)}.{_hint(line)}"
        ) from None
    except RecursionError:
        raise where.error(f"lists and tables are nested more than {limits.NESTING} deep.") from None
    except ValueError as error:  # a repeated key, or a number of thousands of digits
        raise where.error(str(error).split(";")[0] + ".") from None
    if not isinstance(found, dict):
        raise where.error(f"the file must hold a table of keys, such as steps, not {quoted(found)}.")
    refuse_decimal_commas(text, where)
    return found


def _parse(text: str, is_json: bool) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_no_repeats) if is_json else tomli.loads(text)
    except (json.JSONDecodeError, tomli.TOMLDecodeError):
        if "\xa0" not in text:
            raise
        return _parse(text.replace("\xa0", " "), is_json)  # text copied from a page has no-break spaces


def _plain_text(text: str, where: Where) -> str:
    """The text of a file, with plain line ends and without the end-of-file mark of old editors."""
    if "\0" in text:
        raise where.error("this is not a text file. Save it as TOML or JSON, in UTF-8.")
    return re.sub("\r\n?", "\n", text.lstrip("\ufeff")).rstrip("\x1a")


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {quoted(key)} stands twice in one table")
        table[key] = value
    return table


def _hint(line: str) -> str:
    """Advice for a line with a common mistake of syntax."""
    if re.search(_UNQUOTED_LENGTH, line[: limits.TEXT]):
        return ' A length with a unit goes in quotes, as in "2 1/4 in". Write in for the inch mark.'
    if re.search(_CURLY_QUOTE, line):
        return ' Use straight quotes ("), not curly ones.'
    if re.search(r"=\s*-?\d+,\d|\d,\d+\s*[; ]\s*-?\d", line):
        return " Write decimals with a point: 0.5."
    if re.search(r"=\s*(True|False|TRUE|FALSE)\b", line):
        return " Write true and false in lower case."
    if re.search(r"=\s*\[?\s*(?!true|false)([A-Za-z]|-?[\d.]+\s*[A-Za-z*/°])", line):
        return ' Names and formulas need quotes: size = "long".'
    return ""


def write_table(path: PathLike, table: Mapping[str, Any]) -> None:
    """Save as JSON if the name ends in .json, and else as TOML with one step on each line."""
    if Path(path).suffix.lower() == ".json":
        write_bytes(path, (json.dumps(table, indent=2, ensure_ascii=False) + "\n").encode())
    else:
        write_bytes(path, as_toml(table).encode())


def toml_key(parts: Iterable[str | int]) -> str:
    """A dotted TOML key, with quotes where it needs them. List indexes are left out."""
    return ".".join(tomlkit.key(part).as_string() for part in parts if isinstance(part, str))


def toml_value(value: Any) -> str:
    """A value as TOML on one line."""
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{toml_key([key])} = {toml_value(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    return str(tomlkit.item(value).as_string())


def as_toml(table: Mapping[str, Any]) -> str:
    """The text of a TOML file, with each step or mark on a line of its own."""

    def line(name: str, value: Any, dotted: bool = False) -> str:
        if name in ("steps", "pillar", "road") and isinstance(value, list | tuple):
            return f"{name} = [\n" + "".join(f"  {toml_value(step)},\n" for step in value) + "]\n"
        return f"{toml_key(name.split('.') if dotted else [name])} = {toml_value(value)}\n"

    head, tail = "", ""
    for name, value in table.items():
        if isinstance(value, Mapping) or name == "turn":
            for section in [value] if isinstance(value, Mapping) else value:
                tail += f"\n[{name}]\n" if isinstance(value, Mapping) else f"\n[[{name}]]\n"
                tail += "".join(line(k, v, dotted=name == "pieces") for k, v in section.items())
        else:
            head += line(name, value)
    return head + tail


def write_bytes(path: PathLike, data: bytes) -> None:
    """Write a whole file or nothing: what was there before stays until the new one is complete."""
    with replacing(path) as file:
        file.write(data)


def write_all(contents: Mapping[str, bytes]) -> None:
    """Write several files that belong together. After an error or Ctrl-C, all are as they were before."""
    with ExitStack() as cleanup, ExitStack() as undo:
        staged = {path: cleanup.enter_context(_part_for(path)) for path in contents}
        for path, part in staged.items():
            with _writing(path, part) as file:
                file.write(contents[path])
        for path, part in staged.items():
            target, previous = Path(path).resolve(), cleanup.enter_context(_part_for(path))
            with _write_errors(path):
                if target.exists():
                    undo.callback(_move_back, previous, target)
                    target.replace(previous)
                else:
                    undo.callback(target.unlink, missing_ok=True)
                part.replace(target)
        undo.pop_all()


def _move_back(previous: Path, target: Path) -> None:
    if previous.exists():
        previous.replace(target)


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of `path` only if the block ends without an error."""
    with _part_for(path) as part, _write_errors(path):
        with _writing(path, part) as file:
            yield file
        part.replace(Path(path).resolve())


@contextmanager
def _part_for(path: PathLike) -> Iterator[Path]:
    """An unused name beside `path`. A file that is left under that name is removed."""
    check_writable(path)
    part = Path(path).resolve().with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield part
    finally:
        part.unlink(missing_ok=True)


@contextmanager
def _writing(path: PathLike, part: Path) -> Iterator[BinaryIO]:
    """Open the file that is to replace `path`. It is on the disk when the block ends."""
    with _write_errors(path):
        with part.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if Path(path).exists():
            shutil.copymode(path, part)


@contextmanager
def _write_errors(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        hint = " If another program has it open, close it there." * isinstance(error, PermissionError)
        raise InputError(f"{path}: it cannot be written: {_reason(error)}.{hint}") from None


def make_folder(folder: PathLike) -> None:
    """Make a folder if it is missing, and refuse one that takes no files."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        _try_writing_in(Path(folder))
    except (OSError, ValueError) as error:
        raise InputError(f"{folder}: this folder cannot be made or written in: {_reason(error)}.") from None


def check_output(path: PathLike, kind: str) -> None:
    """Refuse an output path that cannot be written, or whose ending does not fit the option `--kind`."""
    endings = _ENDINGS.get(kind)
    check_writable(path)
    if endings and Path(path).suffix.lower() not in endings:
        raise InputError(f"{path}: for --{kind} the name must end in {' or '.join(endings)}.")


def check_writable(path: PathLike) -> None:
    """Refuse a path that cannot take a file, before any long work is done for it."""
    try:
        target = Path(path).resolve()
        if target.exists() and not target.is_file():
            problem = "it is a folder" if target.is_dir() else "it is not an ordinary file"
        elif not target.parent.is_dir():
            problem = f"there is no folder {Path(path).parent}"
        elif not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
            problem = "permission denied"
        else:
            _try_writing_in(target.parent)  # some folders refuse files, whatever their mode
            return
    except (OSError, ValueError, RuntimeError) as error:
        problem = _reason(error)
    raise InputError(f"{path}: it cannot be written: {problem}.")


def check_distinct(paths: Iterable[PathLike], read: Iterable[PathLike]) -> None:
    """Refuse output paths that name one of the files in `read`, or the same file twice."""
    taken = {_identity(file): f"an input too ({file})" for file in read}
    for path in paths:
        if use := taken.get(_identity(path)):
            raise InputError(f"{path}: this is {use}, and would be overwritten. Choose another name.")
        taken[_identity(path)] = "another output too"


def _identity(path: PathLike) -> tuple[int, int] | str:
    """A value that is equal for all names of one file, including symbolic and hard links."""
    name = os.fspath(path)
    with suppress(OSError, ValueError):
        name = os.path.realpath(name)
        status = Path(name).stat()
        if status.st_ino:  # some network drives do not number their files
            return status.st_dev, status.st_ino
    return name.casefold() if sys.platform in ("win32", "darwin") else name


def _try_writing_in(folder: Path) -> None:
    """Make and remove one empty file, or raise `OSError`.

    The `tempfile` module is not used: on Windows it keeps retrying where permission is denied.
    """
    probe = folder / f".{uuid.uuid4().hex}.part"
    probe.open("xb").close()
    probe.unlink()


def _reason(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
