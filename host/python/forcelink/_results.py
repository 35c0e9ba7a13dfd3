"""What a simulation reports."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]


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

    def columns(self) -> Columns:
        """A row for each bin, for `pandas.DataFrame`: "axis_0" and any others, "value" and "count"."""
        grid = np.meshgrid(*self.axes, indexing="ij")
        axes = {f"axis_{k}": middles.ravel() for k, middles in enumerate(grid)}
        return axes | {"value": self.values.ravel(), "count": self.counts.ravel()}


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

    def columns(self) -> Columns:
        """As `pandas.DataFrame` takes them: "id_i", "id_j", "energy", "force_x" and so on."""
        vectors = {"separation": self.separations, "force": self.forces, "torque": self.torques}
        return (
            {"id_i": self.ids[:, 0], "id_j": self.ids[:, 1], "energy": self.energies}
            | {f"{name}_{axis}": rows[:, k] for name, rows in vectors.items() for k, axis in enumerate("xyz")}
            | {f"history_{k}": values for k, values in enumerate(self.histories.T)}
        )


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


def read_columns(file: Path) -> Columns:
    """Of a CSV file that a run has written. An empty field is NaN."""
    with file.open(newline="", encoding="utf-8") as stream:
        names, *rows = csv.reader(stream)
    table = np.array([[field or "nan" for field in row] for row in rows], np.float64).reshape(-1, len(names))
    return {
        name: values.astype(np.int64) if name == "step" else values
        for name, values in zip(names, table.T, strict=True)
    }
