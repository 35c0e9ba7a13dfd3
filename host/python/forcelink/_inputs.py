"""Turns the caller's values into what the core takes, or says why it cannot."""

import enum
import json
import os
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError

Choice = TypeVar("Choice", bound=enum.Enum)
Number = TypeVar("Number", bound=np.number[Any])

_AXES: dict[tuple[int, ...], str] = {(3,): "xyz", (4,): "wxyz"}


def choose(argument: str, name: str, choices: type[Choice]) -> Choice:
    if name not in choices.__members__:
        raise InputError(f"{argument}: {name!r} is not one of {', '.join(choices.__members__)}")
    return choices[name]


def to_json(value: object) -> str:
    return json.dumps(_plain(value, ""), indent=2)


def refuse_masked(argument: str, values: object) -> None:
    """NumPy's conversions drop a mask, and keep whatever was under it."""
    parts = values if isinstance(values, list | tuple) else [values]
    if any(isinstance(part, np.ma.MaskedArray) and np.any(part.mask) for part in parts):
        raise InputError(f"{argument}: some values are masked; fill them, or leave them out")


def _plain(value: object, place: str) -> object:
    if isinstance(value, np.ndarray | np.generic):
        refuse_masked(place.lstrip("."), value)
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item, f"{place}.{key}") for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, f"{place}[{index}]") for index, item in enumerate(value)]
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, float) and not np.isfinite(value):
        raise InputError(f"{place.lstrip('.')}: {value} is not finite")
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(f"{place.lstrip('.')}: a config cannot hold a {type(value).__name__}")


def to_array(argument: str, values: ArrayLike | None, dtype: type[Number], width: int = 0) -> NDArray[Number]:
    """One number for each element, or a row of `width`. No integer is rounded or wrapped around."""
    refuse_masked(argument, values)
    shape = (-1, width) if width else (-1,)
    try:
        given = np.asarray(() if values is None else values)
    except (TypeError, ValueError) as error:
        raise InputError(f"{argument}: {error}") from error
    if given.size == 0:
        return np.empty((0, *shape[1:]), dtype)
    if given.dtype.kind not in "biuf":
        raise InputError(f"{argument}: expected real numbers, found {given.dtype}")
    if given.ndim != len(shape) or given.shape[1:] != shape[1:]:
        wanted = f"(N, {width})" if width else "(N,)"
        raise InputError(f"{argument}: expected the shape {wanted}, found {given.shape}")
    with np.errstate(invalid="ignore"):
        array = np.require(given, dtype, ["C", "W"])
    if array.dtype.kind != "f" and not np.array_equal(array, given):
        raise InputError(
            f"{argument}: expected whole numbers that fit {array.dtype}, found {given[array != given][0]}"
        )
    return array


def shape_of(argument: str, values: ArrayLike) -> tuple[int, ...]:
    try:
        return np.shape(values)
    except ValueError as error:
        raise InputError(f"{argument}: {error}") from error


def to_vectors(argument: str, values: ArrayLike | None, dimensions: int) -> NDArray[np.float64]:
    """In two dimensions, z may be left out."""
    if dimensions == 2 and values is not None and shape_of(argument, values)[1:] == (2,):
        values = np.pad(to_array(argument, values, np.float64, 2), ((0, 0), (0, 1)))
    return to_array(argument, values, np.float64, 3)


def to_ids(argument: str, values: ArrayLike | None, width: int = 0) -> NDArray[np.int64]:
    """A mask would pass for the ids 0 and 1."""
    ids = to_array(argument, values, np.int64, width)
    if is_mask(values):
        raise InputError(f"{argument}: expected ids, found a mask")
    return ids


def is_mask(values: ArrayLike | None) -> bool:
    return np.asarray(values).dtype == np.bool_


class Attributes(dict[str, NDArray[np.float64]]):
    """Arrays by name. A vector is kept as its parts, and its own name gives a read-only array of those."""

    def _parts(self, name: object) -> list[str]:
        for axes in sorted(_AXES.values(), key=len, reverse=True):
            parts = [f"{name}_{axis}" for axis in axes]
            if all(dict.__contains__(self, part) for part in parts):
                return parts
        return []

    def __missing__(self, name: str) -> NDArray[np.float64]:
        if not (parts := self._parts(name)):
            raise KeyError(name)
        vectors = np.column_stack([self[part] for part in parts])
        vectors.flags.writeable = False
        return vectors

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or bool(self._parts(name))

    def __delitem__(self, name: str) -> None:
        for part in [name] if super().__contains__(name) else self._parts(name) or [name]:
            super().__delitem__(part)

    def get(self, name: str, default: Any = None, /) -> Any:
        return self[name] if name in self else default


def to_attributes(attributes: Mapping[str, ArrayLike]) -> dict[str, NDArray[np.float64]]:
    """A vector becomes NAME_x, NAME_y and NAME_z, and a quaternion NAME_w too."""
    columns: dict[str, NDArray[np.float64]] = {}
    for name, values in attributes.items():
        axes = _AXES.get(shape_of(name, values)[1:], "")
        array = to_array(name, values, np.float64, len(axes))
        columns |= {f"{name}_{axis}": array[:, k].copy() for k, axis in enumerate(axes)} or {name: array}
    return columns
