"""Converts between a System and ASE's Atoms, which may also have been read from one of our XYZ files."""

import logging
from typing import Any, cast
from urllib.parse import unquote

import numpy as np
from ase import Atoms
from ase.calculators.singlepoint import SinglePointCalculator
from ase.constraints import FixAtoms, FixCartesian
from ase.data import atomic_numbers
from ase.units import fs
from numpy.typing import NDArray

from . import _core
from ._errors import InputError
from ._system import GROUP_SIZES, Box, System, Units, from_core, to_core

Arrays = dict[str, NDArray[Any]]

# Each unit of time, in ASE's.
_TIME = {"metal": 1000 * fs, "real": fs}

# ASE's own arrays, and those that keep what it has no place for.
_RESERVED = {
    "positions",
    "numbers",
    "masses",
    "momenta",
    "initial_charges",
    "type_name",
    "id",
    "molecule",
    "type",
}

_logger = logging.getLogger("forcelink")


def _arrays_of(atoms: Atoms, is_own: bool) -> Arrays:
    """ASE's reader of XYZ takes columns such as `charge` and `dipole` for the results of a calculation."""
    results = atoms.calc.results if isinstance(atoms.calc, SinglePointCalculator) else {}
    columns = {
        name: np.asarray(values)
        for name, values in results.items()
        if (name == "charges" or (is_own and "velo" in atoms.arrays))
        and np.shape(values)[:1] == (len(atoms),)
    }
    return {name: values.copy() for name, values in (columns | atoms.arrays).items()}


def _take(arrays: Arrays, *names: str, width: int = 0) -> NDArray[Any] | None:
    """Removes and returns the first of these arrays that is there, with rows of this width."""
    for name in names:
        if name in arrays and arrays[name].shape[1:] == ((width,) if width else ()):
            return arrays.pop(name)
    return None


def _take_components(arrays: Arrays, prefix: str) -> NDArray[Any] | None:
    """Joins arrays such as vx, vy and vz. A flat system may leave the third out."""
    if not {f"{prefix}x", f"{prefix}y"} <= arrays.keys():
        return None
    zeros = np.zeros_like(arrays[f"{prefix}x"])
    return np.column_stack([arrays.pop(prefix + axis, zeros) for axis in "xyz"])


def _attributes(arrays: Arrays) -> Arrays:
    found = {}
    for name in sorted(arrays.keys() - _RESERVED):
        values = arrays[name]
        is_free = name.isidentifier() and name not in ("mass", "charge", "velocity")
        if is_free and values.dtype.kind in "biuf" and values.shape[1:] in ((), (3,), (4,)):
            found[name] = values
        else:
            _logger.warning("the atoms' array %r cannot be an attribute, and is left out", name)
    return found


def _joined(attributes: dict[str, NDArray[np.float64]]) -> Arrays:
    """Joins the components of each vector and quaternion."""
    arrays: Arrays = dict(attributes)
    for name in [key.removesuffix("_x") for key in attributes if key.endswith("_x")]:
        parts = [f"{name}_{axis}" for axis in ("wxyz" if f"{name}_w" in arrays else "xyz")]
        is_free = name not in arrays and name not in _RESERVED | {"velo", "image"}
        if is_free and all(part in arrays for part in parts):
            arrays[name] = np.column_stack([arrays.pop(part) for part in parts])
    if "tags" in arrays:
        arrays["tags"] = arrays["tags"].astype(int)
    return arrays


def _listed(atoms: Atoms, key: str) -> list[str]:
    """`to_atoms` leaves a list. From one of our XYZ files, ASE reads words, numbers or truth values."""
    given = atoms.info.get(key, ())
    if isinstance(given, str):
        return ["" if word == "%" else unquote(word) for word in given.split()]
    return [str(word)[0] if isinstance(word, np.bool_) else str(word) for word in np.ravel(given)]


def _types(atoms: Atoms, arrays: Arrays) -> dict[str, Any]:
    """The arguments of a System that give its types. ASE's symbol is X for a type with no element."""
    listed = _listed(atoms, "forcelink_types")
    elements = dict(zip(listed, _listed(atoms, "forcelink_elements"), strict=False))
    labels = [""] * len(atoms)
    if "type_name" in arrays:
        labels = arrays["type_name"].tolist()
    elif "type" in arrays:
        by_number = dict(enumerate(listed, 1))
        labels = [by_number.get(number, "") if listed else str(number) for number in arrays["type"].tolist()]
    # An atom whose element was changed in ASE still has its old label.
    names = [
        label if label and symbol in ("X", elements.get(label)) else symbol
        for symbol, label in zip(atoms.get_chemical_symbols(), labels, strict=True)
    ]
    present = dict.fromkeys(names)
    kept = [name for name in listed if name in present or name not in atomic_numbers]
    type_names = list(dict.fromkeys([*kept, *present]))
    symbols = [symbol if (symbol := elements.get(name, "X")) != "X" else "" for name in type_names]
    return {"types": np.array(names), "type_names": type_names, "elements": symbols if any(symbols) else []}


def _units(atoms: Atoms, given: Units | None) -> Units:
    noted = atoms.info.get("forcelink_units")
    if noted is None and "forcelink_types" in atoms.info and "velo" in atoms.arrays:
        noted = "lj"  # the only units that an XYZ file of ours may leave unsaid
    # ASE's own units stand between real and metal.
    if given and noted and given != noted and not {given, noted} <= _TIME.keys():
        raise InputError(f"units: the atoms are in {noted!r}, and are not converted to {given!r}")
    return cast(Units, given or noted or "metal")


def _masses(atoms: Atoms, arrays: Arrays, units: Units) -> NDArray[Any] | None:
    """None leaves the masses to the core, which refuses a type with no element."""
    given = _take(arrays, "masses", "mass")
    if given is None and units == "si":
        raise InputError("units: ASE's default masses are in daltons; for 'si', set the atoms' masses in kg")
    return given if given is not None or (units != "lj" and 0 in atoms.numbers) else atoms.get_masses()


def _velocities(atoms: Atoms, arrays: Arrays, units: Units, is_own: bool) -> NDArray[Any] | None:
    has_momenta = "momenta" in arrays
    others = () if is_own or has_momenta else ("vel", "velocities", "velocity")
    column = _take(arrays, "velo", *others, width=3)
    if has_momenta:
        velocities: NDArray[Any] = atoms.get_velocities() * _TIME.get(units, 1)
        # Our own column has more digits, since ASE's constants are older than the SI's.
        return (
            velocities
            if column is None
            else np.where(np.isclose(column, velocities, 1e-7, 0), column, velocities)
        )
    if column is None:
        return None if is_own else _take_components(arrays, "v")
    if units == "metal" and column.any() and not is_own:
        raise InputError(
            "the unit of the atoms' velocity array is not known: libAtoms and GPUMD write Å/fs, and metal "
            "units have Å/ps. Convert it, and give it to atoms.set_velocities()"
        )
    return column


def box_of(atoms: Atoms) -> Box:
    if any(atoms.pbc & (atoms.cell.lengths() == 0)):
        raise InputError("the atoms are periodic along an edge that their cell does not have")
    origin = np.ravel(atoms.get_celldisp())
    is_flat = any(str(atoms.info.get(key)) == "2" for key in ("forcelink_dimensions", "dimensions"))
    return Box(
        atoms.cell.complete()[:],
        origin=origin if origin.any() else atoms.info.get("Origin", origin),
        periodic=list(atoms.pbc),
        dimensions=2 if is_flat else 3,
    )


def _in_order_of_id(atoms: Atoms) -> Atoms:
    ids = atoms.arrays.get("id")
    if ids is None or np.all(ids[1:] > ids[:-1]):
        return atoms
    if len(np.unique(ids)) < len(ids):  # as after adding or repeating atoms
        _logger.warning("some of the atoms share an id, so all are numbered anew from 1")
        numbered: Atoms = atoms.copy()
        del numbered.arrays["id"]
        return numbered
    _logger.warning(
        "the atoms' ids do not increase, so the system has them in another order: that of their ids"
    )
    ordered: Atoms = atoms[np.argsort(ids)]
    return ordered


def _move_mask(atoms: Atoms) -> NDArray[np.float64]:
    mask = np.ones((len(atoms), 3))
    for constraint in atoms.constraints:
        if not isinstance(constraint, FixAtoms | FixCartesian):
            raise InputError(
                f"only FixAtoms and FixCartesian are read, not {type(constraint).__name__}: "
                'give the config "constraints" or "movements", and remove these with `del atoms.constraints`'
            )
        mask[constraint.index] *= ~constraint.mask if isinstance(constraint, FixCartesian) else 0
    return mask


def _constraints(mask: NDArray[Any]) -> list[FixAtoms | FixCartesian]:
    return [
        FixAtoms(mask=members) if fixed.all() else FixCartesian(np.flatnonzero(members), fixed)
        for fixed in np.unique(mask == 0, axis=0)
        if fixed.any() and (members := ((mask == 0) == fixed).all(axis=1)).any()
    ]


def from_atoms(atoms: Atoms, given_units: Units | None) -> System:
    units = _units(atoms, given_units)
    is_own = "forcelink_types" in atoms.info  # then an array such as q is an attribute of that name
    arrays = _arrays_of(atoms, is_own)
    if atoms.constraints:
        arrays["move_mask"] = _move_mask(atoms)
    atoms = atoms.copy()
    del atoms.constraints
    atoms.arrays = arrays
    atoms = _in_order_of_id(atoms)
    arrays = dict(atoms.arrays)
    images = _take(arrays, "image", width=3)
    system = System(
        box_of(atoms),
        atoms.get_positions(),
        velocities=_velocities(atoms, arrays, units, is_own),
        ids=arrays.get("id"),
        masses=_masses(atoms, arrays, units),
        charges=_take(arrays, "initial_charges", "charges", "charge", *([] if is_own else ["q"])),
        images=images if is_own or images is not None else _take_components(arrays, "i"),
        molecules=_take(arrays, "molecule", "mol-id", *([] if is_own else ["mol"])),
        attributes=_attributes(arrays),
        units=units,
        **_types(atoms, arrays),
    )
    if not len(system.velocities):
        system.velocities = np.zeros_like(system.positions)
    if not len(system.charges):
        system.charges = np.zeros(len(system))
    # `to_atoms` unwraps the positions, and wrapping them gives the image flags back.
    return from_core(_core.completed(to_core(system))) if is_own and images is None else system


def to_atoms(system: System) -> Atoms:
    """Every array of the system must be filled."""
    if taken := sorted(_RESERVED & system.attributes.keys()):
        raise InputError(f"the attribute {taken[0]!r} has the name of another of ASE's arrays")
    kinds = [kind for kind in GROUP_SIZES if len(getattr(system, kind).members)]
    if kinds:
        _logger.warning("ASE's atoms have no %s, so those are left out", ", ".join(kinds))
    names = system.type_names
    elements = [symbol or "X" for symbol in system.elements or [""] * len(names)]
    numbers = [
        atomic_numbers.get(name) or atomic_numbers[symbol]
        for name, symbol in zip(names, elements, strict=True)
    ]
    info: dict[str, Any] = {
        "forcelink_types": names,
        "forcelink_dimensions": system.box.dimensions,
        "forcelink_units": system.units,
    }
    if system.elements:
        info["forcelink_elements"] = elements
    atoms = Atoms(
        numbers=np.array(numbers)[system.types],
        positions=system.unwrapped_positions(),
        masses=system.masses,
        charges=system.charges,
        cell=system.box.edges,
        celldisp=system.box.origin,
        pbc=system.box.periodic,
        # ASE's writer of XYZ leaves `celldisp` out.
        info=info | ({"Origin": system.box.origin} if system.box.origin.any() else {}),
    )
    atoms.set_velocities(system.velocities / _TIME.get(system.units, 1))
    extras = {"id": system.ids, "molecule": system.molecules}
    if not all(atomic_numbers.get(name) for name in names):
        atoms.new_array("type_name", np.array(names)[system.types])
    for name, values in (extras | _joined(system.attributes)).items():
        if name == "move_mask" and values.ndim == 2:
            atoms.set_constraint(_constraints(values))
        else:
            atoms.new_array(name, values)
    return atoms
