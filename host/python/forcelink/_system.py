"""Particles in a box, as NumPy arrays."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InputError
from ._inputs import Attributes, choose, refuse_masked, shape_of, to_array, to_attributes, to_vectors
from ._notebook import card, listed

if TYPE_CHECKING:
    from ase import Atoms

Units = Literal["lj", "real", "metal", "si"]


class _Unstated(str):
    """The default units, as against the same ones given in so many words, which a potential file may need."""

    __slots__ = ()


UNSTATED_LJ = cast(Units, _Unstated("lj"))

GROUP_SIZES = {"bonds": 2, "angles": 3, "dihedrals": 4, "impropers": 4, "constraints": 2}
_MOST_UNNAMED_TYPES = 1000


@dataclass(init=False, eq=False, slots=True)
class Box:
    """The parallelepiped that three edges, the rows of `edges`, span from `origin`.

    Three lengths give a rectangular box, and two a flat one, in which every z is 0. Each edge is periodic
    or open.
    """

    edges: NDArray[np.float64]
    origin: NDArray[np.float64]
    periodic: tuple[bool, ...]
    dimensions: int

    def __init__(
        self,
        edges: ArrayLike,
        *,
        origin: ArrayLike = (0, 0, 0),
        periodic: ArrayLike = True,
        dimensions: int | None = None,
    ) -> None:
        shape = shape_of("box", edges)
        if shape not in ((2,), (3,), (2, 2), (3, 3)):
            raise InputError(f"box: expected 2 or 3 lengths or edges, found the shape {shape}")
        self.dimensions = shape[0] if dimensions is None else dimensions
        given = to_array("box", edges, np.float64, shape[0] if len(shape) == 2 else 0)
        self.edges = np.eye(3)
        self.edges[: shape[0], : shape[0]] = given if len(shape) == 2 else np.diag(given)
        self.origin = to_vectors("origin", to_array("origin", origin, np.float64)[None], self.dimensions)[
            0
        ].copy()
        flags = np.full(3, periodic) if np.ndim(periodic) == 0 else to_array("periodic", periodic, np.int8)
        if len(flags) not in (self.dimensions, 3):
            raise InputError(
                f"periodic: expected one for each of {self.dimensions} edges, found {len(flags)}"
            )
        self.periodic = tuple(bool(flag) for flag in (*flags, False)[:3])


class NumbersAsNames(list[str]):
    """The names of types that were given by number alone."""


def numbered_types(
    argument: str, types: ArrayLike | None, names: Sequence[str]
) -> tuple[NDArray[np.uint32], list[str]]:
    """Types that are given by name are numbered as they first appear, after those of `names`. Numbers with no
    names are their own."""
    if isinstance(names, str):
        raise InputError(f"type_names: expected a list of names, found {names!r}")
    refuse_masked(argument, types)
    if types is not None and np.asarray(types).dtype.kind in "UO":
        types = given = np.ravel(types).tolist()
        if any(isinstance(name, str) for name in given):
            numbers = {name: number for number, name in enumerate(dict.fromkeys([*names, *given]))}
            types, names = [numbers[name] for name in given], list(numbers)
    numbered = to_array(argument, types, np.uint32)
    if not len(names) and numbered.any() and numbered.max() < _MOST_UNNAMED_TYPES:
        return numbered, NumbersAsNames(str(number) for number in range(numbered.max() + 1))
    return numbered, [str(name) for name in names]


@dataclass(init=False, eq=False, slots=True)
class Groups:
    """Bonded groups or constraints. A row of `members` has places in the particles' arrays, not ids.

    `types` holds names, or places in `type_names`. By default, all are of the type "1".
    """

    members: NDArray[np.uint32]
    types: NDArray[np.uint32]
    type_names: list[str]

    def __init__(
        self, members: ArrayLike = (), types: ArrayLike | None = None, type_names: Sequence[str] = ()
    ) -> None:
        shape = shape_of("members", members)
        self.members = to_array("members", members, np.uint32, shape[-1] if shape else 0)
        self.types, self.type_names = numbered_types("types", types, type_names)


@dataclass(init=False, eq=False, slots=True)
class System:
    """Particles in a box. Each array has one element or row for each particle, or is empty for the default.

    The defaults are no velocity, no charge, the type "A" and the ids 1, 2, 3, ..., which must increase. The
    default mass is 1 in `lj` units; in others, only an element has one, its atomic weight. `types` holds
    names, or places in `type_names`. `images` counts the edges between a position and the unwrapped one.
    `attributes` are further numbers by name. N rows of 3 are kept as NAME_x, NAME_y and NAME_z, and NAME
    gives them back whole. `elements` gives the chemical symbol of each type that is not named for its
    element, or "". Bonded groups go by index, from 0, and not by id. `constraints` are pairs that are held at
    a distance, and the name of each type is its length: `Groups([[0, 1]], ["0.9572"])`.
    """

    box: Box
    positions: NDArray[np.float64]
    velocities: NDArray[np.float64]
    ids: NDArray[np.int64]
    masses: NDArray[np.float64]
    charges: NDArray[np.float64]
    types: NDArray[np.uint32]
    type_names: list[str]
    images: NDArray[np.int32]
    molecules: NDArray[np.int64]
    attributes: dict[str, NDArray[np.float64]]
    bonds: Groups
    angles: Groups
    dihedrals: Groups
    impropers: Groups
    constraints: Groups
    units: Units
    elements: list[str]
    _generated: int = field(init=False, repr=False)  # the core's mark on positions that no noise has moved

    def __init__(
        self,
        box: Box | ArrayLike,
        positions: ArrayLike,
        *,
        velocities: ArrayLike | None = None,
        ids: ArrayLike | None = None,
        masses: ArrayLike | None = None,
        charges: ArrayLike | None = None,
        types: ArrayLike | None = None,
        type_names: Sequence[str] = (),
        images: ArrayLike | None = None,
        molecules: ArrayLike | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
        bonds: Groups | ArrayLike = (),
        angles: Groups | ArrayLike = (),
        dihedrals: Groups | ArrayLike = (),
        impropers: Groups | ArrayLike = (),
        constraints: Groups | ArrayLike = (),
        units: Units = UNSTATED_LJ,
        elements: Sequence[str] = (),
    ) -> None:
        self.box = box if isinstance(box, Box) else Box(box)
        self.positions = to_vectors("positions", positions, self.box.dimensions)
        self.velocities = to_vectors("velocities", velocities, self.box.dimensions)
        self.ids = to_array("ids", ids, np.int64)
        self.masses = to_array("masses", masses, np.float64)
        self.charges = to_array("charges", charges, np.float64)
        self.types, self.type_names = numbered_types("types", types, type_names)
        self.images = to_array("images", images, np.int32, 3)
        self.molecules = to_array("molecules", molecules, np.int64)
        self.attributes = Attributes(to_attributes(attributes or {}))
        for (name, size), given in zip(
            GROUP_SIZES.items(), (bonds, angles, dihedrals, impropers, constraints), strict=True
        ):
            if name == "constraints":
                _require_lengths(given)
            parts = _fields_of(given) if isinstance(given, Groups) else {"members": given}
            setattr(
                self, name, Groups(**parts | {"members": to_array(name, parts["members"], np.uint32, size)})
            )
        self.units = units
        choose("units", units, _core.Units)
        if isinstance(elements, str):
            raise InputError(f"elements: expected a list of symbols, found {elements!r}")
        self._generated = 0
        self.elements = [str(symbol) for symbol in elements]

    def __len__(self) -> int:
        return len(self.positions)

    def _repr_html_(self) -> str:
        return to_html(self, {})

    def unwrapped_positions(self) -> NDArray[np.float64]:
        """The positions as if no particle had been put back into the box."""
        return self.positions + (self.images @ self.box.edges if len(self.images) else 0)

    @staticmethod
    def read(
        file: str | os.PathLike[str],
        units: Units = UNSTATED_LJ,
        *,
        frame: int | None = None,
        atom_style: str | None = None,
        velocity_unit: str | None = None,
        ignore: Sequence[str] = (),
        masses: Mapping[str, float] | None = None,
    ) -> System:
        """Reads one frame of a LAMMPS data or dump, extended XYZ or GSD file, or a checkpoint.

        `frame` counts from 0, and -1 is the last. `masses` are by type name, for a file that has none. The
        other options are those of a config's "system".
        """
        parts = _core.read_system(
            file,
            choose("units", units, _core.Units),
            frame,
            atom_style or "",
            velocity_unit or "",
            [ignore] if isinstance(ignore, str) else ignore,
            {str(name): mass for name, mass in (masses or {}).items()},
        )
        system = from_core(parts)
        if system.units == units:
            system.units = units  # which may be unstated
        return system

    def write(self, file: str | os.PathLike[str]) -> None:
        """Replaces a file by one frame. A name in .gsd, .xyz, .extxyz, .dump or .lammpstrj gives that
        format, and others LAMMPS data. A warning names whatever the format cannot hold."""
        _core.write_system(file, to_core(self))

    @staticmethod
    def from_ase(atoms: Atoms, units: Units | None = None) -> System:
        """Takes ASE's atoms, with their elements for types. With `metal` and `real`, velocities are
        converted from ASE's unit of time. Otherwise, all numbers stay as they are. The default is
        `metal`, or the units that `to_ase` or one of our XYZ files has noted."""
        from ._ase import from_atoms

        return from_atoms(atoms, units)

    def to_ase(self) -> Atoms:
        """The reverse of `from_ase`. A type that has no element shows as X, and keeps its name in the array
        `type_name`. Bonded groups are left out, with a warning."""
        from ._ase import to_atoms

        return to_atoms(from_core(_core.completed(to_core(self))))


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All that a simulation has come to, for `Simulation.restore`. It can be pickled."""

    system: System
    step: int
    time: float
    exact: bytes = field(repr=False)  # the engine's own state, which makes the next steps the same to the bit


def _require_lengths(constraints: Groups | ArrayLike) -> None:
    """The default type of other groups, "1", would be taken for a length."""
    groups = constraints if isinstance(constraints, Groups) else Groups(constraints)
    if len(groups.members) and (not groups.type_names or isinstance(groups.type_names, NumbersAsNames)):
        raise InputError('constraints: each needs its length as its type, as in Groups([[0, 1]], ["0.9572"])')


def _fields_of(whole: Box | Groups | System) -> dict[str, Any]:
    return {part.name: getattr(whole, part.name) for part in fields(whole)}


def from_core(parts: dict[str, Any]) -> System:
    parts |= {name: Groups(*parts[name]) for name in GROUP_SIZES}
    parts |= {"box": Box(**parts["box"]), "units": parts["units"].name}
    generated = parts.pop("_generated")
    system = System(**parts)
    system._generated = generated
    return system


def box_to_core(box: Box) -> dict[str, Any]:
    return _fields_of(Box(**_fields_of(box)))


def to_core(system: System) -> dict[str, Any]:
    """Any field may have been assigned to since the system was made, so this makes it again."""
    parts = _fields_of(
        System(**{part.name: getattr(system, part.name) for part in fields(System) if part.init})
    )
    groups = {name: tuple(_fields_of(parts[name]).values()) for name in GROUP_SIZES}
    box = box_to_core(parts["box"])
    return (
        parts | groups | {"box": box, "units": _core.Units[parts["units"]], "_generated": system._generated}
    )


def to_html(system: System, further_facts: Mapping[str, str]) -> str:
    lengths = np.linalg.norm(system.box.edges, axis=1)[: system.box.dimensions]
    facts = {
        "particles": f"{len(system):,}",
        "types": listed(system.type_names),
        **{kind: f"{count:,}" for kind in GROUP_SIZES if (count := len(getattr(system, kind).members))},
        "attributes": listed(list(system.attributes)),
        "box": " × ".join(f"{length:.4g}" for length in lengths),
        "units": system.units,
    }
    try:
        picture = _core.picture_url(to_core(system))
    except InputError as error:  # the system is still being put together
        picture, facts["no picture"] = "", str(error)
    return card(picture, {**facts, **further_facts})
