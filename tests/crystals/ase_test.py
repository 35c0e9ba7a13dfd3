"""forcelink as one of ASE's calculators, and those as forces."""

import copy
import runpy

import numpy as np
import pytest
from ase.build import bulk, molecule
from ase.calculators.calculator import PropertyNotImplementedError
from ase.calculators.emt import EMT
from ase.calculators.lj import LennardJones
from ase.constraints import FixAtoms
from ase.md.verlet import VelocityVerlet
from ase.units import bar, fs, kcal, mol
from crystals import ALL, EXAMPLES, SW, simulate
from numpy.testing import assert_allclose

import forcelink

LJ = {"force": "lj", "between": ALL, "cutoff": 7, "shift": True, "params": {"epsilon": 0.01, "sigma": 3.4}}


def test_every_property_is_that_of_ases_own_lennard_jones_whatever_changes(device):
    atoms = bulk("Ar", "fcc", 5.3).repeat((2, 1, 1))
    ours, theirs = forcelink.Calculator(LJ, device=device), LennardJones(epsilon=0.01, sigma=3.4, rc=7)
    changes = [
        lambda: atoms.rattle(0.2),
        lambda: atoms.translate([31, -7, 2]),
        lambda: atoms.set_cell(atoms.cell @ [[1.1, 0.2, 0], [0, 1, -0.3], [0.1, 0, 0.9]], scale_atoms=True),
        lambda: atoms.set_cell([[1, 0, 0], [9, 1, 0], [0, 0, -1]] @ atoms.cell[:]),
        lambda: atoms.set_cell(atoms.cell * 3),
        lambda: atoms.append("Ar"),
        lambda: atoms.set_pbc([True, False, True]),
    ]
    for change in changes:
        change()
        for name in "energy", "forces", "stress", "energies", "stresses":
            assert_allclose(
                ours.get_property(name, atoms),
                theirs.get_property(name, atoms),
                atol=1e-11,
                rtol=1e-9,
                err_msg=name,
            )


def test_a_molecule_needs_no_cell_and_may_have_bonds_and_constraints():
    atoms = molecule("H2")
    spring = {"force": "spring", "bonds": "all", "params": {"k": 2, "r0": 1}}
    atoms.calc = copy.deepcopy(forcelink.Calculator(spring, units="real", groups={"bonds": [[0, 1]]}))
    atoms.set_constraint(FixAtoms([0]))
    assert atoms.get_potential_energy() == pytest.approx((atoms.get_distance(0, 1) - 1) ** 2 * kcal / mol)
    assert not atoms.get_forces()[0].any()
    with pytest.raises(PropertyNotImplementedError):
        atoms.get_stress()


def test_an_array_that_changes_is_seen():
    atoms = molecule("H2")
    atoms.calc = forcelink.Calculator({"energy_formula": "size_i*size_j", "between": ALL, "cutoff": 3})
    for size in 2.0, 3.0:
        atoms.set_array("size", np.full(2, size))
        assert atoms.get_potential_energy() == pytest.approx(size**2)


def test_parameters_may_name_types_that_are_absent():
    law = LJ | {
        "params": {},
        "mix": "geometric",
        "per_type": {"Ar": LJ["params"], "Kr": {"epsilon": 1, "sigma": 4}},
    }
    atoms = bulk("Ar", "fcc", 5.3)
    assert forcelink.Calculator(law, types=["Ar", "Kr"]).get_potential_energy(atoms) == pytest.approx(
        forcelink.Calculator(LJ).get_potential_energy(atoms)
    )


def test_the_example_finds_the_published_constants_of_silicon():
    found = runpy.run_path(str(EXAMPLES / "python/elastic_constants.py"))["constants"]()
    # Cowley, Phys. Rev. Lett. 60, 2379 (1988)
    assert found["a"] == pytest.approx(5.431, abs=2e-4)
    assert [found[name] for name in ("B", "C11", "C12", "C44")] == pytest.approx(
        [101.4, 151.4, 76.4, 56.4], abs=0.15
    )


@pytest.mark.parametrize(("units", "dt"), [("metal", 0.002), ("real", 2)])
def test_a_calculator_moves_the_atoms_as_ases_own_dynamics_does(device, units, dt):
    atoms = bulk("Cu", "fcc", 3.6).repeat(2)
    atoms.symbols[0] = "Au"
    atoms.rattle(0.1)
    simulation = simulate(forcelink.System.from_ase(atoms, units), device=device, units=units)
    simulation.add_calculator(EMT())
    simulation.set_integrator("nve", dt=dt)
    end = simulation.run(20)
    atoms.calc = EMT()
    VelocityVerlet(atoms, 2 * fs).run(20)
    assert_allclose(simulation.state().unwrapped_positions(), atoms.positions, atol=1e-6)
    pressure = -atoms.get_stress(include_ideal_gas=True)[:3].mean() / bar
    assert end.pressure * (1.01325 if units == "real" else 1) == pytest.approx(pressure, rel=1e-5)


def test_a_calculator_with_no_stress_must_be_added_as_such():
    class NoStress(EMT):
        implemented_properties = ("energy", "forces")

    simulation = simulate(forcelink.System.from_ase(bulk("Cu")))
    simulation.add_calculator(NoStress())
    with pytest.raises(forcelink.InputError, match="stress=False"):
        simulation.forces()
    simulation.remove_external_force(0)
    simulation.add_calculator(NoStress(), stress=False)
    assert simulation.observe().potential_energy == pytest.approx(EMT().get_potential_energy(bulk("Cu")))


def test_our_own_calculator_can_be_a_force():
    system = forcelink.System.from_ase(bulk("Si", a=5.2))
    outside = simulate(system)
    outside.add_calculator(forcelink.Calculator(SW))
    assert outside.observe().pressure == pytest.approx(simulate(system, SW).observe().pressure)


def test_types_keep_their_order_whatever_that_of_the_atoms():
    law = LJ | {"params": {"epsilon": [[0.01, 0.02], [0.02, 0.05]], "sigma": 3.4}}
    with pytest.raises(forcelink.InputError, match="list them"):
        forcelink.Calculator(law)
    calculator, atoms = forcelink.Calculator(law, types=["Kr", "Ar"]), bulk("Ar", "fcc", 5.3)
    assert calculator.get_potential_energy(atoms) == pytest.approx(
        5 * forcelink.Calculator(LJ).get_potential_energy(atoms)
    )
    with pytest.raises(forcelink.InputError, match="make another"):
        calculator.set(units="real")
