"""Sliding images, against Newton's motion and closed forms."""

import numpy as np
import pytest
from driven import ALL, SPRINGS, WCA, assert_resumes_exactly, fluid, simulate
from numpy.testing import assert_allclose

import forcelink

NVT = {"kind": "nvt", "dt": 0.004, "temperature": 1, "tau": 0.05}


def slope(state):
    return np.polyfit(state.positions[:, 1], state.velocities[:, 0], 1)[0]


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-9), ("mixed", 1e-3)])
def test_free_particles_go_straight_through_many_flips(device, precision, tolerance):
    simulation = simulate(fluid(3, 0.1), device=device, precision=precision, dt=0.01, shear_rate=0.5)
    start = simulation.state()
    simulation.run(1000)
    end = simulation.state()
    assert_allclose(end.unwrapped_positions(), start.positions + 10 * start.velocities, atol=tolerance)
    assert abs(end.box.edges[1, 0]) < 0.65 * end.box.edges[0, 0]
    images = (end.unwrapped_positions() - end.positions)[:, 1]
    assert_allclose(end.velocities[:, 0] + 0.5 * images, start.velocities[:, 0], atol=tolerance)


DRAG = {"force_formula": "-3*dv*(1.5 - r)", "between": ALL, "cutoff": 1.5}
GRAINS = {
    "force": "hertz_mindlin",
    "between": ALL,
    "params": {"young": 500, "poisson": 0.3, "restitution": 0.5, "friction": 0.5},
}


@pytest.mark.parametrize("law", [DRAG, GRAINS, SPRINGS, "rigid", "constraint"])
def test_a_pair_on_the_sliding_face_moves_as_one_with_no_images(device, law):
    held = {"rigid": {"rigid": ["all"]}, "constraint": {"constraints": [{"bonds": "all", "length": 1}]}}.get(
        str(law), {}
    )
    positions, velocities = [[1, 5.5, 3], [1.6, 6.3, 3]], np.array([[0.7, 0.4, 0.1], [-0.2, 0.1, 0]])
    ends = []
    for rate in 0, 0.8:
        box = forcelink.Box(np.eye(3) * 6, periodic=(rate > 0,) * 3)
        system = forcelink.System(
            box, positions, bonds=[[0, 1]], molecules=[1, 1], attributes={"diameter": [1.1, 1.1]}
        )
        simulation = simulate(
            system, *([] if held else [law]), device=device, dt=0.002, shear_rate=rate, **held
        )
        simulation.velocities = velocities - rate * np.outer(
            np.array(positions)[:, 1] - simulation.positions[:, 1], [1, 0, 0]
        )
        simulation.run(1000)
        ends.append(simulation.state().unwrapped_positions())
    assert_allclose(*ends, atol=1e-6)
    assert np.abs(ends[0] - positions - 2 * velocities).max() > 0.01


def test_the_work_of_the_stress_heats_the_fluid(device):
    simulation = simulate(fluid(), WCA, device=device, dt=0.002, shear_rate=0.5)
    rows = []
    start = simulation.run(200)
    end = simulation.run(1500, callback=lambda each: rows.append(each.observe().pressure_tensor[3]), every=2)
    assert end.total_energy - start.total_energy == pytest.approx(
        -0.5 * end.volume * np.mean(rows) * 3, rel=0.01
    )


def test_langevin_gas_has_the_kinetic_stress_of_theory(device):
    bath = {"kind": "langevin", "dt": 0.1, "temperature": 1, "damping": 1}
    simulation = simulate(fluid(14, 1), device=device, shear_rate=1, integrator=bath)
    simulation.run(100)
    rows = []
    simulation.run(2000, callback=lambda each: rows.append(each.observe().pressure_tensor), every=10)
    assert_allclose(np.mean(rows, 0)[[0, 1, 3]], [1.5, 1, -0.5], rtol=0.015)


def test_velocities_have_the_flow_and_temperatures_do_not(device):
    simulation = simulate(fluid(8), WCA, device=device, shear_rate=1, integrator=NVT)
    now = simulation.run(300)
    assert slope(simulation.state()) == pytest.approx(1, abs=0.15)
    assert now.temperature == pytest.approx(1, abs=0.15)
    assert_allclose(simulation.per_particle("vx"), simulation.velocities[:, 0], atol=1e-12)
    assert simulation.measure(sum="kinetic_energy") == pytest.approx(now.kinetic_energy)
    assert simulation.measure(sum="pressure_xy") / now.volume == pytest.approx(now.pressure_tensor[3])
    simulation.add_quantity("slip", sum="dvx^2", cutoff=1.5)
    assert simulation.per_particle("slip").max() < 400  # which an image's velocity would pass
    simulation.velocities = simulation.velocities
    assert simulation.observe().temperature == pytest.approx(now.temperature)

    again = simulate(simulation.state(), WCA, device=device, shear_rate=1, integrator=NVT)
    assert again.observe().temperature == pytest.approx(now.temperature)
    simulation.set_driving()
    assert slope(simulation.state()) == pytest.approx(0, abs=0.15)


def test_a_crystal_that_oscillates_answers_with_its_modulus(device):
    crystal = {"lattice": "fcc", "cells": [3, 3, 3], "density": 1.1}
    simulation = simulate(crystal, WCA, device=device, shear_strain="0.01*sin(2*t)")
    for _ in range(3):
        now = simulation.run(150)
        edges = simulation.box.edges
        assert edges[1, 0] / edges[1, 1] == pytest.approx(0.01 * np.sin(2 * now.time))
        still = simulate(crystal, WCA)
        still.set_box(edges)
        assert now.pressure_tensor[3] == pytest.approx(still.observe().pressure_tensor[3], rel=1e-6)


def test_stretching_at_a_rate_with_the_other_axes_at_a_pressure(device):
    bath = NVT | {"kind": "npt", "pressure": {"xy": 3}, "tau_p": 0.5}
    stages = [{"steps": 2000, "box": {"strain_rates": [None, None, 0.05]}, "shear_rate": 0.2}]
    simulation = simulate(fluid(), WCA, device=device, integrator=bath, stages=stages)
    first, rows = simulation.box.edges[2, 2], []
    simulation.run(callback=lambda each: rows.append(each.observe().pressure_tensor[:2]), every=5)
    assert simulation.box.edges[2, 2] == pytest.approx(1.4 * first)
    assert np.mean(rows[100:]) == pytest.approx(3, rel=0.05)


def test_it_resumes_exactly(device):
    stages = [{"steps": 100}, {"steps": 600, "shear_rate": {"from": 0.5, "to": 1.5}}]
    assert_resumes_exactly(
        {"system": fluid(), "interactions": [WCA], "integrator": NVT, "stages": stages}, device, 433
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"system": fluid(periodic=[True, False, True])}, "shear_rate: the box must be periodic"),
        ({"shear_strain": "t"}, "shear_strain"),
        (
            {"integrator": NVT | {"kind": "npt", "pressure": 1, "tau_p": 1, "tilts": True}},
            "both a shear and a pressure",
        ),
        (
            {
                "reflecting_walls": [
                    {"wall": {"sphere": {"center": [0, 0, 0], "radius": 0.1, "side": "outside"}}}
                ]
            },
            "images slide",
        ),
    ],
)
def test_what_does_not_go_with_it_is_refused(keys, message):
    with pytest.raises(forcelink.InputError, match=message):
        forcelink.Simulation({"system": fluid(jitter=0.3), "integrator": NVT, "shear_rate": 1} | keys).run(1)
