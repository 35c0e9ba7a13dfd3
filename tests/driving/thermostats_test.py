"""Thermostats beside the integrator: their temperatures, their heat, and the flows that they leave alone."""

import numpy as np
import pytest
from driven import WCA, assert_resumes_exactly, fluid, simulate
from numpy.testing import assert_allclose

import forcelink

KINDS = [{"kind": "langevin", "damping": 0.2}, {"kind": "rescale", "tau": 0.1}]


@pytest.mark.parametrize("kind", KINDS)
def test_it_is_canonical_and_its_heat_is_the_energy_gained(device, kind):
    simulation = simulate(fluid(5), WCA, device=device, dt=0.002, thermostats=[kind | {"temperature": 2}])
    start, rows = simulation.observe(), []
    simulation.run(1000)
    end = simulation.run(10000, callback=lambda each: rows.append(each.observe().temperature), every=20)
    assert np.mean(rows) == pytest.approx(2, rel=0.025)
    assert np.std(rows) == pytest.approx(2 * np.sqrt(2 / 375), rel=0.2)
    assert simulation.counters()["heat_1"] == pytest.approx(end.total_energy - start.total_energy, rel=0.02)


def test_heat_comes_at_its_power_and_keeps_the_momentum(device):
    source = {"name": "in", "kind": "heat", "power": 30, "region": {"max": [None, None, 3]}}
    sink = {"name": "out", "kind": "heat", "power": -10, "region": {"min": [None, None, 4]}}
    simulation = simulate(fluid(), WCA, device=device, dt=0.002, thermostats=[source, sink])
    start, end = simulation.observe(), simulation.run(1000)
    assert simulation.counters() == pytest.approx({"heat_in": 60, "heat_out": -20}, rel=0.005)
    assert end.total_energy - start.total_energy == pytest.approx(40, rel=0.005)
    assert_allclose(simulation.velocities.sum(0), 0, atol=1e-3)
    simulation.set_driving(thermostats=[sink | {"power": -1e6}])
    with pytest.raises(forcelink.SimulationError, match="heat_out would change the thermal energy"):
        simulation.run(1)
    simulation.set_driving(thermostats=[sink])
    assert simulation.run(100).total_energy == pytest.approx(end.total_energy - 2, abs=0.1)


def test_langevin_gives_a_trap_its_width_at_a_long_step(device):
    trap = {"energy_formula": "((xu - 5)^2 + (yu - 5)^2 + (zu - 5)^2)/2", "on": "all"}
    bath = {"kind": "langevin", "damping": 0.5, "temperature": 1}
    simulation = simulate(fluid(10, 1), trap, device=device, dt=0.1, thermostats=[bath])
    simulation.run(300)
    rows = []
    simulation.run(2000, callback=lambda each: rows.append(each.observe()), every=10)
    assert np.mean([row.potential_energy for row in rows]) == pytest.approx(1500, rel=0.015)
    assert np.mean([row.temperature for row in rows]) == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize("kind", KINDS)
def test_axes_sets_and_profiles_are_kept_to(device, kind):
    system = fluid(10, 1, temperature=0.01, types=[{"name": "A"}, {"name": "B", "mass": 3}])
    thermostats = [
        kind | {"temperature": 2, "on": "A", "axes": "z"},
        kind | {"temperature": 0.5, "on": "B", "axes": "x", "profile": [1, 10, 1]},
    ]
    simulation = simulate(system, device=device, dt=0.01, thermostats=thermostats)
    layers, is_b = np.round(simulation.positions[:, 1]).astype(int), simulation.members("B")
    start = simulation.velocities * [1, 0, 1] + np.outer(5 * np.sin(layers), [1, 0, 0])
    simulation.positions = simulation.positions + np.array([0, 0.5, 0])
    simulation.velocities = start
    simulation.run(200)
    end = simulation.velocities
    assert_allclose(end[~is_b, :2], start[~is_b, :2])
    assert_allclose(end[is_b, 1:], start[is_b, 1:])
    assert end[~is_b, 2].var() == pytest.approx(2, rel=0.2)
    assert_allclose(*(np.bincount(layers[is_b], each[is_b, 0]) for each in (start, end)), atol=1e-9)
    assert 3 * (end[is_b, 0] - 5 * np.sin(layers[is_b])).var() == pytest.approx(0.5, rel=0.2)


@pytest.mark.parametrize("kind", KINDS)
def test_held_lengths_take_their_freedoms(device, kind):
    dimers = {
        "chains": [{"count": 100, "blocks": [{"type": "A", "length": 2}]}],
        "density": 0.1,
        "temperature": 1,
    }
    simulation = simulate(
        dimers,
        device=device,
        dt=0.01,
        constraints=[{"bonds": "all", "length": 1}],
        thermostats=[kind | {"temperature": 2}],
    )
    start, rows = simulation.observe(), []
    end = simulation.run(3000, callback=lambda each: rows.append(each.observe().temperature), every=10)
    assert np.mean(rows[20:]) == pytest.approx(2, rel=0.03)
    assert simulation.counters()["heat_1"] == pytest.approx(end.total_energy - start.total_energy, rel=0.06)


def test_they_resume_exactly_with_their_heat_in_the_log(device):
    thermostats = [
        KINDS[0] | {"name": "hot", "temperature": 2, "region": {"max": [2, None, None]}},
        KINDS[1]
        | {"name": "cold", "temperature": 0.5, "region": {"min": [4, None, None]}, "profile": [1, 3, 1]},
    ]
    config = {
        "system": fluid(),
        "interactions": [WCA],
        "integrator": {"kind": "nve", "dt": 0.004},
        "steps": 300,
    }
    assert_resumes_exactly(config | {"thermostats": thermostats}, device, 123)
    log = np.genfromtxt("whole/log.csv", delimiter=",", names=True)
    assert log["heat_hot"][-1] > 20 and log["heat_cold"][-1] < -20


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"tau": 0}, r"stages\[1\].thermostats\[0\].tau"),
        ({"on": "B"}, r"thermostats\[0\].on"),
        ({"axes": "w"}, "axes"),
        ({"profile": [100, 100, 1]}, "4096"),
    ],
)
def test_a_bad_one_is_refused_at_its_place(keys, message):
    with pytest.raises(forcelink.InputError, match=message):
        simulate(
            fluid(),
            stages=[{"steps": 1}, {"steps": 1, "thermostats": [KINDS[1] | {"temperature": 1} | keys]}],
        )
