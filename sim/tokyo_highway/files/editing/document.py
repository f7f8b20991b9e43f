"""Edit a user's file so that it holds a new table or new settings, and leave all other bytes as they were."""

from __future__ import annotations

import copy
import difflib
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...model.errors import InputError, Where
from ...text_encoding import decode_text
from .. import disk
from ..piece_keys import MESHES
from ..settings import PieceSettings
from .spans import KeyPath
from .text import TextEditor


def is_json(data: bytes) -> bool:
    return decode_text(data).text.lstrip("\ufeff").lstrip().startswith("{")


def edited(data: bytes, wanted: Mapping[str, Any], comments: Sequence[str] = ()) -> bytes:
    """The bytes of a TOML or JSON file, changed as little as possible so that it holds the table `wanted`.

    `comments` are added at the end of a TOML file. The result is read back before it is returned, and
    `InputError` is raised if it does not hold `wanted`.
    """
    text, encoding, byte_order_mark = decode_text(data)
    old = disk.parse_table(data, "", Where())
    try:
        editor = TextEditor(text, is_json(data))
        _update(editor, (), old, wanted)
        editor.add_comments(() if editor.is_json else comments)
        result = byte_order_mark + _encoded(editor.text, encoding, editor.is_json)
        if disk.parse_table(result, "", Where()) == wanted:
            return result
    except (InputError, ValueError, LookupError, StopIteration):
        pass  # a layout that the editor does not understand is reported like a wrong result
    raise InputError("the changes cannot be fitted into the way that the file is written.")


def _encoded(text: str, encoding: str, in_json: bool) -> bytes:
    """Encode the text. A letter that the encoding lacks is in a new string, so it is written as an escape."""
    for letter in set(text):
        try:
            letter.encode(encoding)
        except UnicodeEncodeError:
            text = text.replace(letter, json.dumps(letter)[1:-1] if in_json else f"\\U{ord(letter):08X}")
    return text.encode(encoding)


def _update(editor: TextEditor, path: KeyPath, old: Any, new: Any) -> None:
    """Make the smallest edits that turn the value `old` at `path` into `new`."""
    if old == new:
        return
    if isinstance(old, Mapping) and isinstance(new, Mapping) and new:
        for key, value in new.items():
            if key in old:
                _update(editor, (*path, key), old[key], value)
            else:
                _add(editor, (*path, key), value)
        if gone := [(*path, key) for key in old if key not in new]:
            editor.remove(gone)
    elif isinstance(old, list) and isinstance(new, list) and new:
        _update_list(editor, path, old, new)
    else:
        editor.replace(path, new)


def _add(editor: TextEditor, path: KeyPath, value: Any) -> None:
    """Settings are added key by key, as in `pillar.tall = 60`. Any other value is added whole."""
    if path[0] in ("pieces", "params") and isinstance(value, Mapping) and value:
        for key, item in value.items():
            _add(editor, (*path, key), item)
    else:
        editor.add(path, value)


def _update_list(editor: TextEditor, path: KeyPath, old: list[Any], new: list[Any]) -> None:
    """Work from the end of the list, so that the indexes of the earlier items stay valid."""
    if path == ("turn",):  # a turn is known by its number
        blocks = [(0, len(old), 0, len(new))]
    else:
        before, after = ([json.dumps(item, sort_keys=True) for item in items] for items in (old, new))
        opcodes = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        blocks = [opcode[1:] for opcode in opcodes if opcode[0] != "equal"]
    for first, last, new_first, new_last in reversed(blocks):
        while first < last and new_first < new_last and _same_subject(old[first], new[new_first]):
            _update(editor, (*path, first), old[first], new[new_first])
            first, new_first = first + 1, new_first + 1
        if new_first < new_last:
            editor.insert(path, last, new[new_first:new_last])
        if first < last:
            editor.remove((*path, index) for index in range(first, last))


def _same_subject(old: Any, new: Any) -> bool:
    """Whether an item is a changed form of another. Two steps are if they do the same to the same piece."""
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)) or "steps" in old:
        return True
    return any(key in old and old[key] == value for key, value in list(new.items())[:1])


def with_settings(table: dict[str, Any], settings: PieceSettings, path: Path) -> dict[str, Any]:
    """A copy of a file's table that holds these settings. The file is to be written at `path`."""
    table = copy.deepcopy(table)
    wanted = settings.tables(path)
    own = PieceSettings.read(table.get("pieces"), table.get("params"), Where(), path.parent)
    for name in ("pieces", "params"):
        section, values = table.get(name) or {}, wanted.get(name, {})
        places = {flat: (holder, key) for flat, holder, key in _leaves(section)}
        nested = not any("." in key for key in section)
        for flat, (holder, key) in places.items():
            if flat not in values:
                del holder[key]
            elif flat not in MESHES or own.pieces[flat] != settings.pieces[flat]:
                holder[key] = values[flat]
        for flat, value in values.items():
            if flat not in places:
                *groups, key = flat.split(".") if nested else [flat]
                holder = section
                for group in groups:
                    holder = holder.setdefault(group, {})
                holder[key] = value
        if section:
            table[name] = section
    return table


def _leaves(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any], str]]:
    """For each setting: its dotted name, the table that holds it, and its key in that table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, table, key
