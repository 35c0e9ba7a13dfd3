"""A force that the caller computes inside each step: what it is shown, and what it may return."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from ._errors import SimulationError
from ._results import DeviceArray
from ._system import Box, System, from_core

_DLPACK_CPU = 1
_DLPACK_GPU = (2, 13)  # CUDA's memory, and its managed memory


class GpuArray(NDArrayOperatorsMixin):
    """An array on a GPU. PyTorch, CuPy and JAX take it where it is, by `from_dlpack`. To NumPy it is an
    array like any other, at the price of a copy to the host."""

    def __init__(
        self, array: DeviceArray, interface: dict[str, Any], copy: Callable[[], NDArray[Any]]
    ) -> None:
        self._array, self._copy = array, copy
        self.__cuda_array_interface__ = interface
        self.shape: tuple[int, int] = interface["shape"]
        self.dtype = np.dtype(interface["typestr"])

    def __dlpack__(self, /, *, stream: object = None, **options: Any) -> Any:
        """The array is complete, so it is ready for any stream."""
        is_for_host = options.get("dl_device") == (_DLPACK_CPU, 0)
        return (self._copy() if is_for_host else self._array).__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._array.__dlpack_device__()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._copy(), dtype) if copy else np.asarray(self._copy(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        def on_host(values: Sequence[Any]) -> tuple[Any, ...]:
            return tuple(value._copy() if isinstance(value, GpuArray) else value for value in values)

        if "out" in options:
            options["out"] = on_host(options["out"])
        return getattr(ufunc, method)(*on_host(inputs), **options)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> Any:
        return self._copy()[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._copy()[index] = value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        return getattr(self._copy(), name)


@dataclass(frozen=True, kw_only=True)
class Frame:
    """The particles at the step that is being made, in order of id. The arrays are copies that the force may
    keep: NumPy's on the CPU, and a `GpuArray` on a GPU. The positions are wrapped into the box.

    A force with a cutoff also gets every pair within it, from both sides. `pairs` has two rows, of indices
    i and j. `separations` are `positions[j] + shifts @ box.edges - positions[i]`."""

    positions: Any
    images: Any
    box: Box
    step: int
    time: float
    pairs: Any = None
    separations: Any = None
    shifts: Any = None
    _given: Callable[[], System] = field(repr=False)

    @property
    def types(self) -> NDArray[np.uint32]:
        """Each particle's place in `type_names`. This is on the host, as are `ids` and `charges`."""
        return self._given().types.copy()

    @property
    def type_names(self) -> list[str]:
        """The name of each type."""
        return list(self._given().type_names)

    @property
    def ids(self) -> NDArray[np.int64]:
        """The id of each particle."""
        return self._given().ids.copy()

    @property
    def charges(self) -> NDArray[np.float64]:
        """The charge of each particle."""
        return self._given().charges.copy()


@dataclass(frozen=True)
class BySeparation:
    """The derivatives of an energy by a frame's `separations`. They can be returned in place of forces."""

    derivatives: Any


_TYPES = {"positions": "<f8", "images": "<i4", "pairs": "<i8", "separations": "<f8", "shifts": "<i4"}
_Result = tuple[float, Any, list[float] | None, bool]

ExternalForce = Callable[[Frame], Sequence[Any]]


def _frame(fields: dict[str, Any], given: Callable[[], System]) -> Frame:
    def wrapped(name: str, parts: Any) -> Any:
        if fields["gpu"] is None:
            return parts
        array, address, shape, to_host = parts
        interface = {"version": 3, "shape": shape, "typestr": _TYPES[name], "data": (address, False)}
        return GpuArray(array, interface, functools.cache(to_host))

    arrays = {name: wrapped(name, parts) for name, parts in fields["arrays"].items()}
    return Frame(**arrays, box=Box(**fields["box"]), step=fields["step"], time=fields["time"], _given=given)


def _detached(value: Any) -> Any:
    """PyTorch exports no tensor that is part of a graph."""
    return value.detach() if hasattr(value, "requires_grad") else value


def _gpu_of(value: Any) -> int | None:
    if isinstance(value, GpuArray) or not hasattr(value, "__dlpack_device__"):
        return None
    kind, index = value.__dlpack_device__()
    return int(index) if kind in _DLPACK_GPU else None


def _on_host(what: str, value: Any) -> NDArray[Any]:
    value = _detached(value)
    array = np.asarray(value.tolist() if _gpu_of(value) is not None else value)
    if array.dtype.kind not in "iuf" or np.ma.is_masked(value):
        raise ValueError(f"gives {what} of something other than real numbers")
    return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)


def _vectors(what: str, given: Any, count: int, fields: dict[str, Any]) -> Any:
    gpu = _gpu_of(given)
    forces = _on_host(what, given) if gpu is None else _detached(given)
    shape = tuple(forces.shape)
    if shape == (count, 2) and fields["box"]["dimensions"] == 2:
        return np.pad(_on_host(what, forces), ((0, 0), (0, 1)))
    if shape != (count, 3):
        raise ValueError(f"gives {what} of the shape {shape}, not {(count, 3)}")
    if gpu is None:
        return np.require(forces, requirements="A")
    if gpu != fields["gpu"]:
        raise ValueError(f"gives {what} on gpu:{gpu}, and the simulation is not there")
    if not str(forces.dtype).endswith(("float32", "float64")):
        raise ValueError(f"gives {what} of {forces.dtype}, not of float32 or float64")
    return forces.__dlpack__(stream=fields["stream"])  # which makes that stream wait for them


def _virial(given: Any) -> list[float]:
    virial = _on_host("a virial", given)
    if virial.shape == (3, 3):
        virial = ((virial + virial.T) / 2)[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)]
    if virial.shape != (6,):
        raise ValueError(f"gives a virial of the shape {virial.shape}, not (6,) or (3, 3)")
    return [float(number) for number in virial]


def _result(returned: object, fields: dict[str, Any]) -> _Result:
    if not isinstance(returned, tuple | list) or len(returned) not in (2, 3):
        raise ValueError("must return the energy, the forces and perhaps the virial")
    is_by_separation = isinstance(returned[1], BySeparation)
    if not is_by_separation:
        forces = _vectors("forces", returned[1], fields["count"], fields)
    elif "pair_count" in fields:
        forces = _vectors("derivatives", returned[1].derivatives, fields["pair_count"], fields)
    else:
        raise ValueError("gives derivatives by separation, and has no cutoff")
    energy = _on_host("an energy", returned[0])
    if energy.size != 1:
        raise ValueError(f"gives an energy of the shape {energy.shape}, not one number")
    virial = returned[2] if len(returned) == 3 else None
    return float(energy.item()), forces, None if virial is None else _virial(virial), is_by_separation


class Adapter:
    """Calls a force with a `Frame`, and turns what it returns into what the core takes."""

    def __init__(self, force: ExternalForce) -> None:
        self.force = force
        self._kept: tuple[int, object, System] | None = None

    def _given(self, edition: int, fetch: Callable[[], dict[str, Any]]) -> System:
        """The edition is an address, which no other can have while `fetch` is kept."""
        if self._kept is None or self._kept[0] != edition:
            self._kept = edition, fetch, from_core(fetch())
        return self._kept[2]

    def __call__(self, fields: dict[str, Any]) -> _Result:
        returned = self.force(
            _frame(fields, functools.partial(self._given, fields["edition"], fields["given"]))
        )
        try:
            return _result(returned, fields)
        except ValueError as error:
            name = getattr(self.force, "__name__", type(self.force).__name__)
            raise SimulationError(f"step {fields['step']}: the external force {name!r} {error}") from None
