"""Helpers for data that never changes: a read-only mapping, and quick copies of frozen dataclasses."""

from __future__ import annotations

from collections.abc import ItemsView, Iterable, Iterator, Mapping, ValuesView
from typing import Any, TypeVar

V = TypeVar("V")


def changed(original: V, **fields: Any) -> V:
    """A copy of a dataclass with new values in these fields. It skips `__init__`, and so is several times
    quicker than `dataclasses.replace`.
    """
    copy = object.__new__(type(original))
    copy.__dict__.update(original.__dict__, **fields)
    return copy


class FrozenMap(Mapping[str, V]):
    """A mapping from names that cannot be changed. It keeps their order.

    It can be pickled, which `types.MappingProxyType` cannot.
    """

    def __init__(self, items: Mapping[str, V] | Iterable[tuple[str, V]] = ()) -> None:
        self._items: dict[str, V] = items.copy() if isinstance(items, FrozenMap) else dict(items)

    def __getitem__(self, key: str) -> V:
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __eq__(self, other: object) -> bool:
        return self._items == other._items if isinstance(other, FrozenMap) else super().__eq__(other)

    def __contains__(self, key: object) -> bool:
        return key in self._items

    def __repr__(self) -> str:
        return repr(self._items)

    def values(self) -> ValuesView[V]:
        return self._items.values()

    def items(self) -> ItemsView[str, V]:
        return self._items.items()

    def copy(self) -> dict[str, V]:
        """An ordinary dict of the same items."""
        return self._items.copy()


def freeze(value: Any) -> Any:
    """A deep copy of lists and tables as tuples and `FrozenMap`s."""
    if isinstance(value, Mapping):
        return FrozenMap({key: freeze(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return tuple(freeze(item) for item in value)
    return value


def thaw(value: Any) -> Any:
    """A deep copy as plain lists and dicts."""
    if isinstance(value, Mapping):
        return {key: thaw(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [thaw(item) for item in value]
    return value
