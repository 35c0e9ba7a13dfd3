"""The particles of a simulation: reading their arrays, and editing them."""

from __future__ import annotations

import hashlib
from collections import deque
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InputError
from ._inputs import (
    Attributes,
    Number,
    is_mask,
    refuse_masked,
    shape_of,
    to_array,
    to_attributes,
    to_ids,
    to_vectors,
)
from ._system import (
    GROUP_SIZES,
    Box,
    NumbersAsNames,
    Snapshot,
    System,
    box_to_core,
    from_core,
    numbered_types,
    to_core,
)


def _frozen(array: NDArray[Number]) -> NDArray[Number]:
    """Writing to a copy would change nothing, without a word."""
    array.flags.writeable = False
    return array


def _digest(positions: NDArray[np.float64]) -> bytes:
    return hashlib.sha1(np.ascontiguousarray(positions).data, usedforsecurity=False).digest()


def _groups(kind: str, ids: ArrayLike) -> list[list[int]]:
    """One group need not be in a list."""
    rows = ids if len(shape_of(kind, ids)) != 1 else np.asarray(ids)[None]
    groups: list[list[int]] = to_ids(kind, rows, GROUP_SIZES[kind]).tolist()
    return groups


_READINGS_KEPT = 4


class Particles:
    """The part of `Simulation` that has to do with its particles. An edit that is refused changes nothing."""

    __slots__ = ("_images_read", "_job")
    _job: _core.Job

    def __init__(self) -> None:
        self._images_read: deque[tuple[bytes, tuple[NDArray[np.int32], NDArray[np.float64]]]] = deque(
            maxlen=_READINGS_KEPT
        )

    def __len__(self) -> int:
        return self._job.particle_count()

    @property
    def box(self) -> Box:
        """A read-only copy of the box. Assigning to it is `set_box`, which scales the positions."""
        box = Box(**self._job.box())
        box.edges, box.origin = _frozen(box.edges), _frozen(box.origin)
        return box

    @box.setter
    def box(self, box: Box | ArrayLike) -> None:
        self.set_box(box)

    def set_box(self, box: Box | ArrayLike, *, scale: bool = True) -> None:
        """Takes a `Box`, or else lengths or edges from the present origin. The particles keep their fractions
        of the edges, or without `scale` their wrapped positions."""
        if not isinstance(box, Box):
            old = self.box
            box = Box(box, origin=old.origin, periodic=old.periodic, dimensions=old.dimensions)
        self._job.set_box(box_to_core(box), scale)

    @property
    def positions(self) -> NDArray[np.float64]:
        """A read-only copy, wrapped into the box. Assign wrapped or unwrapped ones to move the particles.
        Those that are put back get their old images."""
        state = self._job.state()
        digest = _digest(state["positions"])
        if not self._images_read or self._images_read[0][0] != digest:
            self._images_read.appendleft((digest, (state["images"], self.box.edges)))
        return _frozen(state["positions"])

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        positions = to_vectors("positions", values, self.box.dimensions)
        self._job.set_positions(positions)
        # However far the particles have gone since, positions that were read here belong with their images.
        if (read := dict(reversed(self._images_read)).get(_digest(positions))) is None:
            return
        images, edges = read
        inverse = np.linalg.inv(self.box.edges)
        basis = np.rint(edges @ inverse)
        is_same_lattice = np.allclose(edges @ inverse, basis, atol=0.1) and np.isclose(
            abs(np.linalg.det(basis)), 1
        )
        if is_same_lattice and (basis != np.eye(3)).any():  # the tilts have been reduced since
            wraps = (positions - self._job.state()["positions"]) @ inverse
            images = np.rint(images @ basis + wraps).astype(np.int32)
        self._job.set_images(images)

    @property
    def images(self) -> NDArray[np.int32]:
        """A read-only copy of the edges between each position and the unwrapped one. Assign to it to
        replace them."""
        return _frozen(self._job.state()["images"])

    @images.setter
    def images(self, values: ArrayLike) -> None:
        self._job.set_images(to_array("images", values, np.int32, 3))
        self._images_read.clear()

    @property
    def velocities(self) -> NDArray[np.float64]:
        """A read-only copy. Assign to it to replace them."""
        return _frozen(self._job.state()["velocities"])

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        self._job.set_velocities(to_vectors("velocities", values, self.box.dimensions))

    @property
    def attributes(self) -> Mapping[str, NDArray[np.float64]]:
        """Read-only copies, as in a `System`."""
        arrays = self._job.state()["attributes"]
        return MappingProxyType(Attributes({name: _frozen(values) for name, values in arrays.items()}))

    def set_attributes(self, **attributes: ArrayLike) -> None:
        """Adds attributes, or replaces them. Each is as in a `System`."""
        self._job.set_attributes(to_attributes(attributes))

    @property
    def ids(self) -> NDArray[np.int64]:
        """A read-only copy."""
        return _frozen(self._job.state()["ids"])

    def indices_of(self, ids: ArrayLike) -> NDArray[np.intp]:
        """The rows of these ids in the arrays, in the same shape. `ids[indices]` is the reverse."""
        shape = shape_of("ids", ids)
        wanted, present = to_ids("ids", np.ravel(ids)), self.ids
        indices = np.searchsorted(present, wanted).clip(max=len(present) - 1)
        if (missing := wanted[present[indices] != wanted]).size:
            raise InputError(f"ids: no particle has the id {missing[0]}")
        return indices.reshape(shape)

    def _ids_in(self, argument: str, mask: ArrayLike) -> NDArray[np.int64]:
        refuse_masked(argument, mask)
        if shape_of(argument, mask) != (len(self),) or not is_mask(mask):
            raise InputError(f"{argument}: a mask has True or False for each of the {len(self)} particles")
        return self.ids[np.flatnonzero(mask)]

    @property
    def masses(self) -> NDArray[np.float64]:
        """A read-only copy. Assign to it to replace them."""
        return _frozen(self._job.state()["masses"])

    @masses.setter
    def masses(self, values: ArrayLike) -> None:
        self._job.set_masses(to_array("masses", values, np.float64))

    @property
    def charges(self) -> NDArray[np.float64]:
        """A read-only copy. Assign to it to replace them."""
        return _frozen(self._job.state()["charges"])

    @charges.setter
    def charges(self, values: ArrayLike) -> None:
        self._job.set_charges(to_array("charges", values, np.float64))

    @property
    def type_names(self) -> list[str]:
        """The name of each type."""
        return self._job.type_names()

    @property
    def types(self) -> NDArray[np.uint32]:
        """A read-only copy of each particle's place in `type_names`. Assign such places, or names, which may
        be new ones. The sets of types follow, and the masses stay."""
        return _frozen(self._job.state()["types"])

    @types.setter
    def types(self, values: ArrayLike) -> None:
        self._job.set_types(*numbered_types("types", values, self.type_names))

    def add_particles(self, system: System) -> NDArray[np.int64]:
        """Adds a system's particles, groups and constraints, and returns their ids, which are new.

        Types go by name, and numbers with no names are places in this simulation's `type_names`. With no
        masses, each takes that of the latest particle of its type. They need the attributes that the others
        have, but for those that have a default or that a force computes. Their own ids are ignored.
        """
        if not isinstance(system, System):
            raise TypeError(f"expected a System, not a {type(system).__name__}")
        parts = to_core(system)
        if isinstance(system.type_names, NumbersAsNames):
            parts["type_names"] = []
        return self._job.add_particles(parts)

    def remove_particles(self, ids: ArrayLike) -> None:
        """Removes the particles of these ids, or of a mask, with their bonded groups and constraints."""
        ids = ids if shape_of("ids", ids) else np.atleast_1d(ids)
        self._job.remove_particles(self._ids_in("ids", ids) if is_mask(ids) else to_ids("ids", ids))

    def add_bonds(self, id_pairs: ArrayLike, type: str = "1") -> None:
        """Adds a bond for each pair of ids. The type may be a new one."""
        self._job.add_groups(_core.Bonded.bonds, _groups("bonds", id_pairs), str(type))

    def remove_bonds(self, id_pairs: ArrayLike) -> None:
        """Removes the bonds, of any type, between these pairs. Angles and dihedrals stay."""
        self._job.remove_groups(_core.Bonded.bonds, _groups("bonds", id_pairs))

    def add_angles(self, ids: ArrayLike, type: str = "1") -> None:
        """As `add_bonds`, with three ids in each row and the vertex in the middle."""
        self._job.add_groups(_core.Bonded.angles, _groups("angles", ids), str(type))

    def remove_angles(self, ids: ArrayLike) -> None:
        """As `remove_bonds`. A row may be read from either end."""
        self._job.remove_groups(_core.Bonded.angles, _groups("angles", ids))

    def add_dihedrals(self, ids: ArrayLike, type: str = "1") -> None:
        """As `add_bonds`, with four ids in each row."""
        self._job.add_groups(_core.Bonded.dihedrals, _groups("dihedrals", ids), str(type))

    def remove_dihedrals(self, ids: ArrayLike) -> None:
        """As `remove_angles`."""
        self._job.remove_groups(_core.Bonded.dihedrals, _groups("dihedrals", ids))

    def add_impropers(self, ids: ArrayLike, type: str = "1") -> None:
        """As `add_dihedrals`."""
        self._job.add_groups(_core.Bonded.impropers, _groups("impropers", ids), str(type))

    def remove_impropers(self, ids: ArrayLike) -> None:
        """As `remove_angles`."""
        self._job.remove_groups(_core.Bonded.impropers, _groups("impropers", ids))

    def snapshot(self) -> Snapshot:
        """The particles, the groups, the box and the step, to go back to. It holds no setting."""
        system, step, time, exact = self._job.snapshot()
        return Snapshot(from_core(system), step, time, exact)

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back to a snapshot, whatever has been edited since. With the same settings, the steps that
        follow are those that followed it before, to the bit."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"expected a Snapshot, not a {type(snapshot).__name__}")
        self._job.restore(to_core(snapshot.system), snapshot.step, snapshot.time, snapshot.exact)
