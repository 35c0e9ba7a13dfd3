"""Lattices, and integrators that relax or tilt the box."""

import numpy as np
import pytest
from crystals import EAM, SW, silicon, simulate
from molecules import MOLECULES, copies_of, held, lengths
from numpy.testing import assert_allclose, assert_array_equal

import forcelink

SHEAR = np.array([[1.03, 0, 0], [0.05, 0.98, 0], [-0.04, 0.06, 1]])


def neighbors(system):
    """The least distance, and how many each particle has at it."""
    state = forcelink.Simulation({"system": system}, device="cpu").state()
    sides = state.box.edges.diagonal()
    apart = state.positions[:, None] - state.positions
    r = np.linalg.norm(apart - sides * np.round(apart / sides), axis=2) + 99 * np.eye(len(state))
    return r.min(), set((r < r.min() + 1e-9).sum(1)), state, r


@pytest.mark.parametrize(
    ("lattice", "distance", "count"), [("diamond", 3**0.5 / 2, 4), ("hcp", 2, 12), ("fcc", 2**0.5, 12)]
)
def test_a_lattice_has_its_neighbours(lattice, distance, count):
    assert neighbors({"lattice": lattice, "cells": [3, 3, 3], "constant": 2})[:2] == (
        pytest.approx(distance),
        {count},
    )


def test_a_basis_makes_rock_salt():
    basis = [{"type": "Na", "at": [0, 0, 0]}, {"type": "Cl", "at": [0.5, 0, 0]}]
    least, counts, state, r = neighbors({"lattice": "fcc", "cells": [2, 2, 2], "constant": 2, "basis": basis})
    assert (least, counts) == (pytest.approx(1), {6})
    first, second = np.nonzero(r < 1.1)
    assert all(state.types[first] != state.types[second])


@pytest.mark.parametrize("cells", [1, 3])
def test_fire_finds_the_cubic_cell(device, cells):
    simulation = simulate(silicon(cells, jitter=0.05), SW, device=device)
    simulation.set_box(simulation.box.edges @ SHEAR)
    simulation.set_integrator(
        "fire", dt=0.002, force_tolerance=1e-7, pressure={"x": 0, "y": 0, "z": 0}, tilts=True
    )
    simulation.run(5000)
    assert simulation.converged
    edges = simulation.box.edges / cells
    assert_allclose(edges @ edges.T, np.eye(3) * (2.0951 * 2 ** (1 / 6) * 4 / 3**0.5) ** 2, atol=1e-4)


def test_fire_finds_a_pressure_along_some_axes(device):
    simulation = simulate(silicon(), SW, device=device)
    simulation.set_integrator("fire", dt=0.002, force_tolerance=1e-7, pressure={"xy": 3e4})
    assert_allclose(simulation.run(5000).pressure_tensor[:2], 3e4, atol=1)
    assert simulation.box.edges[2, 2] == pytest.approx(2 * 5.431)


@pytest.mark.parametrize("name", ["water", "lump"])
def test_fire_with_a_pressure_keeps_what_is_held(device, name):
    molecule = MOLECULES[name]
    simulation = held(molecule, copies_of(molecule, 3, 2.2), device=device, precision="double")
    start = lengths(molecule, simulation)
    simulation.add_interaction(energy_formula="(1 - r/1.5)^3", between=["all", "all"], cutoff=1.5)
    simulation.set_integrator("fire", dt=0.01, force_tolerance=1e-4, pressure=0.1)
    assert simulation.run(20000).pressure == pytest.approx(0.1, abs=1e-3)
    assert_allclose(lengths(molecule, simulation), start, rtol=1e-7)


def test_npt_takes_the_shear_away_and_its_tilts_tell_the_modulus(device):
    copper = {
        "lattice": "fcc",
        "cells": [4, 4, 4],
        "constant": 3.615,
        "types": [{"name": "Cu"}],
        "temperature": 40,
    }
    simulation, other, cold = (simulate(copper, EAM, device=device) for _ in range(3))
    side = simulation.box.edges[0, 0]
    cold.set_box(cold.box.edges + np.diag([1e-3 * side, 0], -1))
    modulus = -cold.observe().virial[3] / side**3 / 1e-3

    for each in simulation, other:
        each.set_box(each.box.edges + np.diag([0.02 * side, 0], -1))
        each.set_integrator("npt", dt=0.005, temperature=20, tau=0.1, pressure=0, tau_p=0.5, tilts=True)
    simulation.run(1000)
    other.restore(simulation.snapshot())
    simulation.run(50), other.run(50)
    assert_array_equal(other.box.edges, simulation.box.edges)

    strains = []
    simulation.run(
        8000, callback=lambda each: strains.append(each.box.edges[np.tril_indices(3, -1)] / side), every=10
    )
    assert np.mean(np.square(strains)) == pytest.approx(20 * 8.617333e-5 / (side**3 * modulus), rel=0.25)


def test_the_tilts_of_a_liquid_wander_without_end(device):
    system = {"lattice": "sc", "cells": [4, 4, 4], "density": 0.5, "temperature": 2}
    law = {"energy_formula": "5*(1.2 - r)^2", "between": ["all", "all"], "cutoff": 1.2}
    simulation = simulate(system, law, device=device, units="lj")
    simulation.set_integrator("npt", dt=0.01, temperature=2, tau=0.5, pressure=1.5, tau_p=1, tilts=True)
    leans, pressures = [], []
    center = simulation.box.origin + simulation.box.edges.sum(0) / 2
    for _ in range(400):
        pressures.append(simulation.run(50).pressure)
        leans.append(simulation.box.edges[1, 0] / simulation.box.edges[0, 0])
    assert np.abs(leans).max() < 0.65
    assert np.abs(np.diff(leans)).max() > 0.7  # it was reduced
    assert np.mean(pressures) == pytest.approx(1.5, rel=0.06)
    assert_allclose(simulation.box.origin + simulation.box.edges.sum(0) / 2, center)


def test_a_reduction_moves_no_particle(device):
    system = {"lattice": "sc", "cells": [3, 3, 3], "density": 0.5, "temperature": 2}
    simulation = simulate(system, device=device, units="lj")
    simulation.set_integrator("npt", dt=0.005, temperature=2, tau=0.5, pressure=1, tau_p=0.5, tilts=True)
    states = []
    simulation.run(3000, callback=lambda each: states.append(each.state()))
    assert np.abs(np.diff([state.box.edges for state in states], axis=0)).max() > 1
    paths = np.array([state.unwrapped_positions() for state in states])
    assert np.abs(np.diff(paths, 2, axis=0)).max() < 0.5


def test_the_layers_of_a_basis_are_centred_along_an_open_axis():
    basis = [{"type": "A", "at": [0, 0, z]} for z in (0.4, 0.6)]
    system = {
        "lattice": "sc",
        "cells": [1, 1, 1],
        "constant": 10,
        "basis": basis,
        "periodic": [True, True, False],
    }
    assert_allclose(simulate(system, units="lj").positions[:, 2], [4, 6])
