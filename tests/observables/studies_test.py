"""Whole runs of the examples that measure, against published values and closed forms."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from program import ROOT, call, flags_for
from samples import separations, table

import forcelink


def run(example, device, *charts):
    shutil.copy(ROOT / "host/examples" / example / "sim.json", ".")
    assert "warning" not in call("run", "sim.json", *flags_for(device)).stderr
    for chart in charts:
        assert chart in Path("report.html").read_text()


def test_the_viscosity_at_the_triple_point(device):
    run("viscosity", device, "stress.csv: integral")
    stress, walk = table("stress.csv"), table("displacement.csv")
    assert np.interp(2, stress["time"], stress["integral"]) == pytest.approx(
        3.25, rel=0.15
    )  # three standard errors
    early, late = np.interp([5, 20], walk["time"], walk["msd_all"])
    assert (late - early) / 90 == pytest.approx(0.031, rel=0.15)


def test_the_densities_and_the_tension_of_a_slab(device):
    run("slab", device, "profile.csv: density", "tension")
    profile, means = table("profile.csv"), table("tension.csv")
    assert profile["density"][abs(profile["height"]) < 2].mean() == pytest.approx(0.730, abs=0.008)
    assert profile["density"][abs(profile["height"]) > 11].mean() == pytest.approx(0.020, abs=0.005)
    assert means["tension_error"] < 0.04
    assert means["tension"] == pytest.approx(0.40, abs=0.08)
    assert profile["stress"].sum() * 0.5 / 2 == pytest.approx(means["tension"], abs=0.05)


def test_bond_order_tells_the_crystal_from_its_melt(device):
    run("bond_order", device, "liquid_q6.csv: by_q6")
    log = table("log.csv")
    assert log["mean_q6"][0] == pytest.approx(0.574524, abs=1e-5)
    assert log["ordered_fraction"][20] > 0.9 and log["ordered_fraction"][-1] < 0.2
    assert table("liquid_q6.csv")["by_q6"].sum() == pytest.approx(864, abs=0.5)


def test_umbrella_sampling_gives_the_closed_form(device):
    if device == "gpu":
        pytest.skip("two particles gain nothing from a GPU, and biases_test.py runs there")
    run("umbrella", device, "free_energy.csv: free_energy")
    found = table("free_energy.csv")
    d = found["d"]
    gap = found["free_energy"] - (10 * (((d - 1.5) / 0.5) ** 2 - 1) ** 2 - 2 * np.log(d))
    assert np.ptp(gap) < 0.5
    assert 0.005 < np.median(found["free_energy_error"]) < 0.15


def test_the_common_measurements(device):
    shutil.copy(ROOT / "host/examples/observables/sim.json", ".")
    melt = forcelink.Simulation("sim.json", device=device)
    melt.run()
    now, profiles = melt.state(), table("profiles.csv")
    assert_allclose(profiles["density"], 3, rtol=0.03)
    assert_allclose(profiles["local_temperature"], 1, rtol=0.06)
    # In a steady flow the stress balances the force on each slice.
    k = 2 * np.pi / 7.937
    assert_allclose(profiles["shear_stress"], 0.2 * 3 / k * np.cos(k * profiles["z"]), atol=0.12)
    assert np.corrcoef(profiles["flow"], np.sin(k * profiles["z"]))[0, 1] > 0.98

    assert melt.measure("mean_coordination") == pytest.approx(
        np.sum(separations(now)[1] < 1.2) / 1500, abs=0.002
    )
    chains = now.unwrapped_positions().reshape(150, 10, 3)
    assert melt.measure("gyration") == pytest.approx(np.sqrt(chains.var(1).sum(1).mean()))
    factor = melt.measure("structure_factor")
    waves = np.exp(2j * np.pi * np.outer(factor.axes[0], now.positions[:, 0]) / now.box.edges[0, 0])
    assert_allclose(factor.values, abs(waves.sum(1)) ** 2 / 1500, atol=1e-8)


def test_the_heat_flux_is_irving_and_kirkwoods(device):
    system = {"lattice": "fcc", "cells": [4, 4, 4], "density": 0.8, "temperature": 1, "jitter": 0.1}
    entry = {"energy_formula": "exp(-r^2)", "between": ["all", "all"], "cutoff": 3}
    fluid = forcelink.Simulation(
        {"system": system, "interactions": [entry]}, device=device, precision="double"
    )
    (d, r), v = separations(fluid.state()), fluid.state().velocities
    u = np.exp(-(r**2)) * (r < 3)
    power = np.einsum("ij,ijk,ik->ij", 2 * u, d, v)
    flux = (np.sum(v**2, 1) + u.sum(1)) / 2 @ v + np.einsum("ij,ijk->k", power, d) / 2
    assert_allclose([fluid.measure(sum=f"heat_flux_{axis}") for axis in "xyz"], flux)


def test_a_fit_recovers_epsilon_and_sigma(capsys):
    runpy.run_path(ROOT / "host/examples/python/fit_parameters.py")
    assert capsys.readouterr().out == "epsilon = 0.800000, sigma = 1.050000\n"
