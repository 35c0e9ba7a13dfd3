"""ASE's calculators, both ways: forcelink as one of them, and one of them as a force."""

import copy
import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from ase import Atoms
from ase.calculators import calculator as ase
from ase.stress import voigt_6_to_full_3x3_stress
from ase.units import kcal, mol
from numpy.typing import ArrayLike

from ._ase import box_of, from_atoms, to_atoms
from ._errors import InputError
from ._external import Frame
from ._simulation import Simulation
from ._system import GROUP_SIZES, Groups, System, Units

_ENERGY = {"metal": 1.0, "real": kcal / mol, "lj": 1.0}  # in eV, but for reduced units
_VOIGT = {"xx": 0, "yy": 1, "zz": 2, "yz": 5, "xz": 4, "xy": 3}  # ASE's order, and the places in ours
_OF_MOTION = {"momenta", "velo", "vel", "velocity", "velocities", "image", "id"}
_OPTIONS = ("dispatch", "threads", "plugins")


def _energy_unit(units: Units) -> float:
    if units not in _ENERGY:
        raise InputError(f"units: ASE's calculators work with 'metal', 'real' or 'lj', not {units!r}")
    return _ENERGY[units]


def _goes_by_order(entry: Mapping[str, Any]) -> bool:
    """Whether an interaction tells types by their places."""
    params = entry.get("params", {})
    has_rows = any(
        np.ndim(np.asarray(value, object)) == 2 for value in [entry.get("cutoff"), *params.values()]
    )
    formulas = f"{entry.get('energy_formula')} {entry.get('force_formula')}"
    return has_rows or bool(params.get("elements")) or re.search(r"\btype(_[ij])?\b", formulas) is not None


class Calculator(ase.Calculator):
    """Gives ASE the energy, forces and stress of a config's "interactions", and each atom's share.

    Types are named for their elements. `types` gives their order, and may name some that no atom has.
    `groups` has "bonds", "angles" and the like, as a `System` takes them. Other keywords are `Simulation`'s
    or keys of a config, such as `sets`. The atoms are taken to be at rest.

    While only positions and the cell change, one simulation serves every call.
    """

    implemented_properties: ClassVar[list[str]] = [  # type: ignore[misc]
        "energy",
        "free_energy",
        "forces",
        "stress",
        "energies",
        "stresses",
    ]

    def __init__(
        self,
        interactions: Mapping[str, Any] | Sequence[Mapping[str, Any]],
        *,
        units: Units = "metal",
        types: Sequence[str] = (),
        groups: Mapping[str, Groups | ArrayLike] | None = None,
        device: str = "cpu",
        precision: Literal["mixed", "double"] = "double",
        **keys: Any,
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        if unknown := sorted((groups or {}).keys() - GROUP_SIZES.keys()):
            raise InputError(f"groups: expected one of {', '.join(GROUP_SIZES)}, found {unknown[0]!r}")
        self._unit = _energy_unit(units)
        self._types = list(types)
        self._groups = {
            kind: given if isinstance(given, Groups) else Groups(given)
            for kind, given in (groups or {}).items()
        }
        self._options: dict[str, Any] = {"device": device, "precision": precision} | {
            key: keys.pop(key) for key in _OPTIONS if key in keys
        }
        listed = [interactions] if isinstance(interactions, Mapping) else list(interactions)
        if not types and any(map(_goes_by_order, listed)):
            raise InputError(
                'types: "elements", a matrix by rows or a formula of the type goes by the order of the '
                "types, so list them"
            )
        self._config: dict[str, Any] = copy.deepcopy({**keys, "units": units, "interactions": listed})
        self._simulation: Simulation | None = None

    def set(self, **changes: Any) -> dict[str, Any]:
        """ASE's way to change settings is refused: make another calculator."""
        if changes:
            raise InputError(f"{next(iter(changes))}: a Calculator cannot be changed, so make another")
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_simulation": None}

    def check_state(self, atoms: Atoms, tol: float = 1e-15) -> list[str]:
        """A force may read any array, and not only those that ASE watches."""
        changes: list[str] = super().check_state(atoms, tol)  # type: ignore[no-untyped-call]
        if self.atoms is None:
            return changes
        old, new = self.atoms.arrays, atoms.arrays
        others = (old.keys() | new.keys()) - _OF_MOTION - {"positions"}
        return changes + sorted(
            name for name in others if not np.array_equal(old.get(name, ()), new.get(name, ()))
        )

    def _system(self, atoms: Atoms) -> System:
        atoms = atoms.copy()
        atoms.constraints = []  # ASE applies them to the results
        atoms.arrays = {name: values for name, values in atoms.arrays.items() if name not in _OF_MOTION}
        system = from_atoms(atoms, self._config["units"])
        names = list(dict.fromkeys([*self._types, *sorted(system.type_names)]))
        elements = dict(zip(system.type_names, system.elements, strict=False))
        system.types = np.array([names.index(name) for name in system.type_names], np.uint32)[system.types]
        system.type_names = names
        system.elements = [elements.get(name, "") for name in names] if elements else []
        for kind, groups in self._groups.items():
            setattr(system, kind, groups)
        return system

    def _simulation_of(self, atoms: Atoms, changes: Sequence[str]) -> Simulation:
        simulation, self._simulation = self._simulation, None  # one that fails halfway is not used again
        if simulation is None or not set(changes) <= {"positions", "cell"}:
            simulation = Simulation(self._config | {"system": self._system(atoms)}, **self._options)
        elif changes:
            if "cell" in changes:
                simulation.set_box(box_of(atoms))
            simulation.positions = atoms.positions
        self._simulation = simulation
        return simulation

    def calculate(
        self,
        atoms: Atoms | None = None,
        properties: Sequence[str] = ("energy",),
        system_changes: Sequence[str] = tuple(ase.all_changes),
    ) -> None:
        """As in ASE. Atoms that have no cell have no stress."""
        super().calculate(atoms, properties, system_changes)  # type: ignore[no-untyped-call]
        if self.atoms is None:
            raise InputError("the calculator has no atoms")
        if system_changes:
            self.results = {}
        simulation = self._simulation_of(self.atoms, system_changes)
        results: dict[str, Any] = {"forces": simulation.forces()}
        totals = simulation.observe()
        results["energy"] = results["free_energy"] = np.float64(totals.potential_energy)
        if "energies" in properties:
            results["energies"] = simulation.per_particle("energy")
        if self.atoms.cell.rank == 3:
            volume = self.atoms.get_volume()
            results["stress"] = -np.array(totals.virial)[list(_VOIGT.values())] / volume
            if "stresses" in properties:
                results["stresses"] = (
                    -np.column_stack([simulation.per_particle(f"virial_{axes}") for axes in _VOIGT]) / volume
                )
        self.results |= {name: values * self._unit for name, values in results.items()}


class CalculatorForce:
    """An external force that asks one of ASE's calculators."""

    def __init__(self, calculator: ase.BaseCalculator, units: Units, has_stress: bool) -> None:
        if not hasattr(calculator, "get_forces"):
            raise TypeError(f"expected one of ASE's calculators, not a {type(calculator).__name__}")
        self._calculator = calculator
        self._unit = _energy_unit(units)
        self._has_stress = has_stress
        self._given: System | None = None
        self._atoms = Atoms()

    def __call__(self, frame: Frame) -> tuple[Any, ...]:
        if (given := frame._given()) is not self._given:
            bare = copy.copy(given)
            for kind, size in GROUP_SIZES.items():
                setattr(bare, kind, Groups(np.empty((0, size), int)))
            self._given, self._atoms = given, to_atoms(bare)
            self._atoms.calc = self._calculator
        atoms = self._atoms
        atoms.cell = frame.box.edges
        # Unwrapped positions do not jump, so the calculator's own neighbour lists last.
        atoms.positions = np.asarray(frame.positions) + np.asarray(frame.images) @ frame.box.edges
        virial = self._virial(atoms) if self._has_stress else None  # first, since some work out all with it
        forces = atoms.get_forces()
        try:
            energy = atoms.get_potential_energy(force_consistent=True)
        except ase.PropertyNotImplementedError:
            energy = atoms.get_potential_energy()
        return energy / self._unit, forces / self._unit, None if virial is None else virial / self._unit

    def _virial(self, atoms: Atoms) -> Any:
        if not atoms.pbc.any():
            virial = atoms.positions.T @ atoms.get_forces()
            return (virial + virial.T) / 2
        try:
            return -voigt_6_to_full_3x3_stress(atoms.get_stress()) * atoms.get_volume()
        except ase.PropertyNotImplementedError as error:
            raise InputError(
                "the calculator gives no stress, so the pressure would be wrong; to go on without it, "
                "add it with stress=False"
            ) from error
