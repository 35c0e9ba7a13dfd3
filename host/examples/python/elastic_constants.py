"""The lattice constant and the moduli of Stillinger-Weber silicon, by ASE on the two-atom cell.

Cowley's closed forms give 5.431 Å; and 101.4, 151.4, 76.4 and 56.4 GPa (Phys. Rev. Lett. 60, 2379).
"""

from pathlib import Path

import numpy as np
from ase import Atoms
from ase.build import bulk
from ase.eos import calculate_eos
from ase.filters import FrechetCellFilter
from ase.optimize import BFGS
from ase.units import GPa
from numpy.typing import NDArray

import forcelink

POTENTIAL = Path(__file__).parents[1] / "silicon" / "silicon.sw"


def stiffness(crystal: Atoms, row: int, column: int, step: float = 1e-3) -> NDArray[np.float64]:
    """The stress for each unit of one strain. A shear shifts the two atoms apart, so they are relaxed."""
    stresses = []
    for strain in -step, step:
        deformation = np.eye(3)
        deformation[row, column] += strain
        atoms = crystal.copy()
        atoms.calc = crystal.calc
        atoms.set_cell(crystal.cell @ deformation, scale_atoms=True)
        BFGS(atoms, logfile=None).run(fmax=1e-7)
        stresses.append(atoms.get_stress(voigt=False))
    return np.asarray((stresses[1] - stresses[0]) / (2 * step * GPa))


def constants() -> dict[str, float]:
    crystal = bulk("Si", "diamond", a=5.2)
    crystal.calc = forcelink.Calculator(
        {"force": "stillinger_weber", "between": ["all", "all"], "params": {"file": POTENTIAL}}
    )
    BFGS(FrechetCellFilter(crystal), logfile=None).run(fmax=1e-6)
    volume, _, modulus = calculate_eos(crystal, npoints=9, eps=0.01).fit()
    stretched, sheared = stiffness(crystal, 0, 0), stiffness(crystal, 0, 1)
    return {
        "a": (4 * volume) ** (1 / 3),
        "B": modulus / GPa,
        "C11": stretched[0, 0],
        "C12": stretched[1, 1],
        "C44": sheared[0, 1],
    }


if __name__ == "__main__":
    for name, value in constants().items():
        print(f"{name:>3} = {value:.4g} {'Å' if name == 'a' else 'GPa'}")
