"""Thermostats and barostats sample what they say, from any start."""

import numpy as np
import pytest

import forcelink

LJ = {"force": "lj", "between": ["all", "all"], "cutoff": 2.5, "params": {"epsilon": 1, "sigma": 1}}
CRYSTAL = {"lattice": "fcc", "cells": [4, 4, 4], "density": 1}
NVT = {"kind": "nvt", "dt": 0.005, "temperature": 0.3, "tau": 0.1}
PATCHY = {
    "force": "patchy",
    "between": ["all", "all"],
    "params": {"epsilon": 1, "range": 0.3, "patches": [0, 0, 0.48]},
}
RODS = {
    "lattice": "sc",
    "cells": [6, 6, 6],
    "density": 0.2,
    "attributes": {"orientation": "random", "inertia": [0.1, 0.2, 0.3], "diameter": 1},
}


def simulation(device, system, *interactions, **config):
    config = {"system": system, "interactions": list(interactions), **config}
    return forcelink.Simulation(config, device=device, threads=1)


def mean_of(sim, quantity, samples, every):
    return np.mean([quantity(sim.run(every)) for _ in range(samples)], axis=0)


def peculiar_temperature(velocities):
    return ((velocities - velocities.mean(0)) ** 2).sum() / (3 * len(velocities) - 3)


@pytest.mark.parametrize("barostat", [{}, {"kind": "npt", "pressure": 2, "tau_p": 1}])
def test_drift_is_neither_heat_nor_pressure(device, barostat):
    """Galilean invariance: a moving copy has the same temperature and pressure, and keeps its drift."""
    still, moving = (
        simulation(device, CRYSTAL | {"temperature": 0.3}, LJ, integrator=NVT | barostat) for _ in range(2)
    )
    moving.velocities = moving.velocities + [0.5, 0, -1]
    at_rest, adrift = still.run(100), moving.run(100)
    assert adrift.temperature == pytest.approx(at_rest.temperature, rel=1e-3)
    assert adrift.temperature == pytest.approx(peculiar_temperature(moving.velocities), rel=1e-6)
    assert adrift.pressure == pytest.approx(at_rest.pressure, abs=1e-2)
    assert adrift.kinetic_energy == pytest.approx(at_rest.kinetic_energy + 256 * 1.25 / 2, rel=1e-3)
    assert moving.velocities.mean(0) == pytest.approx([0.5, 0, -1], abs=1e-5)


@pytest.mark.parametrize("interactions", [[LJ], []])
def test_a_start_at_rest_warms_up(device, interactions):
    sim = simulation(device, CRYSTAL, *interactions, integrator=NVT)
    assert sim.observe().temperature == 0
    assert sim.run(2).temperature < 0.1
    sim.run(300)
    # 765 degrees of freedom fluctuate by 5%, and these are about 15 independent samples.
    assert mean_of(sim, lambda _: peculiar_temperature(sim.velocities), 20, 30) == pytest.approx(
        0.3, rel=0.05
    )
    assert abs(sim.velocities.mean(0)).max() < 1e-5
    assert np.mean(sim.velocities**4) / np.mean(sim.velocities**2) ** 2 == pytest.approx(
        3, abs=0.6
    )  # Gaussian


def test_spins_start_at_the_temperature(device):
    now = simulation(device, RODS | {"temperature": 2}, PATCHY).observe()
    assert now.temperature == pytest.approx(2, rel=1e-5)
    assert now.rotational_energy == pytest.approx(1.5 * 216 * 2, rel=1e-5)


def test_spins_are_drawn_when_a_later_force_makes_particles_turn(device):
    sim = simulation(device, RODS | {"temperature": 2})
    assert "spin_x" not in sim.state().attributes
    sim.add_interaction(**PATCHY)
    assert sim.observe().temperature == pytest.approx(2, rel=1e-5)


def test_spins_that_are_given_stay(device):
    system = RODS | {"temperature": 2, "attributes": RODS["attributes"] | {"spin": [0, 0, 0]}}
    assert simulation(device, system, PATCHY).observe().rotational_energy == 0


def test_a_stage_thermalizes_spins(device):
    stages = [{"steps": 1}, {"steps": 1, "thermalize": 3}]
    end = simulation(device, RODS, PATCHY, integrator={"kind": "nve", "dt": 1e-6}, stages=stages).run()
    assert end.rotational_energy == pytest.approx(1.5 * 216 * 3, rel=1e-4)


def test_nvt_holds_spins_and_velocities_apart_where_no_torque_joins_them(device):
    motor = {"force": "self_propulsion", "on": "all", "params": {"f": 0}}
    sim = simulation(device, RODS, motor, integrator=NVT)
    sim.run(200)
    energies = mean_of(sim, lambda now: [now.rotational_energy, now.kinetic_energy], 30, 30)
    assert energies == pytest.approx([1.5 * 216 * 0.3, 3 * 216 * 0.3], rel=0.04)


def test_an_ideal_gas_has_the_volume_of_the_measure_dv(device):
    """The weight V^N exp(-PV/kT) has the mean (N + 1) kT/P, and a relative spread of 45% for N = 4."""
    npt = {"kind": "npt", "dt": 0.1, "temperature": 1, "tau": 0.5, "pressure": 0.01, "tau_p": 1}
    sim = simulation(device, {"random": 4, "density": 0.01, "temperature": 1}, integrator=npt)
    assert mean_of(sim, lambda now: now.volume, 400, 25) == pytest.approx(500, rel=0.09)


def test_a_thin_gas_is_compressed_to_a_liquid(device):
    npt = {"kind": "npt", "dt": 0.004, "temperature": 1.5, "tau": 0.5, "pressure": 5, "tau_p": 1}
    gas = {"lattice": "fcc", "cells": [4, 4, 4], "density": 0.005, "temperature": 1.5}
    sim = simulation(device, gas, LJ, integrator=npt)
    sim.run(2500)
    assert mean_of(sim, lambda now: [now.pressure, now.temperature], 20, 30) == pytest.approx(
        [5, 1.5], rel=0.1
    )


@pytest.mark.parametrize("temperature", [1e-5, {"from": 0.01, "to": 0, "steps": 200}])
def test_a_cold_crystal_finds_the_volume_of_no_pressure(device, temperature):
    shells = np.sqrt([1, 2, 3, 4])  # within the cutoff, in distances between neighbours
    sums = [np.dot([12, 6, 24, 12], shells**-power) for power in (6.0, 12.0)]
    density = np.sqrt(2) / np.sqrt(2 * sums[1] / sums[0])
    npt = {"kind": "npt", "dt": 0.005, "temperature": temperature, "tau": 0.1, "pressure": 0, "tau_p": 0.5}
    sim = simulation(
        device, CRYSTAL | {"density": 1.05, "temperature": 1e-5}, LJ | {"cutoff": 2.32}, integrator=npt
    )
    assert 256 / sim.run(1000).volume == pytest.approx(density, rel=1e-3)


def test_a_box_goes_on_shrinking_past_twice_the_cutoff(device):
    npt = {"kind": "npt", "dt": 0.004, "temperature": 1, "tau": 0.5, "pressure": 10, "tau_p": 1}
    sim = simulation(
        device, {"random": 10, "lengths": [6, 6, 6]}, LJ | {"params": {"epsilon": 0, "sigma": 1}}
    )
    sim.set_integrator(**npt)
    sim.run(2000)
    assert np.mean([sim.run(100).volume for _ in range(100)]) == pytest.approx(11 / 10, rel=0.2)


@pytest.mark.parametrize("frozen", [[], ["B"]])
def test_the_restitution_is_the_same_from_a_frozen_grain(device, frozen):
    system = forcelink.System(
        [10, 10, 10],
        [[4, 5, 5], [5.001, 5, 5]],
        velocities=[[1, 0, 0], [0, 0, 0]],
        types=["A", "B"],
        attributes={"diameter": [1, 1]},
    )
    params = {"young": 1e5, "poisson": 0.3, "restitution": 0.3, "friction": 0}
    contact = {"force": "hertz_mindlin", "between": ["all", "all"], "params": params}
    sim = simulation(device, system, contact, integrator={"kind": "nve", "dt": 5e-5, "frozen": frozen})
    sim.run(1600)
    assert sim.velocities[1, 0] - sim.velocities[0, 0] == pytest.approx(0.3, abs=2e-3)


def at_one_point(**more):
    return forcelink.System([9, 9, 9], [[1, 2, 3], [1, 2, 3]], velocities=[[1, 0, 0], [-1, 0, 0]], **more)


@pytest.mark.parametrize(
    "spring",
    [
        {"force": "spring", "bonds": "all", "params": {"k": 50, "r0": 0}},
        {"force": "spring", "between": ["all", "all"], "cutoff": 2, "params": {"k": 50, "r0": 0}},
        {"energy_formula": "25*(r - r0)^2", "bonds": "all", "params": {"r0": 0}},
    ],
)
def test_a_spring_of_no_length_starts_with_no_force(device, spring):
    sim = simulation(device, at_one_point(bonds=[[0, 1]]), spring, integrator={"kind": "nve", "dt": 1e-3})
    assert not sim.forces().any()
    sim.run(100)
    assert sim.positions[0, 0] - 1 == pytest.approx(np.sin(1) / 10, rel=1e-4)


@pytest.mark.parametrize("force", [LJ, LJ | {"force": "morse", "params": {"d0": 1e-3, "alpha": 1, "r0": 1}}])
def test_a_force_that_has_no_direction_still_stops_the_run(device, force):
    with pytest.raises(forcelink.SimulationError, match="at distance 0"):
        simulation(device, at_one_point(), force).forces()
