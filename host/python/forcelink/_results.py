"""What a simulation reports."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, kw_only=True)
class Observables:
    """Totals over all particles, named as the log's columns. Tensors are xx, yy, zz, xy, xz, yz."""

    step: int
    time: float
    temperature: float
    kinetic_energy: float
    rotational_energy: float
    potential_energy: float
    total_energy: float
    pressure: float
    volume: float
    virial: tuple[float, ...]
    pressure_tensor: tuple[float, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Profile:
    """An observable by bins. `axes` has their middles, and `counts` their numbers of particles."""

    axes: tuple[NDArray[np.float64], ...]
    values: NDArray[np.float64]
    counts: NDArray[np.float64]


@dataclass(frozen=True, kw_only=True, eq=False)
class Derivative:
    """How the potential energy and each particle's force change with one parameter."""

    energy: float
    forces: NDArray[np.float64]


@dataclass(frozen=True, kw_only=True, eq=False)
class Pairs:
    """One row for each pair. A wall is the second of its two `ids`, with -1.

    The separation points from the second to the first, and the force, torque and history are the first's.
    """

    ids: NDArray[np.int64]
    separations: NDArray[np.float64]
    forces: NDArray[np.float64]
    torques: NDArray[np.float64]
    energies: NDArray[np.float64]
    histories: NDArray[np.float64]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One test of one interaction. The verdict is "passed", "skipped", "warning" or "failed"."""

    interaction: str
    test: str
    verdict: str
    detail: str


class DeviceArray(Protocol):
    def __dlpack__(self, /, **options: Any) -> Any: ...

    def __dlpack_device__(self) -> tuple[int, int]: ...


@dataclass(frozen=True, kw_only=True)
class DeviceState:
    """A copy of the particles on the device, in order of id, for the `from_dlpack` of CuPy, PyTorch or NumPy.

    Each array is N by 3 doubles, with gaps between its rows. It lasts as long as any array that was made
    from it.
    """

    positions: DeviceArray
    velocities: DeviceArray
    forces: DeviceArray
