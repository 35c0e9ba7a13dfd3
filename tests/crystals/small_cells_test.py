"""A cell that is smaller than twice the cutoff must do as many copies of it do."""

import numpy as np
import pytest
from crystals import ALL, EAM, FCC, SW, TERSOFF, simulate
from numpy.testing import assert_allclose, assert_array_equal

import forcelink

LJ = {"force": "lj", "between": ALL, "cutoff": 7, "shift": True, "params": {"epsilon": 0.1, "sigma": 2}}
GRAINS = {"young": 10, "poisson": 0.3, "restitution": 0.5, "friction": 0.5}
LAWS = {
    "lj": LJ,
    "formula": {"energy_formula": "qi*qj*(6 - r)^3/99", "between": ALL, "cutoff": 6},
    "coulomb": {"force": "coulomb", "between": ALL, "cutoff": 6, "long_range": {"accuracy": 1e-7}},
    "eam": EAM | {"params": EAM["params"] | {"elements": "Cu"}},
    "sw": SW,
    "tersoff": TERSOFF,
    "friction": {"force": "hertz_mindlin", "between": ALL, "params": GRAINS},
    "drag": {
        "force": "dpd",
        "between": ALL,
        "cutoff": 5,
        "params": {"a": 1, "gamma": 0.01, "temperature": 0},
    },
}


def copies(side, edges=FCC * 5.4):
    shifts = np.indices((side,) * 3).reshape(3, -1).T @ edges
    count = 2 * side**3
    return forcelink.System(
        forcelink.Box(edges * side),
        (shifts[:, None] + [[0.1, 0.2, 0.1], [1.5, 1.4, 1.6]]).reshape(-1, 3),
        velocities=np.resize([[3, 1, -2], [-3, -1, 2]], (count, 3)),
        charges=np.resize([0.3, -0.3], count),
        types=["Si"] * count,
        attributes={"diameter": np.full(count, 2.7)},
        units="metal",
    )


@pytest.mark.parametrize("name", LAWS)
@pytest.mark.parametrize("precision", ["double", "mixed"])
def test_a_cell_moves_as_its_supercell_does(device, name, precision):
    small, large = (simulate(copies(side), LAWS[name], device=device, precision=precision) for side in (1, 5))
    tolerance = 1e-3 if precision == "mixed" else 1e-5 if name == "coulomb" else 1e-8
    for each in small, large:
        each.set_integrator("nve", dt=0.001)
    one, many = small.run(60), large.run(60)
    assert_allclose(small.velocities, large.velocities[:2], atol=10 * tolerance)
    assert one.potential_energy == pytest.approx(many.potential_energy / 125, abs=tolerance, rel=tolerance)
    assert_allclose(one.virial, np.array(many.virial) / 125, atol=10 * tolerance)
    assert np.abs(one.virial).max() > 0.01


def test_each_image_keeps_its_own_contact_through_a_restart(device):
    whole, rest = (simulate(copies(1), LAWS["friction"], device=device) for _ in range(2))
    for each in whole, rest:
        each.set_integrator("nve", dt=0.001)
    whole.run(20)
    rest.restore(whole.snapshot())
    assert len(np.unique(whole.pairs(0).histories, axis=0)) > 1
    whole.run(30), rest.run(30)
    assert_array_equal(rest.velocities, whole.velocities)


def test_dpd_has_its_temperature_in_a_thin_box(device):
    system = {"lattice": "sc", "cells": [1, 8, 8], "density": 3, "temperature": 1, "jitter": 0.1}
    law = {"force": "dpd", "between": ALL, "cutoff": 1, "params": {"a": 5, "gamma": 4.5, "temperature": 1.5}}
    simulation = simulate(system, law, device=device, units="lj")
    simulation.set_integrator("nve", dt=0.005)
    simulation.run(1000)
    assert np.mean([simulation.run(50).temperature for _ in range(200)]) == pytest.approx(1.5, rel=0.04)
    assert_allclose(simulation.velocities.sum(0), 0, atol=1e-9)


def test_a_box_goes_on_shrinking_past_twice_the_cutoff(device):
    stage = {"steps": 300, "box": {"scale": 0.3}, "integrator": {"kind": "nve", "dt": 0.001}}
    config = {"system": copies(3, np.eye(3) * 5.4), "interactions": [LAWS["formula"]], "stages": [stage]}
    simulation = forcelink.Simulation(config, device=device, precision="double")
    simulation.run()
    state = simulation.state()
    shifts = (np.indices((5, 5, 5)).reshape(3, -1).T - 2) @ state.box.edges
    r = np.linalg.norm(state.positions[:, None] - state.positions + shifts[:, None, None], axis=3)
    energy = (np.outer(state.charges, state.charges) * np.where((r > 0) & (r < 6), 6 - r, 0) ** 3).sum() / 198
    assert simulation.observe().potential_energy == pytest.approx(energy)


def test_a_large_tilt_gives_the_same_lattice(device):
    plain, tilted = copies(1), copies(1)
    tilted.box = forcelink.Box(np.array([[1, 0, 0], [5, 1, 0], [-3, 20, 1]]) @ plain.box.edges)
    first, second = (simulate(system, SW, device=device) for system in (plain, tilted))
    assert_allclose(second.forces(), first.forces(), atol=1e-7)
    assert_allclose(second.state().unwrapped_positions(), plain.positions, atol=1e-8)


def test_a_cell_with_too_many_images_is_refused():
    with pytest.raises(forcelink.InputError, match="images"):
        simulate(copies(1, np.eye(3) * 0.01), LJ).forces()


def leaning():
    system = copies(3, np.eye(3) * 3)
    system.box = forcelink.Box(np.array([[1, 0, 0], [3, 1, 0], [0, -2, 1]]) @ system.box.edges)
    return simulate(system, LJ)


def test_a_reduction_changes_nothing_that_was_read_before_it():
    first, second = leaning(), leaning()
    positions, unwrapped, box = second.positions, second.state().unwrapped_positions(), second.box
    second.forces()
    assert_allclose(first.per_particle("fraction_x"), second.per_particle("fraction_x"))
    second.positions = positions
    assert_allclose(second.state().unwrapped_positions(), unwrapped, atol=1e-9)
    second.set_box(box)
    assert_allclose(second.state().unwrapped_positions(), unwrapped, atol=1e-9)


def test_a_shear_can_be_undone():
    simulation = simulate(copies(1, np.eye(3) * 4), LJ)
    start = simulation.observe().potential_energy
    for tilt in 2.5, 5, 0:
        simulation.set_box([[4, 0, 0], [tilt, 4, 0], [0, 0, 4]])
        end = simulation.observe().potential_energy
    assert end == pytest.approx(start)


def test_a_bond_that_rounding_would_take_to_a_further_image_is_refused():
    box = forcelink.Box([[3, 0, 0], [1.5, 2.598, 0], [0, 0, 9]])
    system = forcelink.System(box, [[0, 0, 0], [0, 1.4, 0]], bonds=[[0, 1]])
    with pytest.raises(forcelink.InputError, match="replicate the box"):
        simulate(
            system, {"force": "spring", "bonds": "all", "params": {"k": 1, "r0": 1.4}}, units="lj"
        ).forces()
