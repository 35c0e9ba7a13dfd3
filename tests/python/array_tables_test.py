"""Tables from arrays, and forces that are derived from a table's energies, against closed forms."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from forcelink import Groups, InputError, Simulation, System

ALL = ["all", "all"]
R = np.geomspace(0.7, 3, 600)
DISTANCES = np.linspace(0.71, 2.9, 23)


def morse(r):
    """Returns the energy and the force."""
    x = np.exp(-2 * (r - 1.2))
    return x * x - 2 * x, 4 * (x * x - x)


def pairs(**options):
    """Each pair is along x, and out of reach of the others."""
    positions = [[1 + x, 4 * k, 1] for k, distance in enumerate(DISTANCES) for x in (0, distance)]
    bonds = Groups(np.arange(len(positions)).reshape(-1, 2))
    system = System([8, 4 * len(DISTANCES), 8], positions, bonds=bonds)
    return Simulation(system, **{"precision": "double", "device": "cpu", **options})


def tabulated(params, **options):
    simulation = pairs(**options)
    simulation.add_interaction("table", between=ALL, cutoff=3, params=params)
    return simulation


def expect_morse(simulation, tolerance=2e-6):
    """The error of a cubic's slope, for a spacing of 0.002 to 0.007, is below the default tolerance."""
    energies, forces = morse(DISTANCES)
    assert simulation.forces()[1::2, 0] == approx(forces, rel=tolerance, abs=tolerance)
    assert simulation.observe().potential_energy == approx(energies.sum(), rel=tolerance)


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 2e-6), ("mixed", 2e-5)])
@pytest.mark.parametrize("columns", [["energy"], ["energy", "force"]])
def test_arrays_give_the_closed_form(columns, precision, tolerance, device):
    params = {"r": R, **dict(zip(columns, morse(R), strict=False))}
    expect_morse(tabulated(params, device=device, precision=precision), tolerance)


def test_a_given_force_is_used_as_in_a_file(device):
    energy, force = morse(R)
    np.savetxt("t.csv", np.transpose([R, energy, 2 * force]), delimiter=",")
    from_arrays = tabulated({"r": R, "energy": energy, "force": 2 * force}, device=device)
    assert np.array_equal(from_arrays.forces(), tabulated({"file": "t.csv"}, device=device).forces())


def test_a_derived_force_is_the_slope_of_even_a_coarse_table(device):
    r = np.linspace(0.7, 3, 9)
    simulation = tabulated({"r": r, "energy": morse(r)[0]}, device=device)
    start, force, step = simulation.positions, simulation.forces()[9, 0], 1e-5
    energies = []
    for sign in (1, -1):
        moved = start.copy()
        moved[9, 0] += sign * step
        simulation.positions = moved
        energies.append(simulation.observe().potential_energy)
    assert force == approx((energies[1] - energies[0]) / (2 * step), rel=1e-7)


def test_arrays_serve_bonds_and_can_be_replaced(device):
    simulation = pairs(device=device)
    simulation.add_interaction("table", bonds="all", params={"r": [0, 4], "energy": [0, 8]})
    assert simulation.forces()[1::2, 0] == approx(-2)
    simulation.set_params(0, r=R, energy=morse(R)[0])
    expect_morse(simulation)


@pytest.mark.parametrize(("header", "order"), [("r,energy", 1), ("# r U", 1), ("potential,distance", -1)])
def test_a_csv_of_energies_gets_its_force_derived(header, order, device):
    np.savetxt("t.csv", np.transpose([R, morse(R)[0]][::order]), delimiter=",", header=header, comments="")
    expect_morse(tabulated({"file": "t.csv"}, device=device))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,0\n3,0\n", 't.csv:1: expected 3 columns.*Under the header "r,energy"'),
        ("r,force\n1,0\n3,0\n", "t.csv:2: expected 3 columns"),
        ("r,energy,slope\n1,0,0\n3,0,0\n", "t.csv:1: the header"),
        ("r,energy\n1,0\n3,0,0\n", "t.csv:3: expected 2 columns, found 3"),
    ],
)
def test_a_csv_that_may_mean_something_else_is_refused(text, message):
    Path("t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        tabulated({"file": "t.csv"})


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({}, 'it needs the parameter "file", or the arrays "r" and "energy"'),
        ({"file": "t.csv", "r": [1, 3], "energy": [0, 0]}, "but not both"),
        ({"energy": [0, 0]}, "r needs from 2 to 1000000 numbers, and has 0"),
        ({"r": [1, 3], "force": [0, 0]}, "energy needs a number for each of the 2 in r, and has 0"),
        ({"r": [1, 3], "energy": [0, 0], "force": [0]}, "force needs a number for each of the 2 in r"),
        ({"r": [-1, 3], "energy": [0, 0]}, "r cannot be negative"),
        ({"r": [1, 3, 2], "energy": [0, 0, 0]}, r"r must increase, and r\[2\] = 2 follows 3"),
        ({"r": [1, 2], "energy": [0, 0]}, "the cutoff is past the end of the table"),
        ({"r": 1, "energy": [0, 0]}, 'takes an array of numbers for "r"'),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(params, message):
    with pytest.raises(InputError, match=message):
        tabulated(params)
